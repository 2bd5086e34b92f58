"""How one spec maps onto optest: its names, its adapter, its parameter struct and its kernel's code."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

from agent_tools.cpp.dtypes import DTYPES
from agent_tools.operators.optest.chain import Chain
from agent_tools.operators.optest.families import Family, family_for, is_jit
from agent_tools.operators.optest.files import JIT_HEADER, OPS, PREBUILT_HEADER
from agent_tools.operators.rendering import kernel_code, unused_name
from agent_tools.operators.spec import Spec
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.numbering import number_of

_ACRONYM = re.compile(r"tla|ai[cv]|zn|nz|(?:[a-z]\d+){2}", re.I)
_TILE_SHAPE = re.compile(r"( *)(using L[01]TileShape)\s*=\s*([^;]*\b(Gemm)?Shape<[^;]*);")
_MATMUL_FIELDS = ("m", "n", "k", "batch")


@dataclass
class Design:
    spec: Spec
    function: str
    operator: str
    wrapper: str
    family: Family | None
    has_scalers: bool
    structs: set[str]  # those that the headers declare

    @classmethod
    def of(cls, spec: Spec, chain: Chain) -> Design:
        tree = chain.tree
        name, function = _free_names(spec, chain)
        has_scalers = all(f"kernels/common/tile_shape_scaler{kind}.h" in tree for kind in ("", "_tla"))
        structs = {found.decode() for found in re.findall(rb"struct (\w+)", _headers(chain))}
        return cls(spec, function, name, name, family_for(spec, tree), has_scalers, structs)

    @property
    def is_jit(self) -> bool:
        return is_jit(self.spec)

    @property
    def header(self) -> str:
        return JIT_HEADER if self.is_jit else PREBUILT_HEADER

    @cached_property
    def fields(self) -> dict[str, str]:
        """What the kernel reads beyond the base struct's fields, with C++ types."""
        values = self.spec.kernel_values
        shared = _MATMUL_FIELDS if self.is_jit else ()
        fields = {name: kind for name, kind in values.items() if name not in shared or kind != "uint32_t"}
        return fields | {t.name: f"std::vector<{DTYPES[t.dtype or ''].ascend}>" for t in self.spec.inputs if t.on_host}

    @property
    def base_params(self) -> str:
        return "MatmulParams" if self.is_jit else "PrebuiltParams"

    @property
    def params(self) -> str:
        if self.family:
            return self.family.params
        if self.is_jit and "GemmParams" in self.structs and self.fields == {"alpha": "float", "beta": "float"}:
            return "GemmParams"
        return f"{self.function}OpParams" if self.fields or self.spec.recording else self.base_params

    @property
    def declares_params(self) -> bool:
        return bool(self.fields or self.spec.recording) and self.params not in self.structs

    @property
    def addressed(self) -> list[str]:
        """The tensors in `inputAddr`, in order."""
        return [tensor.name for tensor in self.spec.kernel_inputs if not tensor.on_host]

    def code(self) -> dict[str, object]:
        """The values that the kernel's template needs."""
        spec = self.spec
        params, stream, cores = (unused_name(spec, name) for name in ("params", "stream", "blockNum"))
        meanings = {"stream": stream, "cores": cores}
        meanings |= {"allocate": "g_catlassWorkspaceAlloc", "upload": "g_catlassWorkspaceAllocFromHost"}
        meanings |= {name: f"{params}->{name}" for name in spec.kernel_values}
        meanings |= {name: f"{params}->inputAddr[{slot}]" for slot, name in enumerate(self.addressed)}
        meanings |= {t.name: f"{params}->outputAddr[{slot}]" for slot, t in enumerate(spec.outputs)}
        meanings |= {t.name: f"{params}->{t.name}.data()" for t in spec.inputs if t.on_host}
        defaults, fixed = {}, {}
        for tensor in spec.tensors if self.family else ():
            assert self.family
            key = self.family.elements.get(tensor.name)
            choices = [
                ("type", f"CATLASS_JIT_ELEMENT_{key}", "", DTYPES[tensor.dtype or ""].ascend, self.family.follows_dtype)
            ]
            if key in ("A", "B"):
                choices.append(
                    (
                        "layout",
                        f"CATLASS_JIT_LAYOUT_{key}",
                        "Catlass::layout::",
                        tensor.layout,
                        self.family.follows_layout,
                    )
                )
            for part, macro, scope, value, follows in choices if key else ():
                defaults[macro] = value
                if follows(spec, tensor):
                    meanings[f"{tensor.name}_{part}"] = scope + macro
                else:
                    fixed[f"{scope}{macro}, {scope}{value}"] = f"{tensor.name} must be {value}"
        declarations, body = (self._with_scaled_tiles(part) for part in kernel_code(spec, meanings))
        names = {"params": params, "stream": stream, "cores": cores}
        return {"declarations": declarations, "body": body, "defaults": defaults, "fixed": fixed, **names}

    def _with_scaled_tiles(self, code: str) -> str:
        if not self.family or not self.has_scalers:
            return code
        base = DTYPES[self.spec.inputs[0].dtype or ""].ascend

        def scaled(alias: re.Match[str]) -> str:
            scaler = "TileShapeScaler" if alias[4] else "TileShapeScalerTLA"
            scaled = f"typename CatlassKernel::{scaler}<CATLASS_JIT_ELEMENT_A, {base}, {alias[3]}>::type"
            return f"{alias[1]}{alias[2]} =\n{alias[1]}    {scaled};"

        return _TILE_SHAPE.sub(scaled, code)


def _free_names(spec: Spec, chain: Chain) -> tuple[str, str]:
    """The operator's name and its C++ function's. One that another integration has gets the example's number."""
    tree = chain.tree
    spelled = {name.lower().decode(): name.decode() for name in re.findall(rb"void\s+(\w+)\s*\(", _headers(chain))}
    function = "".join(w.upper() if _ACRONYM.fullmatch(w) else w[:1].upper() + w[1:] for w in spec.name.split("_"))
    function = spelled.get(function.lower(), function)
    if spec.executable in chain.folders:
        return spec.name, function

    def is_name_free(name: str) -> bool:
        files = rf"torch_catlass/ops/{name}\.py|kernels/[^/]+/{name}_impl\.cpp|src/include/template/{name}_op\.h"
        bound = [*(found.operator for found in chain.registrations), *(i.name for i in chain.exports[OPS].imports)]
        return name not in bound and not tree.matching(files)

    def is_function_free(function: str) -> bool:
        use = re.compile(rf"CatlassKernel::{function}\b|\b{function}Op\b".encode())
        sources = map(tree.read, tree.matching(r"src/.*"))
        return not any(use.search(source) for source in sources if function.encode() in source)

    number = f"{max(number_of(spec.executable), 0):02}"
    free_name = next(filter(is_name_free, (spec.name, f"{spec.name}_{number}")), None)
    free_function = next(filter(is_function_free, (function, function + number)), None)
    if not free_name or not free_function:
        raise UserError(f"optest already has an operator called {spec.name}; give another `name` with --spec")
    return free_name, free_function


def _headers(chain: Chain) -> bytes:
    return b"".join(chain.tree.read(path) for path in chain.tree.matching(r"include/catlass_kernel\w*\.h"))
