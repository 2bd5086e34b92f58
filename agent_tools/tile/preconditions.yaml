# What each family of copies may assume of its caller. A shape outside these is never tried, so each needs a reason
# that holds for the family: a limit of the instruction, or how the library's own blocks call it.
#
# when, unless: every key must match; a list means any of them. `name` is a pattern for the template's name, `takes` a
#   parameter of the overload.
# Pairs are [lines, elements along a line] of the source: [rows, columns], or the reverse for a column-wise source.
# Units: block (32 bytes), square (a transposable square: 16 elements, or a block if that is more), or bytes as in 64B.
#
# extent, most      the tile is a multiple of this, and at most this
# depth             the same multiple for the K axis of a cube operand
# bits              the element widths that it serves
# refuses           source element types that it does not serve
# src, dst          size, start: multiples for the surrounding matrix and the tile's place in it
#                   padding: the copy may write up to this multiple
#                   pitch_below: the limit of the distance between lines
#                   margins: where the matrix may exceed the tile: all, slowest (axis), none
#                   placed: false if the tile is always the matrix's first
#                   sees: what its layout argument describes: tile, matrix, either
# overread          the last line may be read up to this multiple
# spill             may write whole squares from the tile's start
# exact_shape       shape() is never larger than originShape()
# unscaled          the scale is 1

- family: GM to L1
  when: {route: GM-L1}
  dst: {sees: either}
  reason: The source gives the extent. Blocks pass either the tile's layout in L1 or that of the whole L1 buffer.

- family: L1 to L0
  when: {route: [L1-L0A, L1-L0B]}
  dst: {margins: slowest}
  reason: Mmad reads its operands densely, so a tile in L0 has no gaps between fractals.

- family: L1 to L0, plain
  when: {route: [L1-L0A, L1-L0B], api: plain}
  src: {sees: matrix}
  reason: Blocks pass the layout of the whole L1 buffer, with a pointer to the tile.

- family: TLA copies into and out of UB
  when: {route: [GM-UB, UB-L1], api: tla}
  dst: {sees: either}
  reason: The source gives the extent; the destination may be the whole buffer.

- family: TLA copies of results
  when: {route: [UB-GM, L0C-GM, L0C-UB], api: tla, dst: [RowMajor, zN]}
  src: {sees: either}
  reason: The destination gives the extent; the source may be the whole buffer.

- family: fractals from GM
  when: {route: GM-L1, src: [zN, nZ], name: "(?!.*Sparse).*"}
  unless: {arch: "3510", api: plain}
  src: {start: [1, block]}
  dst: {start: [1, block]}
  reason: Grouped matmuls start a tile at any line of a fractal, so these are held to that.

- family: fractals from GM on Ascend 950, plain
  when: {route: GM-L1, src: [zN, nZ], arch: "3510", api: plain}
  reason: They take their extent from the layout's count of fractals, so a tile starts at a fractal's first line.

- family: TLA without originShape
  when: {api: tla, origin_shape: false}
  exact_shape: true
  reason: In older CATLASS a layout has only shape(), so that is the tile's extent.

- family: UB copies of TLA without originShape
  when: {route: [GM-UB, UB-GM], api: tla, origin_shape: false}
  src: {sees: tile}
  dst: {sees: tile}
  reason: Its kernels cut both tensors to the tile first.

- family: fractals from GM, TLA without originShape
  when: {route: GM-L1, src: [zN, nZ], api: tla, origin_shape: false}
  src: {start: [16, block]}
  dst: {start: [16, block]}
  reason: Their shape() counts whole fractals, so a tile starts at a fractal's first line.

- family: transposing loads
  when: {route: [L1-L0A, L1-L0B], transposes: true}
  src: {size: [square, square], start: [square, square]}
  spill: true
  reason: The instructions transpose whole squares, so the L1 and L0 buffers are sized in squares.

- family: transposing loads of any element type on Atlas A2
  when: {route: [L1-L0A, L1-L0B], transposes: true, arch: "2201", fixed_element: false}
  unless: {takes: idxTensor}
  bits: [16]
  reason: LoadData transposes only 16-bit elements; the other widths have specializations of their own.

- family: transposing float into L0A on Atlas A2
  when: {route: L1-L0A, arch: "2201", src: nZ, elements: float>float}
  dst: {size: [square, square]}
  reason: The load pads K to 16, and Mmad is told so through kDirectionAlign.

- family: loads from zZ and nN on Atlas A2
  when: {route: [L1-L0A, L1-L0B], arch: "2201", src: [zZ, nN]}
  src: {margins: slowest}
  reason: The GEMM and GEMV blocks, their only callers, split an L1 tile along its slowest axis alone.

- family: interval copies
  when: {route: GM-L1, name: ".*(Interval|DynamicOptimized|GMMPTD).*"}
  overread: block
  reason: A plain DataCopy moves whole 32-byte blocks, and GM allocations are padded to those.

- family: RowMajor into L1, and the aligned UB copies
  when: {dst: RowMajor, src: RowMajor, name: "CopyGmToL1|.*Aligned"}
  extent: [1, block]
  src: {size: [1, block]}
  dst: {size: [1, block], sees: tile}
  reason: DataCopy counts lengths and gaps in 32-byte blocks; unaligned rows go through DataCopyPad.

- family: vectors into L1
  when: {route: GM-L1, dst: VectorLayout}
  dst: {sees: tile}
  overread: block
  reason: DataCopy moves whole 32-byte blocks, and either layout may give the length.

- family: vectors into L1, plain
  when: {route: GM-L1, src: VectorLayout, dst: VectorLayout, api: plain}
  extent: [1, block]
  reason: Blocks pass the length of the L1 tile, which is a multiple of 32 bytes.

- family: bias table
  when: {route: L1-BT}
  src: {size: [1, 64B], start: [1, 64B]}
  dst: {size: [1, 64B], start: [1, 64B], padding: [1, 64B]}
  reason: Biases move in bursts of 64 bytes.

- family: Fixpipe buffer
  when: {route: L1-FP}
  src: {size: [1, 128B]}
  dst: {size: [1, 128B], start: [1, 128B], padding: [1, 128B]}
  reason: The Fixpipe buffer is written in bursts of up to 128 bytes.

- family: several matrices in one call on Atlas A2
  when: {route: GM-L1, arch: "2201", batched: true}
  src: {pitch_below: 65536}
  reason: These pass on the fields of one Nd2Nz, where the row pitch has 16 bits. Only the matrix stride may be long.

- family: copies with an explicit shape
  when: {route: GM-L1, takes: actualShape, src: [RowMajor, ColumnMajor]}
  src: {pitch_below: 65536}
  reason: They serve the padding kernels, which first repack any matrix whose pitch is 65536 or more.

- family: batched loads and stores
  when: {takes: l0Batch}
  src: {margins: none, sees: matrix}
  reason: The tensors are the first of a batch that lies densely, one matrix after another.

- family: batched loads
  when: {takes: l0Batch, route: [L1-L0A, L1-L0B]}
  dst: {margins: none}
  reason: The batch lies densely in L0 too.

- family: batched stores
  when: {takes: l0Batch, route: L0C-GM}
  dst: {placed: false}
  reason: The destination's pointer is that of the first result.

- family: loads with MX scales
  when: {takes: scaleTensor}
  depth: 64
  reason: A scale serves 32 elements of K, and scales move in pairs.

- family: results in fractals
  when: {route: L0C-GM, dst: [zN, NDC1HWC0]}
  refuses: [int32_t]
  reason: Fixpipe splits its 16 columns into blocks of 8 only for float, so it cannot write int32 in these layouts.

- family: float to 16 bits on Atlas A2
  when: {route: L0C-GM, arch: "2201", elements: [float>half, float>bfloat16_t]}
  unscaled: true
  reason: Its Fixpipe has no mode that scales these, so the library maps them to a plain cast.

- family: L0C to UB, halved by rows
  when: {mode: SPLIT_M}
  dst: {size: [2, block], padding: [2, block]}
  reason: Each vector core gets half of an even number of rows.

- family: L0C to UB, halved by columns
  when: {mode: SPLIT_N}
  src: {size: [16, 32], start: [16, 32]}
  dst: {size: [1, 32], padding: [1, 32]}
  reason: Each vector core gets half of a multiple of 32 columns.

- family: sparse matmul
  when: {name: ".*Sparse.*"}
  exact_shape: true
  reason: Its block passes tiles with their true shape.

- family: sparse matmul, A into L1 and L0A
  when: {name: ".*Sparse.*", src: [RowMajor, ColumnMajor, zN], dst: [zN, zZ]}
  src: {sees: matrix}
  dst: {margins: none}
  reason: The source is the whole matrix with the tile's coordinate, and the destination gives the extent.

- family: sparse matmul, indices into L1
  when: {name: ".*Sparse.*", src: nZ, route: GM-L1}
  src: {sees: matrix}
  dst: {margins: none}
  reason: The source is the whole index matrix with the tile's coordinate, and the destination gives the extent.

- family: sparse matmul, B into L0B
  when: {takes: idxTensor}
  bits: [8]
  src: {sees: matrix, margins: slowest}
  dst: {margins: none}
  reason: Only int8 can be sparse, and its block splits the L1 tile along K alone.

- family: sparse matmul, results
  when: {name: ".*Sparse.*", route: L0C-GM}
  extent: [16, 16]
  src: {margins: slowest, sees: tile}
  dst: {sees: matrix}
  reason: The destination is the whole matrix with the tile's coordinate, and the source's fractals give the extent.

- family: queries of several heads
  when: {src: BatchOfRows}
  dst: {sees: matrix, margins: slowest}
  exact_shape: true
  reason: Its block makes the L1 layout from the queries' shape.

- family: rows into padding blocks
  when: {dst: RowOfBlocks}
  extent: [1, block]
  exact_shape: true
  reason: A padding block is as wide as an L1 tile, and the padding kernel copies whole blocks.

- family: per-token scales
  when: {route: GM-UB, src: ColumnMajor, dst: RowMajor}
  most: [1, 0]
  reason: There is one scale for each token, so the source has one column.

- family: GEMV operands
  when: {name: "(Matrix|Vec)CopyGmToUB"}
  dst: {sees: matrix}
  overread: block
  reason: They use DataCopy, which moves whole blocks, and pass the rounded shape of the UB buffer.

- family: feature maps
  when: {dst: NDC1HWC0}
  dst: {size: [3, block], sees: matrix}
  extent: [1, block]
  reason: The layout is that of the whole map, here three pixels wide, and channels come in whole blocks.

- family: feature maps into L1
  when: {src: NDC1HWC0}
  extent: [3, block]
  src: {size: [3, block], start: [3, block], sees: matrix}
  dst: {margins: none}
  reason: The destination gives the extent, in whole lines of the image.

- family: filters into L1
  when: {src: KDC1KHKWN1N0C0}
  extent: [16, block]
  src: {sees: matrix}
  dst: {margins: none}
  reason: The destination gives the extent, in whole fractals.

# Tiles that are compared with NumPy. `does` is the kind of work, and `requires` a condition on a case's sizes.

- family: element-wise tiles
  when: {does: element-wise}
  reason: >-
    Vector instructions step from row to row in 32-byte blocks, and count them in 8 bits. So a row is made of whole
    blocks, and at most 255. A TLA tile that never reads a coordinate is given whole buffers.

- family: one row on Atlas A2
  when: {does: matrix product, arch: "2201", takes: m}
  unless: {layout: VectorLayout}
  requires: m > 1
  reason: For m = 1, Mmad reads A as a plain vector. Blocks that pass m themselves round it up to 16.

- family: batched products on Atlas A2
  when: {does: matrix product, arch: "2201", takes: l0Batch, layout: ColumnMajor}
  bits: [8, 16]
  reason: Atlas A2 has no batched load that transposes floats, so nothing gives this call an A whose K is padded.

- family: matrix by vector, row by row
  when: {does: matrix by vector, layout: RowMajor}
  requires: rows <= 255
  reason: >-
    One instruction repeats once for each row of the buffer, at most 255 times. The GEMV block's buffers hold whole
    vectors of 256 bytes along a row.

- family: matrix by vector, column by column
  when: {does: matrix by vector, layout: ColumnMajor}
  requires: n <= 32
  reason: The vector is held in 32 scalars, so a tile has at most 32 columns.

- family: vector into L0A
  when: {does: vector into L0A}
  reason: The load moves 16 rows of whole fractals, so the buffers in L1 and L0A are sized for that.

- family: conversion of int8
  when: {does: conversion in GM, elements: [int8_t>half, int8_t>bfloat16_t]}
  requires: columns <= length
  reason: It converts whole lines, so one must fit into the compute length.

- family: conversion of int4
  when: {does: conversion in GM, elements: ["AscendC::int4b_t>int8_t"]}
  requires: 32 * columns <= length
  reason: It converts 32 lines at a time, so they must fit into the compute length.

- family: MX quantization
  when: {does: MX quantization}
  reason: A scale serves 32 elements of one row, so rows are multiples of 32.
