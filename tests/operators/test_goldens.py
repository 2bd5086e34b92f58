"""Each golden function's formula, and each of optest's adapter families, from a small example that calls it."""

import math
import os
import re
from itertools import product
from typing import NamedTuple

import pytest
import yaml

from agent_tools.operators.optest.families import FAMILIES
from agent_tools.operators.reading.goldens import GOLDENS

os.environ.setdefault("TORCH_DEVICE_BACKEND_AUTOLOAD", "0")
torch = pytest.importorskip("torch")

SIZES = {"batch": 2, "m": 3, "n": 5, "k": 7}
FIRST_GROUP = 2
ALPHA, BETA = 0.75, -0.5


class Call(NamedTuple):
    function: str
    arguments: str  # a capital letter is a buffer, and `l` before it is its layout
    element: object  # one element of the result, from the buffers and its place
    family: str = ""
    split: str = ""


def dot(a, b, i, j, depths=range(SIZES["k"])):
    return sum(a[i][d] * b[d][j] for d in depths)


def after(activation):
    return lambda A, B, i, j: activation(dot(A, B, i, j))


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


def gelu(x):
    return x * sigmoid(1.5957691216 * (x + 0.044715 * x**3))


def depths_of(group):
    return range(FIRST_GROUP, SIZES["k"]) if group else range(FIRST_GROUP)


PLAIN, QUANT = "shape A lA B lB", "shape A lA B lB S lS T lT R lR"
CALLS = [
    Call("ComputeMatmul", f"{PLAIN} R lR", after(float), "MatmulLike<"),
    Call("ComputeMatmulElemWiseRelu", f"{PLAIN} R lR", after(lambda x: max(x, 0))),
    Call("ComputeMatmulElemWiseGelu", f"{PLAIN} R lR", after(gelu)),
    Call("ComputeMatmulElemWiseSilu", f"{PLAIN} R lR", after(lambda x: x * sigmoid(x))),
    Call("ComputeMatmulElemWiseSwish", f"{PLAIN} R lR", after(lambda x: x * sigmoid(x))),
    Call("ComputeMatmulElemWiseTanh", f"{PLAIN} R lR", after(math.tanh)),
    Call("ComputeMatmulElemWiseSigmoid", f"{PLAIN} R lR", after(sigmoid)),
    Call("ComputeMatmulElemWiseLeakyRelu", f"{PLAIN} R lR 0.25f", after(lambda x: max(x, x / 4))),
    Call("ComputeMatmulElemWiseAdd", f"{PLAIN} X R lR", lambda A, B, X, i, j: dot(A, B, i, j) + X[i][j], "false>"),
    Call("ComputeMatmulBias", f"{PLAIN} S R lR", lambda A, B, S, i, j: dot(A, B, i, j) + S[j], "true>"),
    Call("ComputeBatchedMatmul", f"count {PLAIN} R lR", lambda A, B, g, i, j: dot(A[g], B[g], i, j), "Batched"),
    Call(
        "ComputeGemm",
        "shape alpha beta A lA B lB X lX R lR",
        lambda A, B, X, i, j: ALPHA * dot(A, B, i, j) + BETA * X[i][j],
    ),
    Call(
        "ComputeGemv",
        "shape alpha beta A lA B lB X lX R lR",
        lambda A, B, X, i: ALPHA * sum(a * b for a, b in zip(A[i], B, strict=True)) + BETA * X[i],
    ),
    Call("QuantMatmul", QUANT, lambda A, B, S, T, i, j: dot(A, B, i, j) * S[j] * T[i], "= QuantMatmulLike<"),
    Call(
        "QuantMatmulPergroupPerBlockDequant",
        f"{QUANT} 4 4",
        lambda A, B, S, T, i, j: sum(dot(A, B, i, j, [d]) * S[i][d // 4] * T[d // 4][j // 4] for d in range(7)),
    ),
    Call(
        "ComputeGroupedMatmul",
        f"count {PLAIN} R lR",
        lambda A, B, i, j: dot(A, B[i >= FIRST_GROUP], i, j),
        "GroupedMatmulLike<CatlassKernel::Matmul, GmmSliceDir::M>",
        "m",
    ),
    Call(
        "ComputeGroupedMatmul",
        f"count {PLAIN} R lR",
        lambda A, B, g, i, j: dot(A, B, i, j, depths_of(g)),
        "GroupedMatmulLike<CatlassKernel::Matmul, GmmSliceDir::K>",
        "k",
    ),
    Call(
        "ComputeGroupedMatmulPerTokenDequant",
        QUANT.replace("shape", "shape count ends"),
        lambda A, B, S, T, i, j: dot(A, B[i >= FIRST_GROUP], i, j) * S[i >= FIRST_GROUP][j] * T[i],
        "GroupedQuantMatmulLike<CatlassKernel::Matmul, GmmSliceDir::M>",
        "m",
    ),
    Call(
        "ComputeGroupedMatmulSliceKPerTokenDequant",
        QUANT.replace("shape", "shape count ends"),
        lambda A, B, S, T, g, i, j: dot(A, B, i, j, depths_of(g)) * S[g][j] * T[g][i],
        "GroupedQuantMatmulLike<CatlassKernel::Matmul, GmmSliceDir::K>",
        "k",
    ),
]


def example_for(call):
    """It is only read, never built. A buffer X is also where the kernel leaves its result."""
    words = call.arguments.split()
    buffers = [word for word in words if word in "ABSTX"]
    out = "X" if "X" in buffers else "C"
    lines = ["aclrtStream stream;", "GemmCoord shape = options.problemShape;", "uint32_t count = options.problemCount;"]
    lines += [f"uint32_t {size} = options.problemShape.{size}();" for size in "mnk"]
    for name in [*buffers, "R", "C"]:
        lines += [f"layout::RowMajor l{name};", f"std::vector<float> {name}(length);", f"uint8_t* device{name};"]
    lines += [f"float {name}; GenRandomData({name}, 0, 1);" for name in ("alpha", "beta") if name in words]
    lines += [f"FillRandomData({name}, -1, 1);" for name in buffers]
    if call.split:
        lines += [f"auto ends = GenerateGroupList<int64_t>({call.split}, count);", "uint8_t* deviceends;"]
        buffers.append("ends")
    lines += [f"aclrtMalloc(&device{out}, length, 0);"]
    lines += [f"aclrtMemcpy(device{name}, 1, {name}.data(), 1, ACL_MEMCPY_HOST_TO_DEVICE);" for name in buffers]
    given = ", ".join(
        [*(word for word in words if word in ("alpha", "beta")), *(f"device{n}" for n in {*buffers, out})]
    )
    lines += [f"Start<<<1, nullptr, stream>>>(m, {given});"]
    lines += [f"aclrtMemcpy(C.data(), 1, device{out}, 1, ACL_MEMCPY_DEVICE_TO_HOST);"]
    lines += [f"golden::{call.function}({', '.join(words)});", "golden::CompareData(C, R, k);"]
    return '#include "helper.hpp"\nvoid Run(const GemmOptions& options)\n{\n' + "\n".join(lines) + "\n}\n"


def problem_for(library, call):
    """The operator's inputs by name, and the result that the call's own definition gives."""
    library.write({"examples/00_plain_matmul/plain.cpp": example_for(call)})
    (result,) = library.json("optest", "add", "00", "--show-spec")["results"]
    assert not result["gaps"]
    spec, inputs = yaml.safe_load(result["spec"]), {}
    torch.manual_seed(0)
    for tensor in spec["inputs"]:
        shape = [eval(size, {}, SIZES) for size in tensor["shape"]]
        ends = tensor.get("ends_of")
        inputs[tensor["name"]] = torch.tensor([FIRST_GROUP, SIZES[ends]]) if ends else torch.randn(shape)
    shape = [eval(size, {}, SIZES) for size in spec["outputs"][0]["shape"]]
    buffers = [tensor.tolist() for tensor in inputs.values() if tensor.is_floating_point()]
    elements = [call.element(*buffers, *place) for place in product(*map(range, shape))]
    return spec, inputs, torch.tensor(elements, dtype=torch.float32).view(shape)


def computed(spec, inputs):
    names = {"torch": torch, "alpha": ALPHA, "beta": BETA, **SIZES}
    names |= {name: tensor if tensor.is_floating_point() else tensor.tolist() for name, tensor in inputs.items()}
    *steps, last = spec["reference"].splitlines()
    exec("\n".join(steps), names)
    return eval(last.removeprefix("return "), names)


def test_every_formula_and_family_is_listed_here():
    assert sorted(call.function for call in CALLS) == sorted(name for name, forms in GOLDENS.items() for _ in forms)
    assert sum(bool(call.family) for call in CALLS) == len(FAMILIES)


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.function + call.split)
def test_the_formula_gives_what_the_golden_function_defines(library, call):
    spec, inputs, expected = problem_for(library, call)
    torch.testing.assert_close(computed(spec, inputs), expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("call", [call for call in CALLS if call.family], ids=lambda call: call.function + call.split)
def test_the_familys_wrapper_hands_its_adapter_dense_tensors_in_order(library, monkeypatch, call):
    library.write({f"tests/optest/src/include/template/{f.header}": f"struct {f.template} {{}};\n" for f in FAMILIES})
    spec, inputs, expected = problem_for(library, call)
    library.json("optest", "add", "00", "--no-verify", "--spec", "-", stdin="name: matmul")
    (registration,) = re.findall(r"using MatmulOp .*", library.read("tests/optest/src/catlass_torch.cpp"))
    assert call.family in registration

    def adapter(*arguments):
        """Like optest's, it reads each storage from its start, and may leave its result in the last tensor."""
        assert arguments[len(inputs) :] == (torch.float32, False, False, False, False)
        tensors = arguments[: len(inputs)]
        dense = [tensor.as_strided([tensor.numel()], [1], 0).view(tensor.shape) for tensor in tensors]
        result = computed(spec, dict(zip(inputs, dense, strict=True)))
        return dense[-1].copy_(result) if "starts_as" in spec["outputs"][0] else result.flatten()

    monkeypatch.setattr(torch.ops.catlass, "matmul", adapter, raising=False)
    monkeypatch.setattr(torch, "npu", type("Npu", (), {"synchronize": id}), raising=False)
    wrapper = {}
    exec(library.read("tests/optest/torch_catlass/ops/matmul.py"), wrapper)
    for given in (inputs.values(), [torch.stack([t, t], -1)[..., 1] for t in inputs.values()]):
        before = [tensor.clone() for tensor in given]
        torch.testing.assert_close(wrapper["matmul"](*given), expected, rtol=1e-4, atol=1e-4)
        assert all(map(torch.equal, given, before))
