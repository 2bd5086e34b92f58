// The ACL runtime calls. There is one device.
#pragma once

#include "../cpu_model/harness.h"

using aclError = int;
using aclrtStream = void*;
using aclrtContext = void*;
using aclrtEvent = void*;
constexpr aclError ACL_SUCCESS = 0, ACL_ERROR_NONE = 0, ACL_RT_SUCCESS = 0, ACL_ERROR_INVALID_PARAM = 100000,
                   ACL_ERROR_RT_AICORE_EXCEPTION = 507015;

enum aclrtMemMallocPolicy { ACL_MEM_MALLOC_HUGE_FIRST, ACL_MEM_MALLOC_HUGE_ONLY, ACL_MEM_MALLOC_NORMAL_ONLY };
enum aclrtMemcpyKind {
    ACL_MEMCPY_HOST_TO_HOST,
    ACL_MEMCPY_HOST_TO_DEVICE,
    ACL_MEMCPY_DEVICE_TO_HOST,
    ACL_MEMCPY_DEVICE_TO_DEVICE
};
enum aclFormat { ACL_FORMAT_UNDEFINED = -1, ACL_FORMAT_NCHW, ACL_FORMAT_NHWC, ACL_FORMAT_ND, ACL_FORMAT_FRACTAL_NZ = 29 };
enum aclDataType {
    ACL_DT_UNDEFINED = -1,
    ACL_FLOAT,
    ACL_FLOAT16,
    ACL_INT8,
    ACL_INT32,
    ACL_UINT8,
    ACL_INT16 = 6,
    ACL_UINT16,
    ACL_UINT32,
    ACL_INT64,
    ACL_UINT64,
    ACL_DOUBLE,
    ACL_BOOL,
    ACL_STRING,
    ACL_COMPLEX64 = 16,
    ACL_COMPLEX128,
    ACL_BF16 = 27,
    ACL_INT4 = 29,
    ACL_UINT1,
    ACL_COMPLEX32 = 33,
    ACL_HIFLOAT8,
    ACL_FLOAT8_E5M2,
    ACL_FLOAT8_E4M3FN,
    ACL_FLOAT8_E8M0,
    ACL_FLOAT6_E3M2,
    ACL_FLOAT6_E2M3,
    ACL_FLOAT4_E2M1,
    ACL_FLOAT4_E1M2
};

CPU_MODEL_API aclError aclrtMalloc(void** memory, size_t bytes, aclrtMemMallocPolicy policy, CPU_MODEL_SITE);
// Programs also take this function's address, as a deleter, so only a call can add its line.
CPU_MODEL_API aclError aclrtFreeAt(void* memory, CPU_MODEL_SITE);
inline aclError aclrtFree(void* memory) { return aclrtFreeAt(memory); }
#define aclrtFree(...) aclrtFreeAt(__VA_ARGS__)
CPU_MODEL_API aclError aclrtMallocHost(void** memory, size_t bytes);
CPU_MODEL_API aclError aclrtFreeHost(void* memory);
CPU_MODEL_API aclError aclrtMemcpy(void* dst, size_t room, const void* src, size_t bytes, aclrtMemcpyKind kind,
                                   CPU_MODEL_SITE);
CPU_MODEL_API aclError aclrtMemset(void* memory, size_t room, int32_t value, size_t bytes, CPU_MODEL_SITE);

// In a library, a kernel's fault comes back from here, once, and its text from aclGetRecentErrMsg.
extern "C" CPU_MODEL_API aclError aclrtSynchronizeStream(aclrtStream stream);
extern "C" CPU_MODEL_API const char* aclGetRecentErrMsg();

CPU_MODEL_API aclError aclrtMemcpyAsync(void* dst, size_t room, const void* src, size_t bytes, aclrtMemcpyKind kind,
                                        aclrtStream stream, CPU_MODEL_SITE);
CPU_MODEL_API aclError aclrtMemsetAsync(void* memory, size_t room, int32_t value, size_t bytes, aclrtStream stream,
                                        CPU_MODEL_SITE);

namespace cpu_model {
inline const aclrtStream EVERY_STREAM = aclrtStream(-1), NO_STREAM = aclrtStream(-2);
}

inline aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t) { return aclrtSynchronizeStream(stream); }
inline aclError aclrtSynchronizeDevice() { return aclrtSynchronizeStream(cpu_model::EVERY_STREAM); }
inline aclError aclrtSynchronizeDeviceWithTimeout(int32_t) { return aclrtSynchronizeDevice(); }
inline aclError aclInit(const char*) { return ACL_SUCCESS; }
inline aclError aclFinalize() { return ACL_SUCCESS; }
inline aclError aclrtSetDevice(int32_t) { return ACL_SUCCESS; }
inline aclError aclrtResetDevice(int32_t) { return ACL_SUCCESS; }
inline aclError aclrtGetDevice(int32_t* device) { return *device = 0, ACL_SUCCESS; }
inline aclError aclrtCreateContext(aclrtContext* context, int32_t) { return *context = context, ACL_SUCCESS; }
inline aclError aclrtSetCurrentContext(aclrtContext) { return ACL_SUCCESS; }
inline aclError aclrtDestroyContext(aclrtContext) { return ACL_SUCCESS; }
inline aclError aclrtGetCurrentContext(aclrtContext* context) { return aclrtCreateContext(context, 0); }
inline aclError aclrtGetDeviceCount(uint32_t* count) { return *count = 1, ACL_SUCCESS; }
inline aclError aclrtCreateStream(aclrtStream* stream)
{
    static uint64_t made;
    return *stream = aclrtStream(++made), ACL_SUCCESS;
}
inline aclError aclrtDestroyStream(aclrtStream) { return ACL_SUCCESS; }
inline aclError aclrtGetHardwareSyncAddr(void** address) { return *address = address, ACL_SUCCESS; }

enum aclrtDevAttr { ACL_DEV_ATTR_AICORE_CORE_NUM = 101, ACL_DEV_ATTR_CUBE_CORE_NUM, ACL_DEV_ATTR_VECTOR_CORE_NUM = 201 };
inline aclError aclrtGetDeviceInfo(uint32_t, aclrtDevAttr what, int64_t* value)
{
    return *value = cpu_model::cores_on_offer(__NPU_ARCH__) * (what == ACL_DEV_ATTR_VECTOR_CORE_NUM ? 2 : 1), ACL_SUCCESS;
}

using aclFloat16 = uint16_t;
inline float aclFloat16ToFloat(aclFloat16 bits) { return cpu_model::decode(cpu_model::DType::F16, &bits, 0); }
inline aclFloat16 aclFloatToFloat16(float value)
{
    aclFloat16 bits = 0;
    return cpu_model::encode(cpu_model::DType::F16, &bits, 0, value), bits;
}

// A kernel's fault always stops the program, or comes back from aclrtSynchronizeStream.
enum { ACL_CONTINUE_ON_FAILURE, ACL_STOP_ON_FAILURE };
enum aclrtLastErrLevel { ACL_RT_THREAD_LEVEL };
inline aclError aclrtSetStreamFailureMode(aclrtStream, uint64_t) { return ACL_SUCCESS; }
inline aclError aclrtGetLastError(aclrtLastErrLevel) { return aclrtSynchronizeStream(cpu_model::NO_STREAM); }

// An event holds the stream that it was recorded in.
enum { ACL_EVENT_SYNC = 1, ACL_EVENT_CAPTURE_STREAM_PROGRESS = 2, ACL_EVENT_TIME_LINE = 8 };
inline aclError aclrtCreateEvent(aclrtEvent* event) { return *event = new aclrtStream(cpu_model::NO_STREAM), ACL_SUCCESS; }
inline aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
inline aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
inline aclError aclrtDestroyEvent(aclrtEvent event) { return delete static_cast<aclrtStream*>(event), ACL_SUCCESS; }
inline aclError aclrtResetEvent(aclrtEvent, aclrtStream) { return ACL_SUCCESS; }
inline aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream)
{
    return *static_cast<aclrtStream*>(event) = stream, ACL_SUCCESS;
}
inline aclError aclrtSynchronizeEvent(aclrtEvent event) { return aclrtSynchronizeStream(*static_cast<aclrtStream*>(event)); }
CPU_MODEL_API aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event);

// The model has no clock, so the time between two events is not a number.
inline aclError aclrtEventElapsedTime(float* ms, aclrtEvent, aclrtEvent)
{
    return *ms = __builtin_nanf(""), ACL_SUCCESS;
}

namespace cpu_model {

CPU_MODEL_API void note_wrong(const void* result, int element_bytes, const uint64_t* places, size_t count);

// The build puts this before a comparison that returns the places of the wrong elements, and passes them on.
template <class Result>
struct WrongIn {
    const Result& result;
    template <class Places>
    Places operator<<(Places places) const
    {
        note_wrong(result.data(), sizeof *result.data(), places.data(), places.size());
        return places;
    }
};

template <class Result>
WrongIn<Result> wrong_in(const Result& result)
{
    return {result};
}

} // namespace cpu_model
