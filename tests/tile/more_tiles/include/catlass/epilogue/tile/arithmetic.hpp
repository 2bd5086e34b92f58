#pragma once
#include "catlass/catlass.hpp"

namespace Catlass::Epilogue::Tile {
using AscendC::LocalTensor;

template <class ArchTag, class Type, uint32_t LENGTH>
struct TileElemWiseSilu {
    using T = typename Type::Element;
    void operator()(LocalTensor<T> dst, LocalTensor<T> src)
    {
        AscendC::Muls(dst, src, T(-1), LENGTH);
        AscendC::Exp(dst, dst, LENGTH);
        AscendC::Adds(dst, dst, T(1), LENGTH);
        AscendC::Div(dst, src, dst, LENGTH);
    }
};

// Its name does not say that it multiplies each row by one row.
template <class ArchTag, class T, class Shape>
struct Weigh {
    void operator()(LocalTensor<T> out, LocalTensor<T> in, LocalTensor<T> weights)
    {
        for (uint32_t row = 0; row < Shape::ROW; ++row)
            AscendC::Mul(out[row * Shape::COLUMN], in[row * Shape::COLUMN], weights, Shape::COLUMN);
    }
};

template <class T>
struct Shifted {
    void operator()(LocalTensor<T> dst, LocalTensor<T> src, T factor, uint32_t count)
    {
        AscendC::Muls(dst, src, factor, count);
        AscendC::Adds(dst, dst, T(2), count);
    }
};

template <class ArchTag, class ElementDst, class ElementSrc, class Shape>
struct TileCast {
    void operator () (LocalTensor<ElementDst> dst, LocalTensor<ElementSrc> src)
    {
        AscendC::Cast(dst, src, AscendC::RoundMode::CAST_RINT, Shape::COUNT);
    }
};
} // namespace Catlass::Epilogue::Tile
