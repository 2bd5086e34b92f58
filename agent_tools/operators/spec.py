"""The operator spec: all that the generators need to know of an example. None marks a gap."""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass, field
from typing import Any

from agent_tools.operators.formulas import names_in
from agent_tools.operators.recording import Recording

PLACEHOLDER = re.compile(r"\$([A-Za-z_]\w*)")
FRACTAL_LAYOUTS = ("zN", "nZ")


@dataclass
class Tensor:
    name: str
    dtype: str | None = None
    shape: list[str] | None = None
    layout: str = "RowMajor"  # of the last two dimensions
    range: list[float] | None = None  # of the test's random values
    make: str | None = None  # Python that makes the test's value instead
    ends_of: str | None = None  # a group list: where each group ends along this size
    on_host: bool = False
    starts_as: str | None = None  # the kernel updates a copy of this input

    @property
    def sizes(self) -> list[str]:
        return self.shape or []


@dataclass
class Kernel:
    type: str = "mix"
    cores: str = "cube"
    defines: list[str] = field(default_factory=list)
    includes: list[str] = field(default_factory=list)
    declarations: str = ""
    setup: str | None = ""
    body: str | None = None

    @property
    def code(self) -> str:
        return "\n".join([self.declarations, self.setup or "", self.body or ""])

    def mentions(self, placeholder: str) -> bool:
        return placeholder in PLACEHOLDER.findall(self.code)


@dataclass
class Spec:
    example: str
    executable: str
    name: str
    arch: str | None = None
    inputs: list[Tensor] = field(default_factory=list)
    outputs: list[Tensor] = field(default_factory=list)
    scalars: dict[str, str] = field(default_factory=dict)
    derived: dict[str, str] = field(default_factory=dict)
    requires: list[str] = field(default_factory=list)
    reference: str | None = None
    script: str | None = None  # the example's data script, which `from_script` runs for `make` and `reference`
    tolerance: dict[str, float] | None = None
    cases: dict[str, dict[str, float]] | None = None
    kernel: Kernel = field(default_factory=Kernel)
    gaps: dict[str, str] = field(default_factory=dict)  # why a field could not be read
    recording: Recording | None = None  # stands for the shapes, the reference and the cases; no part of a spec file

    @property
    def arguments(self) -> dict[str, str]:
        """The operator's, with their types in PyTorch's schema."""
        kinds = {tensor.name: "Tensor" for tensor in self.inputs}
        if self.recording:
            kinds |= dict.fromkeys(self.recording.optional, "Tensor?")
            numbers = (tensor for tensor in self.inputs if tensor.name in self.recording.numbers)
            kinds |= {tensor.name: "float" if "float" in (tensor.dtype or "") else "int" for tensor in numbers}
        return kinds | self.scalars

    @property
    def tensors(self) -> list[Tensor]:
        return self.inputs + self.outputs

    @property
    def dims(self) -> dict[str, tuple[Tensor, int]]:
        """The free sizes, each with the input and axis that give its value."""
        found: dict[str, tuple[Tensor, int]] = {}
        for tensor in self.inputs:
            for axis, size in enumerate(tensor.sizes):
                if size.isidentifier() and size not in self.scalars and size not in self.derived:
                    found.setdefault(size, (tensor, axis))
        return found

    @property
    def formulas(self) -> list[str]:
        return [*self.derived.values(), *self.requires, *(size for tensor in self.tensors for size in tensor.sizes)]

    @property
    def kernel_values(self) -> dict[str, str]:
        """The numbers that the kernel's code reads, with their C++ types."""
        kinds = dict.fromkeys([*self.dims, *self.derived], "int") | self.scalars
        used = set(PLACEHOLDER.findall(self.kernel.code))
        return {name: "uint32_t" if kind == "int" else "float" for name, kind in kinds.items() if name in used}

    @property
    def kernel_inputs(self) -> list[Tensor]:
        """The inputs but for those that reach the kernel only as an output's first value."""
        copied = {output.starts_as for output in self.outputs}
        return [tensor for tensor in self.inputs if tensor.name not in copied or self.kernel.mentions(tensor.name)]

    def open_gaps(self) -> dict[str, str]:
        if self.recording:
            return {}
        needed: dict[str, object] = {"kernel.body": self.kernel.body, "reference": self.reference}
        needed |= {"kernel.setup": self.kernel.setup, "arch": self.arch}
        needed |= {"inputs": self.inputs or None, "outputs": self.outputs or None}
        for side, tensors in (("inputs", self.inputs), ("outputs", self.outputs)):
            for tensor in tensors:
                needed |= {f"{side}.{tensor.name}.dtype": tensor.dtype, f"{side}.{tensor.name}.shape": tensor.shape}
        needed |= {"tolerance": self.tolerance, "cases": self.cases}
        return {name: self.gaps.get(name, "not given") for name, value in needed.items() if value is None}

    def unknown_sizes(self) -> list[str]:
        """Names in formulas that nothing defines, or that `derived` defines only further down."""
        known = {*self.dims, *(name for name, kind in self.scalars.items() if kind == "int")}
        unknown = []
        for name, formula in self.derived.items():
            unknown += [used for used in names_in(formula) if used not in known]
            known.add(name)
        unknown += [used for formula in self.formulas for used in names_in(formula) if used not in known]
        return unknown + [tensor.ends_of for tensor in self.inputs if tensor.ends_of and tensor.ends_of not in known]


def from_plain(plain: dict[str, Any]) -> Spec:
    spec = Spec(**{key: value for key, value in plain.items() if key != "version"})
    spec.arch = spec.arch and str(spec.arch)
    spec.kernel = Kernel(**plain.get("kernel", {}))
    spec.inputs, spec.outputs = ([Tensor(**given) for given in plain.get(side, [])] for side in ("inputs", "outputs"))
    for tensor in spec.tensors:
        tensor.shape = tensor.shape and [str(size).strip() for size in tensor.shape]
    return spec


def to_plain(spec: Spec) -> dict[str, Any]:
    plain = asdict(spec)
    defaults = asdict(Tensor(""))
    for side in ("inputs", "outputs"):
        plain[side] = [
            {key: value for key, value in fields.items() if key in ("dtype", "shape") or value != defaults[key]}
            for fields in plain[side]
        ]
    del plain["gaps"], plain["recording"]
    if not spec.script:
        del plain["script"]
    return {"version": 1, "gaps": spec.open_gaps(), **plain}
