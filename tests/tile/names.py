from pathlib import Path

import pytest

from agent_tools.cpu_model.compiler import find_compiler

TILE = "include/catlass/gemm/tile"
A2_HEADER = f"{TILE}/atlasa2/copy_gm_to_l1.hpp"
UB_HEADER = "include/catlass/epilogue/tile/copy_ub_to_gm.hpp"
TESTS = "tests/unittest/catlass/gemm/tile"

A2_COPY = "CopyGmToL1.AtlasA2.RowMajor-zN"
HEIR = "CopyGmToL1Quickly.AtlasA2.RowMajor-zN"
COPY_950 = "CopyGmToL1.Ascend950.RowMajor-zN"
LOAD = "CopyL1ToL0B.AtlasA2.zN-nZ"
STORE = "CopyL0CToGm.AtlasA2.L0C-RowMajor.PER_TENSOR"
UB_COPY = "CopyUb2GmTla.Epilogue.AtlasA2.RowMajor-RowMajor"

needs_gtest = pytest.mark.skipif(
    "clang" not in Path(find_compiler().command[0]).name
    or not any(Path(root, "include/gtest/gtest.h").exists() for root in ("/usr", "/usr/local")),
    reason="needs clang++ and GoogleTest",
)
