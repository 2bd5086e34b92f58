"""`--commit`."""

import subprocess
import sys

import pytest

from tests.checkout import Checkout
from tests.translation.flow import answer, asked, cloned, page, states, sync

ZH, EN = "docs/zh/guide.md", "docs/en/guide.md"
READY = "Translation-Ready: true"


def zh(cores=4, sentence="先编译。"):
    return page(f"# 最多 {cores} 核", sentence, "## 其他", "欢迎贡献。")


def en(cores=4, sentence="Build first.", last="Patches welcome."):
    return page(f"# Up to {cores} cores", sentence, "## More", last)


@pytest.fixture
def repo(checkout):
    checkout.commit({ZH: zh(), EN: en(), "notes.txt": "old"})
    return checkout


def message(repo):
    return repo.git("log", "-1", "--format=%B")


def test_a_finished_sync_is_committed_on_its_branch_with_the_trailer_and_nothing_else(repo):
    repo.commit({ZH: zh(8)})
    repo.write({"notes.txt": "staged", "new.txt": "untracked"})
    repo.git("add", "notes.txt")
    commit = sync(repo, "--commit")["commit"]
    assert commit["branch"] == repo.git("branch", "--show-current") == "agent-translation/docs-guide"
    assert message(repo) == f"{commit['title']}\n\n{commit['body']}"
    assert commit["title"].startswith("[AI Skill Translation]")
    assert "catlass-docs-translation" in commit["body"] and EN in commit["body"] and commit["body"].endswith(READY)
    assert repo.git("show", "--name-only", "--format=") == EN
    assert repo.git("status", "--short").splitlines() == ["M  notes.txt", "?? new.txt"]


def test_the_trailer_waits_for_the_last_answer(repo):
    repo.commit({ZH: zh(8, "先测试。")})
    sync(repo, "--commit")
    assert READY not in message(repo)
    answer(repo, {"先测试。": "Test first."}, apply_options=["--commit"])
    assert message(repo).endswith(READY)
    assert repo.git("status", "--short") == ""


def test_what_earlier_runs_wrote_is_committed_too(repo):
    repo.commit({ZH: zh(8, "先测试。")})
    answer(repo, {"先测试。": "Test first."})
    sync(repo, "--commit")
    assert repo.git("show", f"HEAD:{EN}") == en(8, "Test first.").strip()
    assert message(repo).endswith(READY)


def test_the_users_own_edit_of_the_same_file_stays_uncommitted(repo):
    repo.commit({ZH: zh(8)})
    repo.write({EN: en(last="A draft of mine.")})
    sync(repo, "--commit")
    assert repo.git("show", f"HEAD:{EN}") == en(8).strip()
    assert repo.read(EN) == en(8, last="A draft of mine.")


def test_a_translation_committed_before_its_source_is_not_asked_again(repo):
    repo.write({ZH: zh(sentence="先测试。")})
    answer(repo, {"先测试。": "Test first."}, apply_options=["--commit"])
    assert READY not in message(repo)
    repo.commit()
    assert states(repo) == {EN: "in-sync"}


def test_no_trailer_wipes_out_a_debt_from_before_the_base(repo):
    repo.commit({ZH: zh(sentence="先测试。")})
    repo.commit({ZH: zh(8, "先测试。")})
    sync(repo, "--commit", "--base", "HEAD~1")
    assert READY not in message(repo)
    assert asked(repo) == ["先测试。"]


def test_an_acknowledgement_alone_is_committed(repo):
    repo.commit({ZH: zh(sentence="请先编译。")})
    answer(repo, {"请先编译。": "Build first."}, apply_options=["--commit"])
    assert states(repo) == {EN: "in-sync"}


def test_with_nothing_to_do_no_branch_is_made(repo):
    assert sync(repo, "--commit")["commit"] is None
    assert repo.git("branch", "--show-current") == "master"


def test_an_edit_that_is_taken_back_makes_no_commit(repo):
    repo.write({ZH: zh(8)})
    sync(repo)
    repo.write({ZH: zh()})
    assert (sync(repo, "--commit")["commit"], repo.git("status", "--short")) == (None, "")


def test_a_hook_that_refuses_leaves_the_branch_as_it_was_and_the_edit_in_place(repo):
    repo.commit({ZH: zh(8)})
    repo.write({".git/hooks/pre-commit": "#!/bin/sh\necho not today >&2\nexit 1\n"})
    (repo.root / ".git/hooks/pre-commit").chmod(0o755)
    run = repo.run("docs", "sync", "--commit")
    assert (run.status, "not today" in run.err) == (2, True)
    assert (repo.git("branch"), repo.read(EN)) == ("* master", en(8))


def hook(repo, name, script):
    repo.write({f".git/hooks/{name}": f"#!/bin/sh\n{script}\n"})
    (repo.root / ".git/hooks" / name).chmod(0o755)


def committed_files(repo):
    return repo.git("diff", "--name-only", "master", "HEAD").split()


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("merge --no-commit --no-ff other", "a merge"),
        ("merge --squash other", "a squash"),
        ("cherry-pick other~1", "a cherry-pick"),
        ("rebase other --exec false", "a rebase"),
        ("revert --no-commit HEAD~1", "a revert"),
    ],
)
def test_no_commit_and_no_edit_is_made_in_the_middle_of_gits_own_work(repo, command, named):
    repo.git("switch", "-qc", "other")
    repo.commit({"notes.txt": "same"})
    repo.commit({"new.c": "new"})
    repo.git("switch", "-q", "master")
    repo.commit({"notes.txt": "same"}, "The same change")
    repo.commit({ZH: zh(8)})
    subprocess.run(["git", *command.split()], cwd=repo.root, capture_output=True)
    before = repo.git("status"), repo.git("rev-parse", "HEAD")
    run = repo.run("docs", "sync", "--commit")
    assert (run.status, named in run.err) == (2, True)
    assert (repo.git("status"), repo.git("rev-parse", "HEAD")) == before
    assert sync(repo)["edited"] == [EN]


def test_two_runs_at_once_make_one_commit_and_leave_master_alone(repo):
    master = repo.commit({ZH: zh(8)})
    hook(repo, "post-checkout", "sleep 1")
    command = [sys.executable, "-m", "agent_tools", "docs", "sync", "--commit"]
    runs = [subprocess.Popen(command, cwd=repo.root, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert (repo.git("rev-parse", "master"), repo.git("rev-list", "--all", "--count", "^master")) == (master, "1")


def test_a_hook_of_our_commit_may_run_a_sync_itself(repo):
    repo.commit({ZH: zh(8)})
    hook(repo, "pre-commit", f"'{sys.executable}' -m agent_tools docs sync")
    assert sync(repo, "--commit")["commit"]


def test_the_users_drafts_stay_out(repo):
    repo.commit({ZH: zh(8), "docs/zh/plan.md": page("# 计划")})
    repo.write({ZH: zh(8) + "\n明年发布。\n", EN: en() + "\nIt ships next year.\n", "docs/en/plan.md": page("# Plan")})
    repo.write({"docs/zh/new.md": page("# 新芯片"), "docs/en/new.md": page("# New chip")})
    sync(repo, "--commit")
    assert (committed_files(repo), repo.git("show", f"HEAD:{EN}")) == ([EN], en(8).strip())


@pytest.mark.parametrize("in_working_tree", [False, True])
def test_a_staged_edit_of_the_page_is_neither_committed_nor_lost(repo, in_working_tree):
    repo.commit({ZH: zh(8)})
    repo.write({EN: en(last="A draft of mine.")})
    repo.git("add", EN)
    if not in_working_tree:
        repo.write({EN: en()})
    run = repo.run("docs", "sync", "--commit")
    assert (run.status, "staged" in run.err, "A draft" in repo.git("show", f":{EN}")) == (2, True, True)


def test_an_earlier_answer_is_committed_though_the_user_has_edited_the_page_since(repo):
    repo.commit({ZH: zh(8, "先测试。")})
    answer(repo, {"先测试。": "Test first."})
    repo.write({EN: en(8, "Test first.", "A draft of mine.")})
    sync(repo, "--commit")
    assert repo.git("show", f"HEAD:{EN}") == en(8, "Test first.").strip()


def test_a_translation_by_hand_of_a_committed_change_is_committed(repo):
    repo.commit({ZH: zh(8, "先测试。")})
    repo.write({EN: en(4, "Test first.")})
    sync(repo, "--commit")
    assert (repo.git("status", "--short"), message(repo).endswith(READY)) == ("", True)


def test_the_last_apply_commits_the_answers_and_trailers_of_other_pages_too(repo):
    other_zh, other_en, new_zh, new_en = "b.md", "b_en.md", "c.md", "c_en.md"
    repo.commit({other_zh: page("先安装。"), other_en: page("Install first.")})
    repo.commit({ZH: zh(8, "先测试。"), other_zh: page("请先安装。"), new_zh: page("# 新页")})
    answer(repo, {"请先安装。": "Install first."})
    answer(repo, {"新页": "New page"}, new_zh)
    repo.git("commit", "-q", "--allow-empty", "-m", "Other work")
    answer(repo, {"先测试。": "Test first."}, apply_options=["--commit"])
    assert repo.git("status", "--short") == ""
    assert states(cloned(repo)) == dict.fromkeys([EN, other_en, new_en], "in-sync")
    assert sync(repo, "--commit")["commit"] is None


def test_a_trailer_of_an_earlier_run_is_committed_once_by_a_run_with_a_base(repo):
    repo.commit({ZH: zh(sentence="请先编译。")})
    answer(repo, {"请先编译。": "Build first."})
    sync(repo, "--base", "HEAD", ZH)
    assert sync(repo, "--base", "HEAD", "--commit")["commit"]
    assert states(cloned(repo)) == {EN: "in-sync"}
    assert sync(repo, "--base", "HEAD", "--commit")["commit"] is None


def test_an_answer_that_the_source_has_left_behind_is_not_committed(repo):
    repo.write({ZH: zh(8, "先测试。")})
    answer(repo, {"先测试。": "Test first."})
    repo.write({ZH: zh(8, "先测试和安装。")})
    repo.git("commit", "-qm", "Reword", ZH)
    sync(repo, "--commit")
    assert repo.git("show", f"HEAD:{EN}") == en(8).strip()
    assert asked(cloned(repo)) == ["先测试和安装。"]


@pytest.mark.parametrize(
    "setting",
    ["grep.patternType=fixed", "i18n.logOutputEncoding=gbk", "i18n.commitEncoding=gbk", "column.ui=always"],
)
def test_git_settings_do_not_hide_a_trailer(checkout, setting):
    checkout.commit({"zh/指南.md": page("先安装驱动程续。"), "en/指南.md": page("Install the driver first.")})
    checkout.commit({"zh/指南.md": page("先安装驱动程序。")})
    checkout.git("config", *setting.split("="))
    answer(checkout, {"先安装驱动程序。": "Install the driver first."}, apply_options=["--commit"])
    assert states(checkout) == states(cloned(checkout)) == {"en/指南.md": "in-sync"}


def test_a_linked_worktree_has_its_own_record_and_merge_state(repo, tmp_path):
    repo.commit({ZH: zh(8, "请先编译。")})
    repo.git("worktree", "add", "-q", str(tmp_path / "second"))
    second = Checkout(tmp_path / "second")
    answer(second, {"请先编译。": "Build first."})
    (repo.root / ".git/MERGE_HEAD").write_text(repo.git("rev-parse", "HEAD"))
    assert sync(second, "--commit")["commit"]["body"].endswith(READY)
    assert (second.git("status", "--short"), asked(repo)) == ("", ["请先编译。"])


@pytest.mark.parametrize("draft", ["", "\nA draft of mine.\n"])
def test_line_endings_and_a_sparse_checkout_do_not_reach_the_commit(repo, draft):
    repo.commit({ZH: zh(8), "src/a.c": "int a;\n"})
    repo.git("sparse-checkout", "set", "docs")
    repo.git("config", "core.autocrlf", "true")
    repo.write({EN: (en() + draft).replace("\n", "\r\n")})
    sync(repo, "--commit")
    assert (committed_files(repo), repo.git("cat-file", "-s", f"HEAD:{EN}")) == ([EN], str(len(en(8))))


@pytest.mark.parametrize("name_is_reused", [False, True])
def test_a_rename_of_an_earlier_run_is_committed(repo, name_is_reused):
    repo.commit({ZH: page("# 目录") if name_is_reused else None, "docs/zh/build.md": zh(8)})
    sync(repo)
    if name_is_reused:
        answer(repo, {"目录": "Contents"}, ZH)
    sync(repo, "--commit")
    assert (repo.git("status", "--short"), repo.read("docs/en/build.md")) == ("", en(8))
    assert set(states(cloned(repo)).values()) == {"in-sync"}
