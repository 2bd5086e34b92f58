"""Measures the comparison of pairs, and the checks on answers, on the pages of real checkouts.

usage: python -m benchmarks.translation_accuracy {sample,plant,answers} CHECKOUT... [--count N] [--seed N]

  sample   prints mismatches drawn at random, for a reader to judge
  plant    changes facts in English pages, commits each pair once, and counts the changes that docs status finds
  answers  takes blocks out of both pages, puts the Chinese back, and offers the maintainers' English as the answer
"""

import argparse
import json
import random
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from agent_tools.markdown.blocks import Block, read_page
from agent_tools.markdown.parser import CHINESE
from agent_tools.translation.provenance.alignment import align
from agent_tools.translation.tasks.task import old_translation
from benchmarks.planting import KINDS, places, plant
from benchmarks.timing import CANN_SKILLS

Pages = dict[str, list[Block]]


class Twin(NamedTuple):
    """A block and its translation."""

    source: str
    target: str
    zh: Block
    en: Block


def docs(folder: Path, *arguments: str, stdin: str = "") -> Any:
    command = [*CANN_SKILLS, "docs", *arguments, "--json", "--repo", str(folder)]
    return json.loads(subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8").stdout)


def mismatches(folder: Path) -> list[tuple[Any, Any]]:
    return [(pair, block) for pair in docs(folder, "status")["pairs"] for block in pair["blocks"] if block["mismatch"]]


def blocks_of(location: Path) -> list[Block]:
    return read_page(location.read_bytes(), location.name).blocks


def sample(checkouts: list[Path], count: int, chance: random.Random) -> None:
    found = [(checkout, *each) for checkout in checkouts for each in mismatches(checkout)]
    for checkout, pair, block in chance.sample(found, min(count, len(found))):
        print(f"{checkout.name}/{pair['target']}:{block['target_line']}: {'; '.join(block['mismatch'])}")
        for page, line in ((pair["source"], block["line"]), (pair["target"], block["target_line"])):
            print("   ", next(each.body for each in blocks_of(checkout / page) if each.line == line))
    print(f"{len(found)} mismatches in all")


def read_pairs(checkouts: list[Path]) -> tuple[Pages, list[Twin]]:
    """The paired pages, and those of their blocks that docs status has nothing to say about."""
    pages: Pages = {}
    twins = []
    for checkout in checkouts:
        for pair in docs(checkout, "status")["pairs"]:
            if pair["state"] in ("untranslated", "orphaned"):
                continue
            source, target = (f"{checkout.name}/{pair[side]}" for side in ("source", "target"))
            zh, en = pages[source], pages[target] = [blocks_of(checkout / pair[side]) for side in ("source", "target")]
            stale = {block["line"] for block in pair["blocks"]}
            twins += [
                Twin(source, target, zh[i], en[j]) for i, j in align(zh, en, "zh").items() if zh[i].line not in stale
            ]
    return pages, twins


def write(folder: Path, pages: Pages, texts: dict[tuple[str, int], str]) -> None:
    """`texts` replaces the lines of the blocks that start at a page's line."""
    for page, blocks in pages.items():
        (folder / page).parent.mkdir(parents=True, exist_ok=True)
        text = "".join(block.lead + texts.get((page, block.line), block.raw) for block in blocks)
        (folder / page).write_bytes(text.encode())


def commit(folder: Path) -> None:
    git = ["git", "-C", str(folder), "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-q", "--no-gpg-sign", "-m", "Add the pages"]):
        subprocess.run([*git, *arguments], check=True)


def planted(checkouts: list[Path], count: int, chance: random.Random, folder: Path) -> None:
    pages, twins = read_pairs(checkouts)
    chance.shuffle(twins)
    texts: dict[tuple[str, int], str] = {}
    kinds: dict[tuple[str, int], str] = {}
    for kind in KINDS:
        free = (twin for twin in twins if (twin.target, twin.en.line) not in texts and twin.en.body in twin.en.raw)
        fitting = ((twin, found) for twin in free if (found := places(kind, twin.en.kind, twin.en.body)))
        for _, (twin, found) in zip(range(count // len(KINDS)), fitting, strict=False):
            place = twin.target, twin.en.line
            kinds[place] = kind
            texts[place] = twin.en.raw.replace(twin.en.body, plant(kind, chance.choice(found), chance))
    targets = {target for target, _ in texts}
    needed = targets | {twin.source for twin in twins if twin.target in targets}
    write(folder, {page: pages[page] for page in needed}, texts)
    commit(folder)
    noticed = {(pair["target"], block["target_line"]) for pair, block in mismatches(folder)} & kinds.keys()
    for place in kinds.keys() - noticed:
        print(f"missed, {kinds[place]}: {place[0]}:{place[1]}: {texts[place].strip()[:200]}")
    found_of = Counter(kinds[place] for place in noticed)
    print(", ".join(f"{kind} {found_of[kind]}/{number}" for kind, number in Counter(kinds.values()).items()))
    print(f"{len(noticed)} of {len(kinds)} found")


def answered(checkouts: list[Path], count: int, chance: random.Random, folder: Path) -> None:
    pages, twins = read_pairs(checkouts)
    worded = [twin for twin in twins if CHINESE.search(twin.zh.body) and twin.zh.kind != "head"]
    # Some blocks need no task, because the page has their words in another place.
    chosen = chance.sample(list({twin.zh.body: twin for twin in worded}.values()), count * 6 // 5)
    pages = {page: pages[page] for twin in chosen for page in twin[:2]}
    without_english = {(twin.target, twin.en.line): "" for twin in chosen}
    write(folder, pages, without_english | {(twin.source, twin.zh.line): "" for twin in chosen})
    commit(folder)
    write(folder, pages, without_english)
    english = {(twin.source, twin.zh.line): twin.en for twin in chosen}
    tasks = [task for task in docs(folder, "sync")["tasks"] if (task["source"], task["line"]) in english]
    offered = {}
    for task in chance.sample(tasks, min(count, len(tasks))):
        block = english[task["source"], task["line"]]
        offered[task["id"]] = task, block.body.strip() if task["kind"] == "line of code" else old_translation(block)
    answers = [{"id": task, "text": text} for task, (_, text) in offered.items()]
    report = docs(folder, "apply", "-", "--dry-run", stdin=json.dumps({"translations": answers}))
    # An answer that is held back for a task beside it has passed the checks.
    refused = [each for each in report["refused"] if each["id"] in offered and "it is good" not in each["reason"]]
    for refusal in refused:
        task, text = offered[refusal["id"]]
        print(f"{task['source']}:{task['line']}: {refusal['reason']}\n    {task['new_source']}\n    {text}")
    print(f"{len(refused)} of {len(offered)} refused")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=("sample", "plant", "answers"))
    parser.add_argument("checkouts", nargs="+", type=lambda typed: Path(typed).resolve())
    parser.add_argument("--count", type=int)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as folder:
        if options.measure == "sample":
            sample(options.checkouts, options.count or 100, chance)
        elif options.measure == "plant":
            planted(options.checkouts, options.count or 300, chance, Path(folder))
        else:
            answered(options.checkouts, options.count or 1000, chance, Path(folder))


if __name__ == "__main__":
    main()
