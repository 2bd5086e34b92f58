// TPipe, TBuf and TQue: they hand out local memory.
#pragma once

#include "sync.h"
#include "tensor.h"

namespace cpu_model {
CPU_MODEL_API int64_t reserve_local(const Call& call, Space space, int64_t bytes);
CPU_MODEL_API void release_local();
} // namespace cpu_model

namespace AscendC {

template <TPosition Position = TPosition::VECCALC>
class TBuf {
public:
    template <class T>
    LocalTensor<T> Get() const
    {
        return bytes_.template ReinterpretCast<T>();
    }
    template <class T>
    LocalTensor<T> Get(uint32_t elements) const
    {
        return GetWithOffset<T>(elements, 0);
    }
    template <class T>
    LocalTensor<T> GetWithOffset(uint32_t elements, uint32_t offset) const
    {
        return {Position, uint32_t(bytes_.address_.bufferAddr + offset), elements};
    }

private:
    friend class TPipe;
    LocalTensor<uint8_t> bytes_;
};

template <TPosition Position, int32_t Depth>
class TQue {
public:
    template <class T>
    LocalTensor<T> AllocTensor(CPU_MODEL_SITE)
    {
        for (int tried = 0; tried < count_; ++tried, next_ = (next_ + 1) % count_) {
            if (taken_ >> next_ & 1) continue;
            taken_ |= uint64_t(1) << next_;
            LocalTensor<uint8_t> buffer = first_[next_ * first_.GetSize()];
            buffer.SetSize(first_.GetSize());
            return buffer.template ReinterpretCast<T>();
        }
        cpu_model::fail({"AllocTensor", site}, "every buffer of the queue is in use, and nothing will free one");
    }

    template <class T>
    void FreeTensor(const LocalTensor<T>& tensor)
    {
        taken_ &= ~(uint64_t(1) << (tensor.address_.bufferAddr - first_.address_.bufferAddr) / first_.GetSize());
    }

    template <class T>
    bool EnQue(const LocalTensor<T>& tensor, CPU_MODEL_SITE)
    {
        if (queued_ == SLOTS) cpu_model::fail({"EnQue", site}, "the queue is full");
        queue_[(head_ + queued_++) % SLOTS] = tensor.address_;
        return true;
    }

    template <class T>
    LocalTensor<T> DeQue(CPU_MODEL_SITE)
    {
        if (queued_ == 0) cpu_model::fail({"DeQue", site}, "the queue is empty, and nothing will fill it");
        LocalTensor<T> tensor;
        tensor.SetAddr(queue_[head_]);
        head_ = (head_ + 1) % SLOTS;
        --queued_;
        return tensor;
    }

private:
    friend class TPipe;
    static constexpr int SLOTS = Depth > 0 ? Depth : 1;
    LocalTensor<uint8_t> first_;
    TBuffAddr queue_[SLOTS];
    uint64_t taken_ = 0;
    int count_ = 0, next_ = 0, head_ = 0, queued_ = 0;
};

class TPipe {
public:
    TPipe() { Reset(); }
    void Init() { Reset(); }
    void Reset() { cpu_model::release_local(); }
    void Destroy() { Reset(); }

    template <TPosition Position>
    bool InitBuffer(TBuf<Position>& buffer, uint32_t bytes, CPU_MODEL_SITE)
    {
        buffer.bytes_ = Reserve(Position, 1, bytes, site);
        return true;
    }

    template <TPosition Position, int32_t Depth>
    bool InitBuffer(TQue<Position, Depth>& queue, uint8_t count, uint32_t bytes, CPU_MODEL_SITE)
    {
        queue.first_ = Reserve(Position, count, bytes, site);
        queue.count_ = count;
        return true;
    }

    TEventID FetchEventID(HardEvent) { return 0; }
    template <HardEvent>
    TEventID FetchEventID()
    {
        return 0;
    }

private:
    static LocalTensor<uint8_t> Reserve(TPosition position, int count, uint32_t bytes, cpu_model::Site site)
    {
        bytes = (bytes + ONE_BLK_SIZE - 1) / ONE_BLK_SIZE * ONE_BLK_SIZE;
        int64_t start = cpu_model::reserve_local({"InitBuffer", site}, SpaceOf(position), int64_t(count) * bytes);
        return {position, uint32_t(start), bytes};
    }
};

} // namespace AscendC

// A pipe's state lives in the core, so any pipe will do; this one is never constructed.
inline AscendC::TPipe* GetTPipePtr()
{
    static char pipe;
    return reinterpret_cast<AscendC::TPipe*>(&pipe);
}
