// The marks that a program sets for the toolkit's profiler. The model has no use for them.
#pragma once

#include "acl.h"

enum { ACL_PROF_EVENT_ATTR_VERSION = 1, ACL_PROF_MESSAGE_TYPE_TENSOR_INFO = 0 };

struct aclprofTensor {
    uint32_t type, format, dataType, shapeDim, shape[8];
};

struct aclprofTensorInfo {
    uint64_t opNameId, opTypeId;
    uint32_t resv, tensorNum, kernelType, blockNums;
    void* stream;
    aclprofTensor* tensors;
};

struct aclprofEventAttributes {
    uint16_t version, size;
    uint32_t messageType;
    union {
        aclprofTensorInfo* tensorInfo;
    } message;
};

inline uint64_t aclprofStr2Id(const char*) { return 0; }
inline aclError aclprofRangePushEx(aclprofEventAttributes*) { return ACL_SUCCESS; }
inline aclError aclprofRangePop() { return ACL_SUCCESS; }
