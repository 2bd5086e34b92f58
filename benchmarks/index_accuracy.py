"""Scores the index against universal-ctags, CMake's lists, grep and the cases in index_cases.yaml.

usage: python -m benchmarks.index_accuracy CATLASS ASC_DEVKIT [--held-out]
"""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from agent_tools.index import commands
from agent_tools.index.library import open_index
from agent_tools.project.layouts import CPP_SUFFIXES
from agent_tools.workspace.repo import Repo


def specializations(repo: Repo) -> None:
    options = ["--languages=C++", "--kinds-C++=sc", "--fields-C++=+{specialization}", "--output-format=json"]
    tags = subprocess.check_output(["ctags", "-R", "--fields=+n", *options, "include"], cwd=repo.root).splitlines()
    theirs = Counter(
        (tag["path"], tag["name"], tag["line"]) for tag in map(json.loads, tags) if "specialization" in tag
    )
    ours = {
        (symbol.path, found.name, found.line)
        for symbol in open_index(repo).symbols()
        for found in symbol.declaration.walk()
        if found.is_specialization
    }
    print(f"specializations: {len(ours & set(theirs))} of ctags' {len(theirs)}; missed {sorted(set(theirs) - ours)}")


def registered_archs(repo: Repo) -> dict[str, str]:
    cmake = (repo.root / "examples/CMakeLists.txt").read_text()
    lists = dict(re.findall(r"set\(EXAMPLE_(ATLASA2|ASCEND950)\s([^)]*)\)", cmake))
    return {name: {"ATLASA2": "2201", "ASCEND950": "3510"}[tag] for tag in lists for name in lists[tag].split()}


def architectures(repo: Repo) -> None:
    expected, examples = registered_archs(repo), open_index(repo).examples()
    right = sum(example.only_arch == expected.get(example.name) for example in examples)
    print(f"architectures: {right} of {len(expected)} examples agree with CMake")


def recall(repo: Repo, word: str) -> None:
    grepped = set(repo.git("grep", "-lzF", word, may_fail=True).split("\0")[:-1])
    grepped = {path for path in grepped if path.endswith((".md", *CPP_SUFFIXES))}
    found = {hit.path for hit in commands.search(repo, [word], limit=0).hits}
    print(f"{word} in {repo.root.name}: {len(grepped & found)} of grep's {len(grepped)} pages and sources")


def questions(repos: dict[str, Repo], cases: dict[str, list[dict[str, str]]]) -> None:
    right = []
    for name, listed in cases.items():
        for case in listed:
            paths = [hit.path for hit in commands.search(repos[name], [case["ask"]], limit=3).hits]
            right.append(any(re.search(case["expect"], path) for path in paths))
            if not right[-1]:
                print(f"  missed: {case['ask']}: {paths}")
    print(f"questions: {sum(right)} of {len(right)} answered in the first three hits")


def scenarios(repo: Repo, cases: list[dict[str, Any]]) -> None:
    right, archs = 0, registered_archs(repo)
    for case in cases:
        best = commands.advise(repo, [case["ask"]], dtype=case["dtype"], arch=case["arch"]).recommendations[0]
        assert best.stack and best.example
        code = re.sub(r"//.*", "", (repo.root / best.stack.path).read_text())
        parts = [best.kernel, best.block, best.policy, best.scheduler]
        uses = all(re.search(rf"::{part}\b", code) for part in parts if part)
        built = archs.get(Path(best.example).name) == {"a2": "2201", "950": "3510"}[case["arch"]]
        good = uses and built and bool(re.search(case["expect"], best.example))
        right += good
        print(f"  {'ok' if good else 'WRONG'}: {case['ask']} {case['dtype']} {case['arch']}: {best.example}")
    print(f"scenarios: {right} of {len(cases)}")


def main() -> None:
    repos = {"catlass": Repo.around(sys.argv[1]), "asc-devkit": Repo.around(sys.argv[2])}
    cases = yaml.safe_load(Path(__file__).with_name("index_cases.yaml").read_text(encoding="utf-8"))
    specializations(repos["catlass"])
    architectures(repos["catlass"])
    for repo in repos.values():
        for word in ("双缓冲", "分形", "GatherMask"):
            recall(repo, word)
    questions(repos, cases["held_out" if "--held-out" in sys.argv else "questions"])
    scenarios(repos["catlass"], cases["scenarios"])


if __name__ == "__main__":
    main()
