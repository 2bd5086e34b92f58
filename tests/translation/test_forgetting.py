"""Ways of working that could make an outdated block look up to date.

The rewordings change no number, name or negation, so that only history can tell.
"""

import pytest

from tests.translation.flow import EN, ZH, answer, apply, asked, cloned, page, pair, states, sync

OLD, NEW, NEWER = "支持矩阵乘法。", "支持矩阵乘法和卷积。", "支持矩阵乘法和池化。"
OLD_EN, NEW_EN = "It supports matrix multiplication.", "It supports matrix multiplication and convolution."


def zh(*middle, last="欢迎贡献。"):
    return page("# 简介", *middle, "## 安装", "请先安装驱动。", "## 其他", last)


def en(*middle, last="Contributions welcome."):
    return page("# Overview", *middle, "## Installation", "Install the driver first.", "## More", last)


@pytest.fixture
def repo(checkout):
    checkout.commit(pair(zh(OLD), en(OLD_EN)))
    return checkout


@pytest.fixture
def stale_branch(repo):
    """On `topic` a sentence is translated and then reworded again. Meanwhile `master` edits the English elsewhere."""
    repo.git("switch", "-qc", "topic")
    repo.commit(pair(zh(NEW), en(NEW_EN)))
    repo.commit({ZH: zh(NEWER)})
    repo.git("switch", "-q", "master")
    repo.commit({EN: en(OLD_EN, last="Patches welcome.")})
    return repo


@pytest.mark.parametrize("commit_both", [False, True])
def test_a_second_rewording_before_a_commit(repo, commit_both):
    repo.write({ZH: zh(NEW)})
    answer(repo, {NEW: NEW_EN})
    repo.write({ZH: zh(NEWER)})
    if commit_both:
        repo.commit()
    (task,) = sync(repo)["tasks"]
    assert (task["old_source"], task["old_target"], task["new_source"]) == (NEW, NEW_EN, NEWER)


def test_a_block_that_is_added_translated_and_taken_back_before_a_commit(repo):
    repo.write({ZH: zh(OLD, "速度很快。", "```sh\nmake\n```")})
    answer(repo, {"速度很快。": "It is fast."})
    repo.write({ZH: zh(OLD)})
    assert (repo.run("docs", "sync").status, repo.read(EN)) == (0, en(OLD_EN))


def test_a_text_that_a_sync_once_wrote_is_the_translators_own_when_they_write_it(repo):
    code = "```sh\nmake\n```"
    for blocks in ([OLD, code], [OLD]):
        repo.write({ZH: zh(*blocks)})
        sync(repo)
        repo.commit()
    repo.commit({EN: en(OLD_EN, code, last="Patches welcome.")})
    assert sync(repo)["edited"] == []


def test_a_pull_requests_merge_commit(stale_branch):
    stale_branch.git("switch", "-q", "--detach")
    stale_branch.git("merge", "-q", "--no-ff", "topic", "-m", "Merge")
    stale_branch.git("branch", "-qD", "topic")
    assert asked(stale_branch, "--base", "master") == asked(stale_branch) == [NEWER]


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("option", ["--squash", "--no-commit"])
def test_a_merge_or_a_squash(stale_branch, option, committed):
    stale_branch.git("merge", "-q", option, "topic")
    if committed:
        stale_branch.commit()
        stale_branch.git("branch", "-qD", "topic")
    assert asked(stale_branch) == [NEWER]


def test_a_squash_of_a_branch_that_translated_a_block_and_deleted_its_source(repo):
    repo.git("switch", "-qc", "topic")
    repo.commit(pair(zh(OLD, "速度很快。"), en(OLD_EN, "The speed is high.")))
    repo.commit({ZH: zh(OLD)})
    repo.git("switch", "-q", "master")
    repo.git("merge", "-q", "--squash", "topic")
    repo.commit()
    sync(repo)
    assert repo.read(EN) == en(OLD_EN)


def test_a_translation_that_is_rebased_onto_a_newer_source(repo):
    repo.commit({ZH: zh(NEW)})
    repo.git("switch", "-qc", "topic")
    repo.commit({EN: en(NEW_EN)})
    repo.git("switch", "-q", "master")
    repo.commit({ZH: zh(NEWER)})
    repo.git("rebase", "-q", "master", "topic")
    assert asked(repo) == asked(repo, "--base", "master~1") == [NEWER]


def test_a_first_translation_that_is_picked_onto_a_newer_source(checkout):
    checkout.commit({ZH: zh(NEW)})
    checkout.git("switch", "-qc", "topic")
    checkout.commit({EN: en(NEW_EN)})
    checkout.git("switch", "-q", "master")
    checkout.commit({ZH: zh(NEWER)})
    checkout.git("cherry-pick", "topic")
    assert asked(checkout) == [NEWER]


def test_a_commit_that_gets_its_source_by_an_amendment_is_in_sync(repo):
    repo.commit({EN: en(NEW_EN)})
    repo.write({ZH: zh(NEW)})
    repo.git("commit", "-qa", "--amend", "--no-edit")
    assert states(repo) == {EN: "in-sync"}


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("gone", [{EN: None}, {ZH: None}, {ZH: None, EN: None}, {EN: ""}], ids=str)
def test_a_page_that_is_deleted_and_restored(repo, gone, committed):
    repo.commit({ZH: zh(NEW)})
    repo.commit(gone)
    repo.write(pair(zh(NEW), en(OLD_EN)))
    if committed:
        repo.commit()
    assert asked(repo) == [NEW]


def test_a_polish_of_a_block_whose_source_was_deleted(repo):
    repo.commit({ZH: zh()})
    repo.commit({EN: en("It also supports matrix multiplication.")})
    assert repo.run("docs", "status").status == 1


def test_an_unrelated_note_in_the_place_of_a_new_paragraph(repo):
    repo.commit({ZH: zh(OLD, "运行前请设置环境变量。")})
    repo.commit({EN: en(OLD_EN, "Thanks to all who helped.")})
    assert asked(repo) == ["运行前请设置环境变量。"]


def test_a_revert_of_the_commit_that_followed_a_deletion(repo):
    repo.commit({ZH: zh()})
    repo.commit({EN: en()})
    repo.git("revert", "--no-edit", "HEAD")
    assert (sync(repo)["edited"], repo.read(EN)) == ([EN], en())


def test_a_revert_of_the_commit_that_translated_a_new_block(repo):
    repo.commit({ZH: zh(OLD, "速度很快。")})
    repo.commit({EN: en(OLD_EN, "It is fast.")})
    repo.commit({EN: en(OLD_EN, "It is fast.", last="Patches welcome.")})
    repo.git("revert", "--no-edit", "HEAD~1")
    assert asked(repo) == ["速度很快。"]


def test_a_page_that_is_deleted_and_written_anew_starts_afresh(repo):
    repo.commit({ZH: None, EN: None})
    repo.commit(pair(page("# 调试", "打开日志。"), page("# Debugging", "Turn on the log.")))
    assert states(repo) == {EN: "in-sync"}


@pytest.mark.parametrize(
    ("english", "tasks"),
    [
        ("Install the driver first, then reboot the machine.", 1),
        ("First set up the driver; after that, reboot your computer.", 1),
        ("Upgrade the firmware first, then restart the machine.", 0),
    ],
)
@pytest.mark.parametrize("together", [False, True])
def test_a_polish_of_the_old_english(checkout, english, tasks, together):
    checkout.commit(pair(zh("请先安装驱动，然后重启机器。"), en("Install the driver first, then restart the machine.")))
    checkout.write({ZH: zh("请先升级固件，然后重启机器。")})
    if not together:
        checkout.commit()
    checkout.commit({EN: en(english)})
    assert len(asked(checkout)) == tasks


@pytest.mark.parametrize("answered", [1, 6])
@pytest.mark.parametrize("by_us", [False, True])
def test_a_half_translated_new_page(checkout, answered, by_us):
    checkout.commit({ZH: zh(OLD, "速度很快。")})
    texts = [line.strip("# ") for line in zh(OLD, "速度很快。").splitlines() if line]
    english = [line.strip("# ") for line in en(OLD_EN, "It is fast.").splitlines() if line]
    answer(checkout, dict(zip(texts[:answered], english, strict=False)), ZH, apply_options=["--commit"] * by_us)
    checkout.commit()
    assert asked(checkout) == texts[answered:]
    if by_us or answered == 1:
        assert asked(cloned(checkout)) == texts[answered:]


def test_an_answer_lands_though_its_neighbour_looks_the_same_and_has_none(repo):
    repo.commit({ZH: zh(OLD, "尺寸很小。", "体积很小。")})
    assert answer(repo, {"体积很小。": "It is small."}).json["refused"] == []
    assert (repo.read(EN), asked(repo)) == (en(OLD_EN, "It is small."), ["尺寸很小。"])
    sync(repo, "--commit")
    assert asked(cloned(repo)) == ["尺寸很小。"]


def test_an_answer_inside_an_unfinished_code_block_is_kept_until_the_block_can_be_written(repo):
    code = "```sh\n# {}\nmake\n# {}\nctest\n```"
    repo.commit({ZH: zh(OLD, code.format("编译", "测试"))})
    first = answer(repo, {"# 编译": "# Build"}).json
    (task,) = first["tasks"]
    assert (first["refused"], asked(repo)) == ([], ["# 测试"])
    assert apply(repo, {task["id"]: "# Test"}).status == 0
    assert repo.read(EN) == en(OLD_EN, code.format("Build", "Test"))


@pytest.mark.parametrize("commits", [0, 1, 2])
def test_a_source_that_is_renamed_while_a_new_page_takes_its_name(repo, commits):
    repo.write({ZH: None, "guide.md": zh(NEW)})
    if commits == 2:
        repo.commit()
    repo.write({ZH: page("# 目录", "参见各章。")})
    if commits:
        repo.commit()
    assert states(repo) == {"guide_en.md": "stale", EN: "untranslated"}
    assert asked(repo) == asked(repo) == [NEW]
    repo.commit()
    assert (repo.read("guide_en.md"), asked(repo)) == (en(OLD_EN), [NEW])


@pytest.mark.parametrize("committed", [False, True])
def test_a_pair_that_is_renamed_while_a_new_pair_takes_its_name(repo, committed):
    repo.commit({ZH: zh(NEW)})
    repo.write({"guide.md": zh(NEW), "guide_en.md": en(OLD_EN)} | pair(page("# 目录"), page("# Contents")))
    if committed:
        repo.commit()
    assert states(repo) == {"guide_en.md": "stale", EN: "in-sync"}


def test_a_source_that_is_renamed_and_rewritten_at_once(checkout):
    checkout.commit(pair(page(OLD), page(OLD_EN)))
    checkout.commit({ZH: None, EN: None, "a.md": page("提供卷积运算。"), "a_en.md": page(OLD_EN)})
    assert asked(checkout) == ["提供卷积运算。"]


def test_a_squashed_sync_vouches_only_for_its_own_pages_and_sources(repo):
    repo.commit({"b.md": page(OLD), "b_en.md": page(OLD_EN)})
    repo.commit({ZH: zh(NEW)})
    branch = answer(repo, {NEW: NEW_EN}, apply_options=["--commit"]).json["commit"]["branch"]
    repo.commit({"b.md": page("支持向量加法。")})
    repo.git("switch", "-q", "master")
    repo.commit({ZH: zh(NEWER)})
    repo.git("merge", "-q", "--squash", branch)
    repo.git("commit", "-q", "--no-edit")
    assert sorted(asked(cloned(repo))) == sorted(["支持向量加法。", NEWER])


def test_the_translation_of_a_section_that_becomes_a_page_is_kept_for_it(repo):
    repo.commit({ZH: page("# 简介", OLD, "## 其他", "欢迎贡献。"), "setup.md": page("# 安装", "请先安装驱动。")})
    sync(repo)
    assert "driver" not in repo.read(EN)
    assert asked(repo, "setup.md") == []
    assert repo.read("setup_en.md") == page("# Installation", "Install the driver first.")


def test_a_translation_that_another_branch_removed_is_not_used(repo):
    repo.git("switch", "-qc", "topic")
    repo.commit({ZH: page("# 简介", OLD, "## 其他", "欢迎贡献。")})
    sync(repo)
    assert "driver" not in repo.read(EN)
    repo.commit()
    repo.git("switch", "-q", "master")
    repo.commit({"setup.md": page("请先安装驱动。")})
    assert asked(repo, "setup.md") == ["请先安装驱动。"]


def test_a_damaged_record_is_named(repo):
    repo.write({ZH: zh(NEW)})
    answer(repo, {NEW: NEW_EN})
    (record,) = (repo.root / ".git/cann-skills/translations").iterdir()
    record.write_text("{")
    run = repo.run("docs", "status")
    assert (run.status, record.name in run.err) == (2, True)
