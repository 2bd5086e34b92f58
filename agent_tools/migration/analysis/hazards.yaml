# What differs between architectures 2201 and 3510, looked for in the code that an example instantiates.
#
# effect     refuses: the contract cannot be kept. blocks: a person has to rewrite it. review: read it before a device run.
# pattern    a regular expression over code, without comments and strings
# in_strings the pattern sees comments and strings too
# operands   element types that may not reach a Cube instruction
sources:
  changes: &changes
    https://gitcode.com/cann/asc-devkit/blob/master/docs/zh/guide/跨代迁移兼容性指南/3510架构迁移指导/2201到3510架构变更.md
  basic-api: &basic-api
    https://gitcode.com/cann/asc-devkit/blob/master/docs/zh/guide/跨代迁移兼容性指南/3510架构迁移指导/2201迁移3510指导/基础API迁移指导.md
  catlass: &catlass
    https://gitcode.com/cann/catlass/blob/master/docs/zh/1_Practice/others/migration_from_atlasA2_to_Ascend950_guideline.md

hazards:
  - rule: int4-on-cube
    effect: refuses
    operands: [int4b_t]
    reason: int4 operands reach Cube, and Ascend 950's Cube has no int4
    remedy: Cast them to int8 on the vector cores first. That is a new operator, not a migration.
    source: *changes

  - rule: structured-sparsity
    effect: refuses
    pattern: '\b(?:MmadWithSparse|LoadDataWithSparse)\s*[(<]'
    reason: it multiplies with 4:2 structured sparsity, which Ascend 950 does not have
    remedy: Expand the weights and use a dense Mmad. That changes the inputs, so it is a new operator.
    source: *changes

  - rule: load-data-boundary
    effect: blocks
    pattern: '\bSetLoadDataBoundary\s*\('
    reason: Ascend 950 has no boundary register for L1, so loads do not wrap around
    remedy: Split each load that crosses the boundary into two.
    source: *basic-api

  - rule: removed-register
    effect: blocks
    pattern: '\b(?:CheckLocalMemoryIA|GetReduceRepeatMaxMinSpr)\s*[(<]'
    reason: the register behind this call is gone on Ascend 950
    remedy: Drop the debug check, or compute the extreme with a register-based Reduce.
    source: *changes

  - rule: unwritten
    effect: blocks
    pattern: '"Write this for Ascend 950"'
    in_strings: true
    reason: this skeleton from a draft has no body yet
    remedy: Write the body in place of this line, as the comment above the class says.
    source: *catlass

  - rule: l0-fill
    effect: blocks
    pattern: '\b(?:InitConstValue|Fill)\s*(?:<[^<>()]*>)?\(\s*\w*[lL]0_?[ABab]'
    reason: Ascend 950 cannot fill L0A or L0B with a constant
    remedy: Fill a piece of L1 and load that.
    source: *basic-api

  - rule: gm-to-l0
    effect: blocks
    pattern: '\bLoadData\s*(?:<[^<>()]*>)?\(\s*\w*[lL]0[^,;]*,\s*(?:gm|\w*(?:Gm|GM|Global))'
    reason: Ascend 950 has no path from GM to L0A or L0B
    remedy: Copy to L1 first.
    source: *basic-api

  - rule: l1-to-gm
    effect: blocks
    pattern: '\bDataCopy\s*(?:<[^<>()]*>)?\(\s*(?:gm|\w*(?:Gm|GM|Global))[^,;]*,\s*\w*[lL]1'
    reason: Ascend 950 has no path from L1 to GM
    remedy: Go through UB, or through L0C by a multiplication with the identity.
    source: *basic-api

  - rule: l0a-transpose
    effect: blocks
    pattern: '\bLoadDataWithTranspose\s*(?:<[^<>()]*>)?\(\s*\w*[lL]0_?[Aa]'
    reason: LoadDataWithTranspose cannot write to L0A on Ascend 950
    remedy: Use the library's CopyL1ToL0A for Ascend950.
    source: *changes

  - rule: l0a-layout
    effect: review
    pattern: '(?:L0A|[lL]0_?[Aa]Layout|AInL0)[^;{}]*\bzZ\b'
    reason: L0A is laid out as zZ here, but Ascend 950 holds it as zN
    remedy: Take the layout from Gemm::helper::L0ALayoutSelector<ArchTag>, and recompute any offsets into L0A.
    source: *basic-api

  - rule: subnormals
    effect: review
    pattern: '(?<![\w.])(?:Exp|Ln|Sqrt|Rsqrt|Div|Reciprocal)\s*(?:<[^<>()]*>)?\('
    reason: by default Ascend 950 takes subnormal numbers as zero in this instruction, which random test data seldom shows
    remedy: If such values matter, pass the instruction's config with PRECISION_1ULP_FTZ_FALSE.
    source: *basic-api

  - rule: fixed-tag
    effect: review
    pattern: '(?<!ArchTag, )\bArch::AtlasA2\b'
    library_only: true
    reason: this code names Atlas A2 whatever its ArchTag is, so it keeps A2's buffer sizes and specializations
    remedy: Use the ArchTag that the class is given.
    source: *catlass
