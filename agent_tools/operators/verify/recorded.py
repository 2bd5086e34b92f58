"""A pytest plugin that hands a generated test the records that were made already, so that only one is made again."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

import pytest

from agent_tools.cpu_model.scripts import SEEDED
from agent_tools.operators.recording import Recording


class ReadyRecords:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.runs = {run.label: run for run in recording.records.runs}
        os.environ["CATLASS_RECORDER"] = str(recording.records.program)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        names = vars(getattr(item, "module", item))
        if "run_example" in names and "own_run_example" not in names:
            names["own_run_example"] = names["run_example"]
            names["run_example"] = self._ready_or(names["run_example"], names["CASES"])
            # It also stands in for modules that a script imports and never uses.
            names["RUN_SCRIPT"] = SEEDED

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        """With few cores, a small problem gives each of them several tiles."""
        label = item.callspec.params.get("case") if hasattr(item, "callspec") else None
        run = self.runs.get(label if isinstance(label, str) else next(iter(self.runs)))
        os.environ["CPU_MODEL_CUBE_CORES"] = str((run and run.cores) or "")

    def _ready_or(self, run_example: Callable[[str], Path], cases: dict[str, object]) -> Callable[[str], Path]:
        def ready_or_run(label: str) -> Path:
            is_ready = label != next(iter(self.runs)) and cases[label] == self.recording.cases.get(label)
            return self.recording.records.file(self.runs[label], "") if is_ready else run_example(label)

        return ready_or_run
