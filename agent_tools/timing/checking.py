"""Whether a recorded kernel passes `run`. At a large size that would take minutes, so smaller ones stand in."""

import shlex
from dataclasses import dataclass, replace
from functools import cached_property

from agent_tools.cpu_model.runner import ExampleResult, Options, run_example
from agent_tools.cpu_model.shapes import SHAPES
from agent_tools.project.model import Example
from agent_tools.timing.capture import Capture
from agent_tools.timing.counts import work_of_cores
from agent_tools.workspace.tree import Tree

# Up to these, the model and a program's own reference loop take a few seconds.
_MOST_MULTIPLY_ADDS, _MOST_BYTES, _MOST_ELEMENTS = 1 << 29, 1 << 26, 1 << 25
_ALIGNMENT, _LANES = 32, 64


@dataclass
class Checker:
    example: Example
    options: Options
    taken: Capture

    @cached_property
    def is_small(self) -> bool:
        cores = work_of_cores(self.taken.recording) if self.taken.recording else []
        return (
            sum(core.multiply_adds for core in cores) <= _MOST_MULTIPLY_ADDS
            and sum(core.gm_bytes for core in cores) <= _MOST_BYTES
            and sum(core.vector_elements + _LANES * core.reg_instructions for core in cores) <= _MOST_ELEMENTS
        )

    def check(self, tree: Tree) -> ExampleResult:
        """`tree` may have other tiles than the one that was recorded."""
        if self.is_small:
            return run_example(tree, self.example, self.options)
        if not self.taken.arguments or not self.taken.runnable or self.taken.runnable.has_steps:
            return self._unchecked()
        result = self._at_usual_shapes(tree)
        if result.verdict == "fail" and self._fails_as_it_is(tree) and (alike := self._at_shapes_alike(tree)):
            if alike.verdict == "pass":
                alike.not_checked.append(f"other alignments than that of this shape, where it fails: {result.detail}")
            result = alike
        result.not_checked.append(f"the numbers at {shlex.join(self.taken.arguments)}, which is too large")
        return result

    def _unchecked(self) -> ExampleResult:
        detail = (
            "its size is fixed and large, so its numbers were not compared, and races were looked for only in the "
            "first work of each core; `run` checks all of it"
        )
        if race := self.taken.judgement.detail:
            detail += f"; it writes no result, but has a race: {race}"
        checked = ["the flags and events of the whole run; races in the first work of each core"]
        return ExampleResult(self.example.name, "untried", detail, self.example.arch, [], checked)

    def _at_usual_shapes(self, tree: Tree) -> ExampleResult:
        return run_example(tree, self.example, replace(self.options, arguments=None, script_arguments=None, cores=None))

    def _fails_as_it_is(self, tree: Tree) -> bool:
        """Other tiles must not break a shape at which the example's own work."""
        return not tree.overlay or self._own_verdict == "fail"

    @cached_property
    def _own_verdict(self) -> str:
        assert self.taken.runnable
        return self._at_usual_shapes(Tree(self.taken.runnable.tree.root)).verdict

    def _at_shapes_alike(self, tree: Tree) -> ExampleResult | None:
        """The usual shapes, with sizes that are as well aligned as the recorded ones. None if it takes no shapes."""
        assert self.taken.runnable
        usage, results = self.taken.runnable.usage, []
        pairs = zip(usage.axes, self.taken.arguments, strict=False)
        given = {axis: int(word) for axis, word in pairs if axis in ("m", "n", "k") and word.isdecimal()}
        for shape in (shape for shape in SHAPES if given and shape.name in ("ragged", "reuse", "many_tiles")):
            sizes = {axis: shape.sizes[axis] + (size - shape.sizes[axis]) % _ALIGNMENT for axis, size in given.items()}
            for arguments in usage.choices(replace(shape, sizes={**shape.sizes, **sizes}))[:1]:
                options = replace(self.options, arguments=arguments, script_arguments=None, cores=shape.cores)
                results.append(run_example(tree, self.example, options))
                if results[-1].verdict != "pass":
                    return results[-1]
        detail = f"on the CPU model of {self.example.arch} at {len(results)} shapes that are aligned like this one"
        checked = [line for result in results for line in result.checked]
        return replace(results[0], detail=detail, checked=checked) if results else None
