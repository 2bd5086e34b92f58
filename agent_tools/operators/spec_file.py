"""Specs as YAML: what an agent is shown, and what it passes back."""

import ast
import keyword
from collections import Counter
from typing import Any

from agent_tools.operators.spec import FRACTAL_LAYOUTS, PLACEHOLDER, Spec, from_plain, to_plain
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.schemas import load_yaml

_LAUNCH_WORDS = ("launch", "allocate", "upload", "refuse", "stream", "cores")
# Names that the generated C++ and Python use for themselves, and C++ keywords that a tensor might be called.
TAKEN = {*_LAUNCH_WORDS, "arguments", "case", "device", "ends", "inputs", "params", "refusal", "sizes", "torch"}
TAKEN |= {"auto", "bool", "char", "const", "default", "do", "double", "float", "int", "long", "new", "short", "this"}


def parse(text: str) -> dict[str, Any]:
    given: dict[str, Any] = load_yaml(text.encode(), "spec", "operator-spec")
    return given


def is_finished(given: dict[str, Any]) -> bool:
    """Whether the spec stands alone, so that the example need not be read."""
    return {"example", "executable", "name"} <= given.keys() and bool(given.get("kernel", {}).get("body"))


def laid_over(draft: Spec, given: dict[str, Any]) -> Spec:
    """The draft with the given fields in place of its own. Tensors are matched by name."""
    plain = to_plain(draft)
    merged = plain | given | {"kernel": plain["kernel"] | given.get("kernel", {})}
    for side in ("inputs", "outputs"):
        tensors = {fields["name"]: fields for fields in plain[side]}
        for fields in given.get(side, []):
            tensors[fields["name"]] = tensors.get(fields["name"], {}) | fields
        merged[side] = list(tensors.values())
    return from_plain(merged)


def to_yaml(spec: Spec) -> str:
    import yaml

    class Dumper(yaml.SafeDumper):
        def ignore_aliases(self, data: object) -> bool:
            return True

        def represent_str(self, data: str) -> yaml.ScalarNode:
            return self.represent_scalar("tag:yaml.org,2002:str", data, style="|" if "\n" in data else None)

    Dumper.add_representer(str, Dumper.represent_str)
    plain = to_plain(spec)
    gaps = plain.pop("gaps")
    head = {"version": plain.pop("version")} | ({"gaps": gaps} if gaps else {})
    options: dict[str, Any] = {"sort_keys": False, "allow_unicode": True, "width": 120}
    return str(
        yaml.dump(head, None, Dumper, **options) + yaml.dump(plain, None, Dumper, default_flow_style=None, **options)
    )


def refuse_contradictions(spec: Spec) -> None:
    """What the schema cannot check, for a spec without gaps."""
    if problem := next(iter(_contradictions(spec)), None):
        raise UserError(f"spec: {problem}")


def _contradictions(spec: Spec) -> list[str]:
    names = [*(tensor.name for tensor in spec.tensors), *spec.dims, *spec.scalars, *spec.derived]
    found = [f"'{name}' names two things; rename one" for name, count in Counter(names).items() if count > 1]
    found += [
        f"the name '{name}' is reserved; choose another"
        for name in [spec.name, *names]
        if name in TAKEN or keyword.iskeyword(name)
    ]
    found += [
        f"nothing gives '{name}' a value; use it alone as an input's size, or put it in scalars or derived"
        for name in spec.unknown_sizes()
    ]
    typed = [f"{tensor.name}_{part}" for tensor in spec.tensors for part in ("type", "layout")]
    used = PLACEHOLDER.findall(spec.kernel.code)
    found += [f"kernel: ${name} is not defined" for name in used if name not in (*names, *typed, *_LAUNCH_WORDS)]
    free = {*spec.dims, *spec.scalars}
    found += [
        f"cases.{label} must give exactly {', '.join(sorted(free))}"
        for label, values in (spec.cases or {}).items()
        if values.keys() != free
    ]
    inputs = {tensor.name: tensor for tensor in spec.inputs}
    for tensor in spec.tensors:
        if tensor.layout != "RowMajor" and len(tensor.sizes) < 2:
            found.append(f"{tensor.name}: a {tensor.layout} tensor needs two dimensions")
        if tensor.on_host and "int" not in (tensor.dtype or "") and tensor.dtype != "float32":
            found.append(f"{tensor.name}: host code can read whole numbers and float32, but not {tensor.dtype}")
    if all(tensor.on_host for tensor in spec.inputs):
        found.append("at least one input must be on the device")
    for output in spec.outputs:
        first = inputs.get(output.starts_as or "")
        if output.starts_as and (not first or (first.dtype, first.shape) != (output.dtype, output.shape)):
            found.append(f"outputs.{output.name}.starts_as must name an input of the same dtype and shape")
        if output.layout in FRACTAL_LAYOUTS:
            found.append(f"outputs.{output.name}: describe a {output.layout} output by its stored shape, as RowMajor")
    for place, code in [("reference", spec.reference), *((f"inputs.{t.name}.make", t.make) for t in spec.inputs)]:
        try:
            ast.parse(code or "")
        except (SyntaxError, ValueError) as error:
            found.append(f"{place} is not Python: {error}")
    return found
