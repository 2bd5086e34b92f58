version: 1
example: examples/03_row_sums
executable: 03_row_sums
name: row_sums
arch: '2201'
inputs:
- name: table
  dtype: int8
  shape: [rows, columns]
  range: [-9, 9]
outputs:
- name: sums
  dtype: int32
  shape: [kept]
- name: firsts
  dtype: int8
  shape: [kept]
scalars: {step: int}
derived: {kept: (rows + step - 1) // step}
requires: [columns < 100]
reference: table[::step].sum(1), table[::step, 0]
tolerance: {rtol: 0, atol: 0}
cases:
  aligned: {rows: 64, columns: 32, step: 1}
  ragged: {rows: 131, columns: 7, step: 2}
kernel:
  type: vec
  cores: vector
  defines: []
  includes: [catlass/kernel/toy.hpp]
  declarations: |
    CATLASS_GLOBAL void SumRows(GM_ADDR table, GM_ADDR sums, GM_ADDR firsts, uint32_t rows, uint32_t columns, uint32_t step)
    {
        for (uint32_t i = AscendC::GetBlockIdx(); i * step < rows; i += AscendC::GetBlockNum()) {
            Catlass::Element<int32_t>(sums, i) = 0;
            Catlass::Element<int8_t>(firsts, i) = Catlass::Element<int8_t>(table, i * step * columns);
            for (uint32_t j = 0; j < columns; ++j) Catlass::Element<int32_t>(sums, i) += Catlass::Element<int8_t>(table, i * step * columns + j);
        }
    }

    struct Options { uint32_t rows, columns, step;  };
  setup: Options options{$rows, $columns, $step};
  body: |
    uint8_t* deviceTable = $table;
    uint8_t* deviceSums = $sums;
    uint8_t* deviceFirsts = $firsts;
    auto cores = $cores;
    SumRows<<<cores, nullptr, $stream>>>(deviceTable, deviceSums, deviceFirsts, options.rows, options.columns, options.step);
