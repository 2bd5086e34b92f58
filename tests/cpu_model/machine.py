"""Runs a list of steps as a kernel. One built program reads them all, so a test costs no compiler run.

A step is (cores, name, numbers...). Its source line is its place in the list, from 1. With two blocks, the cores are
c0 and c1, and v0 to v3; "c", "v" and "*" name several.
"""

import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

from agent_tools.cpu_model.build import build
from agent_tools.cpu_model.process import Limits, execute
from agent_tools.cpu_model.verdict import findings, trouble
from agent_tools.project.model import Program
from agent_tools.workspace.tree import Tree

S, V, M, MTE1, MTE2, MTE3, ALL, FIX = range(8)
PIPES = {"S": S, "V": V, "M": M, "MTE1": MTE1, "MTE2": MTE2, "MTE3": MTE3, "FIX": FIX}

# Addresses and lengths are in bytes.
STEPS = {
    "load": "DataCopyPad(ub[a], gm[b], DataCopyExtParams(1, c, 0, 0, 0), {}, at)",
    "store": "DataCopyPad(gm[a], ub[b], DataCopyExtParams(1, c, 0, 0, 0), at)",
    "store_rows": "DataCopyPad(gm[a], ub[b], DataCopyExtParams(4, c, 0, d, 0), at)",
    "atomic": "a == 1 ? SetAtomicAdd<int>() : a ? SetAtomicMax<int>() : SetAtomicNone()",
    "add": "Add(ints[a / 4], ints[b / 4], ints[c / 4], d / 4, at)",
    "fill": "Duplicate(ints[a / 4], b, c / 4, at)",
    "get_ub": "held += ints.GetValue(a / 4, at)",
    "set_ub": "ints.SetValue(a / 4, held + b, at)",
    "assign_ub": "ints(a / 4, at) = b",
    "get": "held += words.GetValue(a / 4, at)",
    "set": "words.SetValue(a / 4, held + b, at)",
    "assign": "words(a / 4, at) = b",
    "flush": "DataCacheCleanAndInvalid<int, CacheLine::SINGLE_CACHE_LINE>(words[a / 4], at)",
    "poll": "do DataCacheCleanAndInvalid<int, CacheLine::SINGLE_CACHE_LINE>(words[a / 4], at); "
    "while (words.GetValue(a / 4, at) != b)",
    "to_l1": "DataCopy(l1[a], gm[b], c, at)",
    "to_l0": "LoadData(LocalTensor<int8_t>(a ? TPosition::B2 : TPosition::A2, b, 0), l1[c], one_fractal, at)",
    "mmad": "Mmad(l0c[a / 4], l0a, l0b, MmadParams(16, b, 32, c, false, !d), at)",
    "fixpipe": "FixpipeParamsV220 how(16, 16, 16, 16, false); how.unitFlag = c; "
    "Fixpipe(words[a / 4], l0c[b / 4], how, at)",
    "copy_l0c": "DataCopyCO12DstParams how(16, 16, 16, 16, NoQuant, 0, false, false); how.unitFlag = c; "
    "DataCopy(words[a / 4], l0c[b / 4], how, at)",
    "clear_unit_flags": "SetFixPipeConfig(l0c, true, at)",
    "set_event": "set_flag(pipe_t(a), pipe_t(b), c, at)",
    "wait_event": "wait_flag(pipe_t(a), pipe_t(b), c, at)",
    "barrier": "pipe_barrier(pipe_t(a), at)",
    "set_flag": 'cpu_model::sync::set_flag({"CrossCoreSetFlag", at}, a, b, c)',
    "wait_flag": 'cpu_model::sync::wait_flag({"CrossCoreWaitFlag", at}, a, b, c)',
    "sync_all": "a ? SyncAll<true>(at) : SyncAll<false>(at)",
    "lock": 'cpu_model::sync::lock({"Lock", at}, a, b, true)',
    "unlock": 'cpu_model::sync::lock({"Unlock", at}, a, b, false)',
    "repeat": "if (++rounds < b) step -= a + 1; else rounds = 0",
}
_REG_STEPS = {
    "function": 'cpu_model::sync::vector_function({"a Reg function", at}, a)',
    "load_reg": "Reg::LoadAlign(registers[a], (int*)ints.GetPhyAddr(b / 4), Reg::AddrReg(), at)",
    "store_reg": "auto all = Reg::CreateMask<int>(); "
    "Reg::StoreAlign((int*)ints.GetPhyAddr(a / 4), registers[b], all, at)",
    "memory_barrier": "Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_LOAD>(at)",
}
_NAMES = [*STEPS, *_REG_STEPS]
_CORES = {"c0": 1, "c1": 2, "v0": 4, "v1": 8, "v2": 16, "v3": 32, "c": 3, "v": 60, "*": 63}
GM_BYTES = 16384

_SOURCE = """#include <stdio.h>
#include <stdlib.h>
using namespace AscendC;
struct Step { int cores, name, a, b, c, d; };
__global__ __aicore__ void Kernel(int8_t* memory, Step* steps, int count)
{
    GlobalTensor<int8_t> gm;
    gm.SetGlobalBuffer(memory);
    GlobalTensor<int> words = gm.ReinterpretCast<int>();
    LocalTensor<int8_t> ub(TPosition::VECCALC, 0, 0), l1(TPosition::A1, 0, 0);
    LocalTensor<int8_t> l0a(TPosition::A2, 0, 0), l0b(TPosition::B2, 0, 0);
    LocalTensor<int> ints = ub.ReinterpretCast<int>(), l0c(TPosition::CO1, 0, 0);
    LoadData2DParams one_fractal(0, 1, 1, 0, 0, false, 0);
#if __NPU_ARCH__ == 3510
    Reg::RegTensor<int> registers[2];
#endif
    int held = 0, rounds = 0, me = g_coreType == AIC ? 1 << GetBlockIdx() %% 2 : 4 << GetBlockIdx() %% 4;
    for (Step* step = steps; step < steps + count; ++step) {
        auto [cores, name, a, b, c, d] = *step;
        cpu_model::Site at("steps", step - steps + 1);
        if (cores & me) switch (name) { %s }
    }
}
int main(int, char** arguments)
{
    static Step steps[4096];
    static int8_t memory[%d];
    int count = fread(steps, sizeof(Step), 4096, fopen(arguments[1], "rb")), size = sizeof memory;
    for (int8_t& byte : memory) byte = rand();
    void* device;
    aclrtMalloc(&device, size, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(device, size, memory, size, ACL_MEMCPY_HOST_TO_DEVICE);
    Kernel<<<atoi(arguments[2]), nullptr, nullptr>>>((int8_t*)device, steps, count); aclrtSynchronizeStream(nullptr);
    aclrtMemcpy(memory, size, device, size, ACL_MEMCPY_DEVICE_TO_HOST);
    fwrite(memory, 1, size, fopen(arguments[1], "wb"));
}
"""


class Ran(NamedTuple):
    findings: list
    trouble: str
    memory: bytes

    def rules(self):
        return [finding.rule for finding in self.findings]

    def word(self, address):
        return int.from_bytes(self.memory[address : address + 4], "little", signed=True)


@cache
def _program(arch, defines):
    steps = STEPS | (_REG_STEPS if arch == "3510" else {})
    cases = "\n".join(f"case {_NAMES.index(name)}: {{ {code}; break; }}" for name, code in steps.items())
    tree = Tree(Path("/nonexistent"), {"machine.cpp": (_SOURCE % (cases, GM_BYTES)).encode()})
    return build(tree, Program(("machine.cpp",), arch, "mix", defines=defines, flags=("-g0",))).path


def run(steps, arch="2201", order=0, blocks=2, defines=(), megabytes=1024):
    numbers = [[_CORES[cores], _NAMES.index(name), *rest, 0, 0, 0, 0][:6] for cores, name, *rest in steps]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "steps")
        file.write_bytes(b"".join(number.to_bytes(4, "little") for step in numbers for number in step))
        command = [_program(arch, defines), file, str(blocks)]
        outcome = execute(command, Path(folder), Limits(60, megabytes), {"CPU_MODEL_ORDER": str(order)})
        problem = trouble(outcome)
        return Ran(findings(outcome), problem.detail if problem else "", file.read_bytes())


def event(cores, first, second, number=0):
    return [(cores, "set_event", first, second, number), (cores, "wait_event", first, second, number)]
