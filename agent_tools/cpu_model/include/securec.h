// The bounds-checked C functions that ship with CANN.
#pragma once

#include <errno.h>
#include <string.h>

using errno_t = int;
constexpr errno_t EOK = 0;

inline errno_t memcpy_s(void* dst, size_t room, const void* src, size_t bytes)
{
    return bytes > room ? ERANGE : (memcpy(dst, src, bytes), EOK);
}

inline errno_t memset_s(void* dst, size_t room, int value, size_t bytes)
{
    return bytes > room ? ERANGE : (memset(dst, value, bytes), EOK);
}
