// LocalTensor and GlobalTensor: typed addresses. Bounds are checked by the instructions that use them.
#pragma once

#include "numbers.h"

namespace AscendC {

enum class TPosition : uint8_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    C2PIPE2GM,
    C2PIPE2LOCAL,
    MAX
};
using QuePosition = TPosition;

enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode { READ = 1, WRITE, RW };

constexpr uint32_t ONE_BLK_SIZE = 32, ONE_BLOCK_SIZE = 32, BLOCK_CUBE = 16, ONE_REPEAT_BYTE_SIZE = 256;

constexpr cpu_model::Space SpaceOf(TPosition position)
{
    using cpu_model::Space;
    switch (position) {
        case TPosition::A1:
        case TPosition::B1:
        case TPosition::C1:
        case TPosition::TSCM: return Space::L1;
        case TPosition::A2: return Space::L0A;
        case TPosition::B2: return Space::L0B;
        case TPosition::CO1: return Space::L0C;
        case TPosition::C2: return Space::BT;
        case TPosition::C2PIPE2GM: return Space::FB;
        case TPosition::VECIN:
        case TPosition::VECOUT:
        case TPosition::VECCALC: return Space::UB;
        default: return Space::Unset;
    }
}

struct TBuffAddr {
    int64_t dataLen = 0;    // in bytes
    int64_t bufferAddr = 0; // from the start of the memory space
    uint8_t logicPos = uint8_t(TPosition::MAX);
    cpu_model::Bounds buffer = {};
};

template <class T>
using PrimT = T;

template <class T>
class LocalTensor {
public:
    using PrimType = T;
    TBuffAddr address_;

    LocalTensor() = default;
    LocalTensor(TPosition position, uint32_t address, uint32_t elements)
        : address_{Bytes(elements), address, uint8_t(position)}
    {}

    LocalTensor operator[](uint32_t offset) const
    {
        // The device's local addresses are 32 bits wide, so a negative offset works.
        int64_t bytes = Bytes(int32_t(offset));
        LocalTensor result = *this;
        result.address_.bufferAddr += bytes;
        result.address_.dataLen -= bytes;
        return result;
    }

    template <class U>
    LocalTensor<U> ReinterpretCast() const
    {
        LocalTensor<U> result;
        result.address_ = address_;
        return result;
    }

    T GetValue(uint32_t index, CPU_MODEL_SITE) const { return *At({"GetValue", site}, index, false); }
    void SetValue(uint32_t index, T value, CPU_MODEL_SITE) const { *At({"SetValue", site}, index, true) = value; }
    T& operator()(uint32_t index, CPU_MODEL_SITE) const
    {
        return *static_cast<T*>(cpu_model::scalar_reference({"operator()", site}, Ref(), Bytes(index), sizeof(T)));
    }

    uint64_t GetPhyAddr(uint32_t offset = 0) const { return uint64_t(cpu_model::host_address((*this)[offset].Ref())); }
    uint32_t GetSize() const { return address_.dataLen * 8 / cpu_model::element_bits<T>; }
    uint32_t GetLength() const { return address_.dataLen; }
    int32_t GetPosition() const { return address_.logicPos; }
    void SetSize(uint32_t elements) { address_.dataLen = Bytes(elements); }
    void SetBufferLen(uint32_t bytes) { address_.dataLen = bytes; }
    void SetAddr(const TBuffAddr& address) { address_ = address; }
    template <class U>
    void SetAddrWithOffset(const LocalTensor<U>& other, uint32_t offset)
    {
        address_ = other[offset].address_;
    }

    cpu_model::Ref Ref() const
    {
        return {SpaceOf(TPosition(address_.logicPos)), cpu_model::dtype_of<T>, address_.bufferAddr, 0, address_.buffer};
    }

private:
    static constexpr int64_t Bytes(int64_t elements) { return elements * cpu_model::element_bits<T> / 8; }
    T* At(const cpu_model::Call& call, int64_t index, bool write) const
    {
        return static_cast<T*>(cpu_model::scalar_access(call, Ref(), Bytes(index), sizeof(T), write));
    }
};

template <class T>
class GlobalTensor {
public:
    using PrimType = T;
    T* address_ = nullptr;
    const void* origin_ = nullptr;
    uint64_t bufferSize_ = 0;
    bool skipsL2_ = false;

    void SetGlobalBuffer(T* buffer, uint64_t elements = 0)
    {
        origin_ = address_ = buffer;
        bufferSize_ = elements;
    }

    GlobalTensor operator[](uint64_t offset) const
    {
        GlobalTensor result = *this;
        result.address_ = (T*)(uint64_t(address_) + Bytes(offset));
        return result;
    }

    template <class U>
    GlobalTensor<U> ReinterpretCast() const
    {
        return {(U*)address_, origin_, bufferSize_ * cpu_model::element_bits<T> / cpu_model::element_bits<U>, skipsL2_};
    }

    T GetValue(uint64_t index, CPU_MODEL_SITE) const { return *At({"GetValue", site}, index, false); }
    void SetValue(uint64_t index, T value, CPU_MODEL_SITE) const { *At({"SetValue", site}, index, true) = value; }
    T& operator()(uint64_t index, CPU_MODEL_SITE) const
    {
        return *static_cast<T*>(cpu_model::scalar_reference({"operator()", site}, Ref(), Bytes(index), sizeof(T)));
    }

    T* GetPhyAddr(uint64_t offset = 0) const { return (*this)[offset].address_; }
    uint64_t GetSize() const { return bufferSize_; }

    // Caches change only the timing.
    template <CacheRwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode mode)
    {
        skipsL2_ = mode == CacheMode::CACHE_MODE_DISABLE;
    }

    cpu_model::Ref Ref() const
    {
        return {cpu_model::Space::GM, cpu_model::dtype_of<T>, int64_t(address_), int64_t(origin_), {}, skipsL2_};
    }

private:
    static constexpr int64_t Bytes(int64_t elements) { return elements * cpu_model::element_bits<T> / 8; }
    T* At(const cpu_model::Call& call, int64_t index, bool write) const
    {
        return static_cast<T*>(cpu_model::scalar_access(call, Ref(), Bytes(index), sizeof(T), write));
    }
};

} // namespace AscendC
