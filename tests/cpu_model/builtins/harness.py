"""Runs a table of cases, each a few builtins with NumPy arrays, from one program and with no header of the vendor's."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from agent_tools.cpu_model.process import execute
from agent_tools.cpu_model.vendor.build import build
from agent_tools.cpu_model.vendor.headers import Headers
from agent_tools.cpu_model.verdict import trouble
from agent_tools.project.model import Program
from agent_tools.workspace.tree import Tree

_HALF = 48 << 10
_TYPES = {"float16": "half", "float32": "float"}
_SOURCE = """
#define AT(space, T, offset) ((space T*)uint64_t(offset))
#ifdef __DAV_CUBE__
#define IS_CUBE true
#else
#define IS_CUBE false
#endif
{kernels}
int main(int, char** words) {{
    static char image[2 * {half}];
    void* gm;
    aclrtMalloc(&gm, sizeof image, ACL_MEM_MALLOC_HUGE_FIRST);
    fread(image, 1, sizeof image, fopen("image", "rb"));
    aclrtMemcpy(gm, sizeof image, image, sizeof image, ACL_MEMCPY_HOST_TO_DEVICE);
    switch (atoi(words[1])) {{ {launches} }}
    fwrite(gm, 1, sizeof image, fopen("image", "wb"));
}}
"""
_UB = "AT(__ubuf__, uint8_t, 0)"
_COPIES = {
    "2201": (
        f"copy_gm_to_ubuf({_UB}, gm, 0, 1, {_HALF // 32}, 0, 0);",
        f"copy_ubuf_to_gm(gm, {_UB}, 0, 1, {_HALF // 32}, 0, 0);",
    ),
    "3510": (
        f"copy_gm_to_ubuf_align_v2({_UB}, gm, 0, 1, {_HALF}, 0, 0, false, 0, 0, 0);",
        f"copy_ubuf_to_gm_align_v2(gm, {_UB}, 0, 1, {_HALF}, 0, 0, 0);",
    ),
}
_BARRIER = "\npipe_barrier(PIPE_ALL);\n"


@dataclass
class Case:
    """Each array becomes a pointer of its name. It lies in UB, or in GM on a cube core or if its name starts with `g`.

    A barrier follows each line of the code. An array that is only expected starts as zeros.
    """

    code: str
    given: dict
    expected: dict
    cube: bool = False
    tolerance: float = 0
    arrays: dict = field(init=False)

    def __post_init__(self):
        self.arrays = {name: np.zeros_like(array) for name, array in self.expected.items()} | self.given

    def offsets(self):
        ends = {False: 0, True: _HALF}
        for name, array in self.arrays.items():
            in_gm = self.cube or name.startswith("g")
            yield name, array, ends[in_gm]
            ends[in_gm] += -(-array.nbytes // 512) * 512

    def kernel(self, number, arch="2201"):
        pointers = ""
        for name, array, offset in self.offsets():
            element = _TYPES.get(array.dtype.name, f"{array.dtype.name}_t")
            place = f"({element}*)(gm + {offset})" if offset >= _HALF else f"AT(__ubuf__, {element}, {offset})"
            pointers += f"auto* {name} = {place};\n"
        lines = self.code.strip().splitlines()
        if not self.cube:
            lines = [_COPIES[arch][0], *lines, _COPIES[arch][1]]
        kind = "__mix__(1, 2)" if "IS_CUBE" in self.code else "__cube__" if self.cube else "__vector__"
        return f"__global__ {kind} void case{number}(uint8_t* gm) {{\n{pointers}{_BARRIER.join(lines)}\n}}"


def empty_headers(folder):
    (folder / "include").mkdir(parents=True)
    (folder / "impl").mkdir()
    (folder / "include/kernel_operator.h").touch()
    return Headers(folder)


class Table:
    def __init__(self, cases, headers, arch="2201", start=""):
        self.cases = cases
        source = start + _SOURCE.format(
            half=_HALF,
            kernels="\n".join(case.kernel(number, arch) for number, case in enumerate(cases.values())),
            launches="".join(f"case {n}: case{n}<<<1>>>((uint8_t*)gm); break;\n" for n in range(len(cases))),
        )
        tree = Tree(Path("/nonexistent"), {"cases.asc": source.encode()})
        self.program = build(tree, Program(("cases.asc",), arch, "mix"), headers).path

    def check(self, name, folder):
        case, image = self.cases[name], bytearray(2 * _HALF)
        for _, array, offset in case.offsets():
            image[offset : offset + array.nbytes] = array.tobytes()
        (folder / "image").write_bytes(image)
        assert trouble(execute([self.program, str(list(self.cases).index(name))], folder)) is None
        image = (folder / "image").read_bytes()
        for key, array, offset in case.offsets():
            found = np.frombuffer(image, array.dtype, array.size, offset).astype(
                np.float64 if case.tolerance else array.dtype
            )
            wanted = case.expected.get(key, array).ravel()
            if case.tolerance:
                np.testing.assert_allclose(found, wanted.astype(np.float64), case.tolerance, err_msg=key)
            else:
                assert found.tolist() == wanted.tolist(), key
