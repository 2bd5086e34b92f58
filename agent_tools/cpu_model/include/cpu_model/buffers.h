// TPipe, TBuf and TQue: they hand out local memory.
#pragma once

#include "sync.h"
#include "tensor.h"

namespace cpu_model {
CPU_MODEL_API int64_t reserve_local(const Call& call, Space space, int64_t bytes);
CPU_MODEL_API void give_buffer(int64_t first, int64_t bytes, bool of_queue); // in UB
CPU_MODEL_API void release_local(const Call& call);

// An event is a HardEvent. A queue hands a buffer to the next pipe with the lowest id that is free.
CPU_MODEL_API int free_event_id(const Call& call, int event, bool take);
CPU_MODEL_API void release_event_id(int event, int id);
CPU_MODEL_API int send_buffer(const Call& call, int event, bool is_free);
CPU_MODEL_API void receive_buffer(const Call& call, int event, int id);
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
        LocalTensor<T> part = bytes_[offset].template ReinterpretCast<T>();
        part.SetSize(elements);
        return part;
    }

private:
    friend class TPipe;
    LocalTensor<uint8_t> bytes_;
};

// From the pipe that fills a buffer at this position to the pipe that uses it.
constexpr HardEvent QueueEvent(TPosition position)
{
    using cpu_model::Space;
    if (position == TPosition::VECIN) return HardEvent::MTE2_V;
    if (position == TPosition::VECOUT) return HardEvent::V_MTE3;
    switch (SpaceOf(position)) {
        case Space::UB: return HardEvent::MTE2_MTE3;
        case Space::L1: return HardEvent::MTE2_MTE1;
        case Space::L0C: return HardEvent::M_FIX;
        case Space::FB: return HardEvent::FIX_FIX;
        default: return HardEvent::MTE1_M;
    }
}

template <TPosition Position, int32_t Depth>
class TQue {
public:
    template <class T>
    LocalTensor<T> AllocTensor(CPU_MODEL_SITE)
    {
        for (int tried = 0; tried < count_; ++tried) {
            int index = next_;
            next_ = (next_ + 1) % count_;
            if (taken_ >> index & 1) continue;
            taken_ |= uint64_t(1) << index;
            TakeBack({"AllocTensor", site}, index);
            LocalTensor<uint8_t> buffer = first_[index * first_.GetSize()];
            buffer.SetSize(first_.GetSize());
            buffer.address_.buffer = {int32_t(buffer.address_.bufferAddr),
                                      int32_t(buffer.address_.bufferAddr + buffer.GetSize())};
            return buffer.template ReinterpretCast<T>();
        }
        cpu_model::fail({"AllocTensor", site}, "every buffer of the queue is in use, and nothing will free one");
    }

    template <class T>
    void FreeTensor(const LocalTensor<T>& tensor, CPU_MODEL_SITE)
    {
        int index = IndexOf({"FreeTensor", site}, tensor.address_);
        taken_ &= ~(uint64_t(1) << index);
        freed_[index] = 1 + cpu_model::send_buffer({"FreeTensor", site}, BACK, true);
    }

    template <class T>
    bool EnQue(const LocalTensor<T>& tensor, CPU_MODEL_SITE)
    {
        if (queued_ == SLOTS) cpu_model::fail({"EnQue", site}, "the queue is full");
        int id = cpu_model::send_buffer({"EnQue", site}, FORTH, false);
        queue_[(head_ + queued_++) % SLOTS] = {tensor.address_, id};
        return true;
    }

    template <class T>
    LocalTensor<T> DeQue(CPU_MODEL_SITE)
    {
        if (queued_ == 0) cpu_model::fail({"DeQue", site}, "the queue is empty, and nothing will fill it");
        cpu_model::receive_buffer({"DeQue", site}, FORTH, queue_[head_].event_id);
        LocalTensor<T> tensor;
        tensor.SetAddr(queue_[head_].address);
        head_ = (head_ + 1) % SLOTS;
        --queued_;
        return tensor;
    }

    void FreeAllEvent(CPU_MODEL_SITE)
    {
        for (int index = 0; index < count_; ++index) TakeBack({"FreeAllEvent", site}, index);
    }

private:
    friend class TPipe;
    static constexpr int SLOTS = Depth > 0 ? Depth : 1, MOST_BUFFERS = 64;
    static constexpr int FORTH = int(QueueEvent(Position)), BACK = FORTH % 8 * 8 + FORTH / 8;
    LocalTensor<uint8_t> first_;
    struct {
        TBuffAddr address;
        int event_id;
    } queue_[SLOTS];
    uint8_t freed_[MOST_BUFFERS] = {}; // 1 + the id of the event that says when the buffer's last user has ended
    uint64_t taken_ = 0;
    int count_ = 0, next_ = 0, head_ = 0, queued_ = 0;

    int IndexOf(const cpu_model::Call& call, const TBuffAddr& address) const
    {
        int64_t offset = address.bufferAddr - first_.address_.bufferAddr;
        int64_t index = offset < 0 || !first_.GetSize() ? count_ : offset / first_.GetSize();
        if (index >= count_ || !(taken_ >> index & 1))
            cpu_model::fail(call, "the tensor is not from this queue, or is free already");
        return index;
    }

    void TakeBack(const cpu_model::Call& call, int index)
    {
        if (freed_[index]) cpu_model::receive_buffer(call, BACK, freed_[index] - 1);
        freed_[index] = 0;
    }
};

class TPipe {
public:
    TPipe(CPU_MODEL_SITE) : made_(site) { Reset(site); }
    ~TPipe()
    {
        if (!destroyed_) Destroy(made_);
    }
    void Init(CPU_MODEL_SITE) { destroyed_ = false, Reset(site); }
    void Reset(CPU_MODEL_SITE) { cpu_model::release_local({"TPipe", site}); }
    void Destroy(CPU_MODEL_SITE) { destroyed_ = true, Reset(site), PipeBarrier<PIPE_ALL>(site); }

    template <TPosition Position>
    bool InitBuffer(TBuf<Position>& buffer, uint32_t bytes, CPU_MODEL_SITE)
    {
        buffer.bytes_ = Reserve(Position, 1, bytes, site);
        return true;
    }

    template <TPosition Position, int32_t Depth>
    bool InitBuffer(TQue<Position, Depth>& queue, uint8_t count, uint32_t bytes, CPU_MODEL_SITE)
    {
        if (count > queue.MOST_BUFFERS) cpu_model::fail({"InitBuffer", site}, "a queue has at most 64 buffers");
        queue = {};
        queue.first_ = Reserve(Position, count, bytes, site);
        queue.count_ = count;
        if (SpaceOf(Position) == cpu_model::Space::UB)
            cpu_model::give_buffer(queue.first_.address_.bufferAddr, count * queue.first_.GetSize(), true);
        return true;
    }

    TEventID FetchEventID(HardEvent event, CPU_MODEL_SITE)
    {
        return cpu_model::free_event_id({"FetchEventID", site}, int(event), false);
    }
    template <HardEvent Event>
    TEventID FetchEventID(CPU_MODEL_SITE)
    {
        return FetchEventID(Event, site);
    }
    template <HardEvent Event>
    TEventID AllocEventID(CPU_MODEL_SITE)
    {
        return cpu_model::free_event_id({"AllocEventID", site}, int(Event), true);
    }
    template <HardEvent Event>
    void ReleaseEventID(TEventID id)
    {
        cpu_model::release_event_id(int(Event), id);
    }

private:
    cpu_model::Site made_;
    bool destroyed_ = false;

    static LocalTensor<uint8_t> Reserve(TPosition position, int count, uint32_t bytes, cpu_model::Site site)
    {
        bytes = (bytes + ONE_BLK_SIZE - 1) / ONE_BLK_SIZE * ONE_BLK_SIZE;
        int64_t start = cpu_model::reserve_local({"InitBuffer", site}, SpaceOf(position), int64_t(count) * bytes);
        LocalTensor<uint8_t> first(position, start, bytes);
        first.address_.buffer = {int32_t(start), int32_t(start + bytes)};
        return first;
    }
};

} // namespace AscendC

// A pipe's state lives in the core, so any pipe will do; this one is never constructed.
inline AscendC::TPipe* GetTPipePtr()
{
    alignas(AscendC::TPipe) static char pipe[sizeof(AscendC::TPipe)];
    return reinterpret_cast<AscendC::TPipe*>(pipe);
}
