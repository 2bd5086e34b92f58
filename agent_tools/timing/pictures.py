"""A profile's timeline, for Perfetto and as a page."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agent_tools.timing.chips import Chip
from agent_tools.timing.playing import Played, PlayedCore
from agent_tools.timing.profiling import Profile
from agent_tools.timing.recording import PIPES, Act, Recording
from agent_tools.timing.wording import count_rows, duration, error_of, estimate_rows, size
from agent_tools.workspace.tree import Tree

# More than this makes a browser slow. Each core keeps its first spans; how busy it is stays known to the end.
MOST_SPANS = 120_000
# In the order in which data goes through a core.
_LANES = [PIPES.index(pipe) for pipe in ("scalar", "mte2", "mte1", "mac", "vec", "fixpipe", "mte3")]


def trace(recording: Recording, played: Played, chip: Chip) -> str:
    """In Chrome's trace event format: a process for each core, and a thread for each of its pipes."""
    events = []
    numbers: dict[str, int] = {}
    for core in _working(played):
        number = numbers.setdefault(core.name, len(numbers) + 1)
        events.append({"ph": "M", "name": "process_name", "pid": number, "args": {"name": core.name}})
        for thread, lane in enumerate(_LANES, number * 10):
            if core.lanes[lane].busy or core.lanes[lane].spans:
                events += ({**event, "pid": number, "tid": thread} for event in _events(recording, core, lane, chip))
    return json.dumps({"displayTimeUnit": "ns", "traceEvents": events}, separators=(",", ":"))


def _events(recording: Recording, core: PlayedCore, number: int, chip: Chip) -> Iterator[dict[str, Any]]:
    lane = core.lanes[number]
    yield {"ph": "M", "name": "thread_name", "args": {"name": PIPES[number]}}
    for start, end, form, count in lane.spans:
        what = recording.forms[form]
        first, last = (round(cycles * 1000 / chip.mhz) for cycles in (start, end))
        kind = "wait" if what.act > Act.IN_PLACE else "work"
        about = {"line": str(what.place), "instructions": count}
        yield {
            "ph": "X",
            "name": what.instruction,
            "cat": kind,
            "ts": first / 1000,
            "dur": (last - first) / 1000,
            "args": about,
        }
    for at, percent in enumerate([*lane.bins, 0] if core.until >= 0 else ()):
        when = round(at * lane.bin / chip.mhz, 3)
        yield {"ph": "C", "name": f"{PIPES[number]} busy", "ts": when, "args": {"percent": percent}}


def page(profile: Profile, recording: Recording, played: Played, chip: Chip, tree: Tree) -> str:
    from jinja2 import Environment, StrictUndefined

    assert profile.counts and profile.estimate
    timeline = {
        "mhz": chip.mhz,
        "end": played.ends[-1],
        "forms": [[form.instruction, str(form.place), form.act > Act.IN_PLACE] for form in recording.forms],
        "cores": _merged(played),
    }
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(_own("page.html"))
    return template.render(
        profile=profile,
        counted=count_rows(profile.counts),
        estimated=estimate_rows(profile.estimate),
        error=error_of(profile.estimate.accuracy),
        timeline=timeline,
        script=_own("page.js"),
        source=lambda hot: "".join(tree.text(hot.path).split("\n")[hot.line - 1 : hot.line]).strip()[:160],
        size=size,
        duration=duration,
    )


def _merged(played: Played) -> list[dict[str, Any]]:
    """Each core once, with its lanes of all launches."""
    cores: dict[str, dict[str, Any]] = {}
    for core in _working(played):
        merged = cores.setdefault(core.name, {"name": core.name, "until": None, "lanes": {}})
        if core.until >= 0 and merged["until"] is None:
            merged["until"] = core.until
        for number in _LANES:
            if (lane := core.lanes[number]).busy or lane.spans:
                shown = merged["lanes"].setdefault(number, {"pipe": PIPES[number], "bins": [], "spans": []})
                shown["bins"].append([lane.bin, lane.bins])
                shown["spans"] += lane.spans
    return [{**core, "lanes": [core["lanes"][n] for n in _LANES if n in core["lanes"]]} for core in cores.values()]


def _working(played: Played) -> list[PlayedCore]:
    cores = [core for launch in played.launches for core in launch]
    return [core for core in cores if any(lane.busy for lane in core.lanes[1:])] or cores


def _own(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
