# How fast each chip is. Sizes of buffers and legal types are in cpu_model/runtime/chips.h.
# Times are in cycles and rates are for one cycle, unless a name says otherwise. Sources:
#   platform  CANN's platform_config/*.ini
#   practice  asc-devkit, the READMEs of examples/01_simd_cpp_api/05_best_practices
#   theory    asc-devkit, docs/zh/api/附录/*理论性能汇总.md
#   perf      asc-devkit, the READMEs and roofline scripts of tests/perf
# Figures that nobody has published are in fitted.yaml.

chips:  # platform; the first of an architecture is its default
  910B1: {arch: "2201", mhz: 1850, cube_cores: 24, l2_mib: 192}
  910B2: {arch: "2201", mhz: 1800, cube_cores: 24, l2_mib: 192}
  910B3: {arch: "2201", mhz: 1800, cube_cores: 20, l2_mib: 192}
  910B4: {arch: "2201", mhz: 1500, cube_cores: 20, l2_mib: 96}
  "950": {arch: "3510", mhz: 1650, cube_cores: 32, l2_mib: 128}
  950-28: {arch: "3510", mhz: 1650, cube_cores: 28, l2_mib: 112}

rates:
  "2201":
    hbm_tb_per_s: 1.8   # practice
    l2_tb_per_s: 5.0    # practice
    aligned_bytes: 512  # practice: what a row in GM should be a multiple of
    multiply_adds: {4: 16384, 8: 8192, 16: 4096, 32: 1024, hf32: 2048}  # theory, by the bits of an operand
    bytes_to: {L0A: 256, L0B: 128, BT: 32, FB: 32, UB: 256}             # theory
    mmad_latency: 21      # perf
    load_latency: 28      # perf
    fixpipe_latency: 20   # perf
    fixpipe_elements: 64  # theory
    fixpipe_bytes: 128    # theory
    # theory. `names` matches an instruction of Ascend C or the compiler's builtin; the first row that fits counts.
    vector:
      - {elements: 32, names: 'v?(exp|ln|sqrt|div)'}
      - {bytes: 128, names: 'MulAddDst|vmla|GatherMask|vreducev2'}
      - {bytes: 36.6, names: 'WholeReduce.*|vc(add|max|min)'}
      - {bytes: 36.6, names: 'BlockReduce.*|vcg(add|max|min)', bits: 16}
      - {bytes: 16, names: 'Sort32|vbitsort|MrgSort|vmrgsort4'}
      - {elements: 5, names: 'v?gather'}
      - {bytes: 84, names: 'v?gatherb'}
      - bytes: 256
        names: >-
          v?(add|sub|mul|max|min)s?|v?(abs|relu|rsqrt|not|and|or|axpy|brcb|copy|transpose)|Reciprocal|vrec|LeakyRelu|vlrelu
          |Shift(Left|Right)|vsh[lr]|v?(add|sub|mul)(relu)?(cast|conv_.*)?|FusedMulAdd|MulAddRelu|vmadd(relu)?
          |Compare.*|vcmp.*|Select|vsel|[sg]et_cmpmask|Cast|vconv_.*|BlockReduce.*|vcg(add|max|min)|PairReduceSum|vcpadd
          |TransDataTo5HD|scatter_vnchwconv.*|Duplicate|vector_dup|DataCopy|copy_ubuf_to_ubuf|get_.*
  "3510":
    hbm_tb_per_s: 1.6   # practice
    l2_tb_per_s: 5.0    # practice
    aligned_bytes: 128  # practice
    multiply_adds: {4: 16384, 8: 8192, 16: 4096, 32: 256, hf32: 2048}              # theory
    bytes_to: {L0A: 256, L0B: 256, BT: 32, FB: 32, ScaleA: 32, ScaleB: 32, UB: 256}  # theory
    mmad_latency: 25      # perf
    load_latency: 30      # perf
    fixpipe_latency: 26   # perf
    fixpipe_elements: 64  # theory
    fixpipe_bytes: 128    # theory
    # theory, for the Reg instructions that the others are made of. Loads and stores have ports of their own.
    vector:
      - {elements: 16, names: 'v?(exp|ln|log|sqrt|divs?|expdif)|(Fused)?ExpSub|Reciprocal'}
      - {elements: 8, names: 'Rsqrt'}
      - {bytes: 256, port: 1, names: 'Load.*|v?ld.*|pld.*'}
      - {bytes: 256, port: 2, names: 'Store.*|v?st.*|pst.*'}
      - {bytes: 128, port: 1, names: 'v?gather.*|vsldb'}
      - {bytes: 128, port: 2, names: 'v?scatter.*|vsstb'}
      - {bytes: 128, names: 'v?(abs|neg|add|sub|mul)s?|vmula|vci|MulAddDst|Arange', is_float: false}
      - {bytes: 128, names: 'v?(addc|subc)s?|v?mull'}
      - {bytes: 51.2, names: 'Squeeze|vsqz'}
      - {bytes: 64, names: 'Unsqueeze|vusqz'}
      - {bytes: 128, names: 'Truncate|vtrc'}
      - {bytes: 16, names: 'Sort32|vbs|MrgSort|vmrgsort4'}
      - bytes: 256
        names: >-
          v?(add|sub|mul|max|min)s?|v?(abs|neg|relu|prelu|not|and|or|xor|axpy|brcb|copy|mov|absdif|madd|mula|ci)|Arange
          |LeakyRelu|vlrelu|Shift(Left|Right)s?|vsh[lr]s?|Mul(AddDst|DstAdd)|FusedMulAdd|AbsSub|Compare.*|vcmp.*|Select
          |vselr?|Cast|vcvt.*|(Whole|Block|Pair)?Reduce.*|vc[gp]?(add|max|min)|Duplicate|vdup|vbr|Move|(De)?Interleave
          |[vp]d?intlv.*|(Un)?Pack|[vp](un)?pack|p(set|lt|ge|and|or|xor|not|sel|mov).*|DataCopy.*|copy_ubuf_to_ubuf
          |v?transpose|TransDataTo5HD|scatter_vnchwconv.*|get_.*
