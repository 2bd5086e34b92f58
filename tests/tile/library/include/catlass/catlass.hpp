// A small library with the conventions of CATLASS, written for these tests.
#pragma once
#include <cstdint>
#include <type_traits>

namespace Catlass {
template <class T> struct SizeOfBits { static constexpr uint32_t value = sizeof(T) * 8; };
template <class T> constexpr uint32_t PER_BLOCK = 32 / sizeof(T);
template <uint32_t R, uint32_t C> struct MatrixShape { static constexpr uint32_t ROW = R, COLUMN = C, COUNT = R * C; };
constexpr uint32_t Groups(uint32_t count, uint32_t group) { return (count + group - 1) / group; }
} // namespace Catlass
