"""Random histories of generated pages: no sync makes a wrong edit, and no wrong page is called in sync."""

import os
import random
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.checkout import Checkout
from tests.translation.bilingual import OWN_NOTE, Author, statement, statements, translate
from tests.translation.flow import EN, ZH, apply, cloned, pair, states, sync

EXAMPLES = int(os.environ.get("SYNC_EXAMPLES", "25"))


class Project:
    def __init__(self, folder, seed):
        self.random = random.Random(seed)
        self.author = Author(self.random)
        self.repo = Checkout(folder / "repo")
        self.repo.commit(pair(*self.author.first_pages()))

    def work(self, steps):
        for _ in range(steps):
            work = [self.edit] * 4 + [self.edit_both, self.translate, self.polish, self.polish, self.reorder]
            self.random.choice([*work, self.answer, self.answer_and_edit_again, self.answer_and_commit])()
            self.repo.commit()

    def edit(self):
        self.repo.write({ZH: self.author.edit_source(self.repo.read(ZH))})

    def translate(self):
        self.repo.write({EN: self.author.translate_by_hand(self.repo.read(ZH), self.repo.read(EN))})

    def edit_both(self):
        self.edit()
        self.translate()

    def polish(self):
        self.repo.write({EN: self.author.polish(self.repo.read(EN))})

    def reorder(self):
        self.repo.write({EN: self.author.reorder(self.repo.read(EN))})

    def answer(self, share=0.7):
        tasks = [task for task in self.checked_sync()["tasks"] if self.random.random() < share]
        before = self.repo.read(EN)
        assert apply(self.repo, {task["id"]: translate(task["new_source"]) for task in tasks}).json["refused"] == []
        self.assert_no_wrong_edit(before)

    def answer_and_edit_again(self):
        self.edit()
        self.answer()
        self.edit()

    def answer_and_commit(self):
        """The commit holds all that the sync wrote, and none of the user's own edit."""
        branch = self.repo.git("branch", "--show-current")
        self.answer()
        self.checked_sync()
        ours = self.repo.read(EN)
        self.repo.write({EN: ours + "\nMy draft.\n"})
        sync(self.repo, "--commit")
        assert self.repo.git("show", f"HEAD:{EN}").split() == ours.split()
        self.repo.git("checkout", "-q", "-f", "-B", branch)

    def branch(self):
        """Work on a branch and beside it, joined in one of git's ways. A conflict drops the branch's work."""
        self.repo.git("switch", "-qC", "topic")
        self.work(self.random.randint(1, 3))
        self.repo.git("switch", "-q", "master")
        self.work(self.random.randint(0, 2))
        match self.random.choice(["merge", "squash", "rebase"]):
            case "merge":
                self.try_git("merge", "--no-ff", "--no-commit", "topic")
            case "squash":
                self.try_git("merge", "--squash", "topic")
            case "rebase":
                self.try_git("cherry-pick", "--keep-redundant-commits", "master..topic")
        if self.random.random() < 0.3:
            self.assert_verdict_is_true()
        self.repo.commit()

    def revert(self):
        self.try_git("revert", "--no-edit", f"HEAD~{self.random.randint(0, 2)}")

    def delete_and_restore(self):
        page = self.random.choice([ZH, EN])
        text = self.repo.read(page)
        self.repo.commit({page: None})
        self.repo.commit({page: text})

    def try_git(self, command, *arguments):
        head = self.repo.git("rev-parse", "HEAD")
        failed = subprocess.run(["git", command, *arguments], cwd=self.repo.root, capture_output=True).returncode
        if failed or not all((self.repo.root / page).exists() for page in (ZH, EN)):
            self.repo.git("cherry-pick", "--quit")
            self.repo.git("reset", "-q", "--hard", head)

    def checked_sync(self):
        before = self.repo.read(EN)
        report = sync(self.repo)
        self.assert_no_wrong_edit(before)
        return report

    def assert_no_wrong_edit(self, before):
        source, after = statements(self.repo.read(ZH)), self.repo.read(EN)
        old, new = Counter(before.splitlines()), Counter(after.splitlines())
        assert not [line for line in old if line not in new and (statement(line) in source or line == OWN_NOTE)]
        assert not [line for line in new - old if line and statement(line) not in source]
        assert not [
            said for said in statements(after) if statements(after).count(said) > max(1, statements(before).count(said))
        ]

    def assert_verdict_is_true(self):
        if self.repo.run("docs", "status").status == 0:
            assert set(statements(self.repo.read(EN))) == set(statements(self.repo.read(ZH)))

    def assert_a_clone_finds_wrong_numbers(self):
        if states(cloned(self.repo))[EN] == "in-sync":
            numbers = {said.subject: said.number for said in statements(self.repo.read(ZH))}
            assert all(numbers.get(said.subject, said.number) == said.number for said in statements(self.repo.read(EN)))


def play(folder, seed):
    project = Project(folder, seed)
    for _ in range(project.random.randint(1, 4)):
        project.work(project.random.randint(0, 2))
        project.random.choice([project.branch] * 4 + [project.revert] * 2 + [project.delete_and_restore])()
    project.assert_verdict_is_true()
    project.assert_a_clone_finds_wrong_numbers()
    project.answer(share=1)
    project.assert_verdict_is_true()
    return states(project.repo)[EN]


@settings(max_examples=EXAMPLES)
@given(st.integers(0, 10**6))
@example(9054)
def test_no_wrong_edit_and_no_wrong_verdict(seed):
    with tempfile.TemporaryDirectory() as folder:
        play(Path(folder), seed)


def test_the_histories_can_be_brought_into_sync(tmp_path):
    """To leave everything for review would pass the other test."""
    assert [play(tmp_path / str(seed), seed) for seed in range(8)].count("in-sync") >= 6
