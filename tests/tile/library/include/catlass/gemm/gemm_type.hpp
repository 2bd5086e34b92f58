#pragma once

namespace Catlass::Gemm {
template <class T, class Tag, AscendC::TPosition Where = AscendC::TPosition::GM>
struct GemmType { using Element = T; using Layout = Tag; };
} // namespace Catlass::Gemm
