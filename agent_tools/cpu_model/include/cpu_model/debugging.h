// printf and DumpTensor.
#pragma once

#include <type_traits>

#include "printing.h"
#include "tensor.h"

namespace cpu_model::printing {

template <class T>
Value printable(T value)
{
    if constexpr (std::is_pointer_v<T>) return {Space::GM, DType::U8, int64_t(value)};
    else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) return {Space::Unset, dtype_of<T>, int64_t(value)};
    else return {Space::Unset, dtype_of<T>, int64_t(raw_bits(value))};
}

} // namespace cpu_model::printing

namespace AscendC {

template <class... Types>
int printf(const char* format, Types... values)
{
    const cpu_model::Value list[] = {cpu_model::printing::printable(values)..., {}};
    return cpu_model::printing::show(cpu_model::printing::formatted(format, list, sizeof...(Types)));
}

template <class... Types>
void PRINTF(const char* format, Types... values)
{
    AscendC::printf(format, values...);
}

template <class Tensor>
void DumpTensor(const Tensor& tensor, uint32_t label, uint32_t count, CPU_MODEL_SITE)
{
    cpu_model::printing::dump({"DumpTensor", site}, tensor.Ref(), label, count, 0);
}

} // namespace AscendC
