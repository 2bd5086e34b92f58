"""What history says is owed."""

import pytest

from tests.checkout import Checkout
from tests.translation.flow import EN, ZH, answer, asked, page, pair, states, sync

OLD, NEW, NEWER = "支持矩阵乘。", "支持卷积。", "也支持注意力。"


def zh(sentence=OLD, cores=4):
    return page("# 简介", sentence, f"## 最多 {cores} 核", "欢迎贡献。")


def en(sentence="Supports matmul.", cores=4, last="Contributions welcome."):
    return page("# Overview", sentence, f"## Up to {cores} cores", last)


@pytest.fixture
def repo(checkout):
    checkout.commit(pair(zh(), en()))
    return checkout


def test_status_names_the_stale_block_and_the_commit_that_made_it_so(repo):
    culprit = repo.commit({ZH: zh(NEW)})
    repo.commit({"other.txt": "x"})
    repo.write({ZH: zh(NEW, cores=8)})
    run = repo.run("docs", "status", "--json")
    blocks = [(block["line"], block["change"], block["since"]) for block in run.json["pairs"][0]["blocks"]]
    assert (run.status, blocks) == (1, [(3, "reworded", culprit), (5, "edited", "uncommitted")])


@pytest.mark.parametrize(
    "later",
    [en(last="Patches are welcome."), en("Supports\nmatmul."), en("Supports *matmul*"), en().replace("\n", "\r\n")],
    ids=["an edit elsewhere", "a rewrap", "emphasis", "line endings"],
)
def test_a_later_edit_that_is_no_translation_hides_nothing(repo, later):
    repo.commit({ZH: zh(NEW)})
    repo.commit({EN: later})
    assert asked(repo) == [NEW]


@pytest.mark.parametrize("together", [True, False])
def test_a_translation_with_or_after_its_source_settles_it(repo, together):
    repo.write({ZH: zh(NEW)})
    if not together:
        repo.commit()
    repo.commit({EN: en("Convolution works.")})
    assert states(repo) == {EN: "in-sync"}


def test_a_translation_edited_before_its_source_settles_nothing(repo):
    repo.commit({EN: en("Matmul works.")})
    repo.commit({ZH: zh(NEW)})
    assert asked(repo) == [NEW]


def test_our_own_edit_never_settles_a_rewording_of_the_same_block(checkout):
    checkout.commit(pair(page("调用Add处理 4 行。"), page("Call Add for 4 rows.")))
    checkout.write({ZH: page("调用Mul处理 8 行。")})
    assert asked(checkout) == []
    checkout.commit({ZH: page("不要调用Mul处理 8 行。")})
    assert asked(checkout) == ["不要调用Mul处理 8 行。"]


def test_a_number_is_carried_again_and_again(repo):
    for cores in (8, 16, 32):
        repo.write({ZH: zh(cores=cores)})
        sync(repo)
        assert repo.read(EN) == en(cores=cores)
        repo.commit()


def test_a_staged_sync_does_not_hide_a_second_rewording(repo):
    repo.write(pair(zh(NEW), en("Supports convolution.")))
    repo.git("add", "-A")
    repo.write({ZH: zh(NEWER)})
    assert asked(repo) == [NEWER]


def test_a_base_leaves_out_older_debts_and_what_the_base_did_later(repo):
    repo.commit({ZH: zh(NEW)})
    repo.git("switch", "-qc", "topic")
    repo.commit({ZH: zh(NEW).replace("欢迎贡献", "感谢参与")})
    repo.git("switch", "-q", "master")
    repo.commit({ZH: zh(NEWER)})
    repo.git("switch", "-q", "topic")
    assert asked(repo, "--base", "master") == ["感谢参与。"]
    assert answer(repo, {"感谢参与。": "Thanks for joining."}, "--base", "master").status == 0
    assert asked(repo) == [NEW]


@pytest.mark.parametrize("master_edits_english", [False, True])
def test_a_merged_translation_of_an_older_wording_settles_no_newer_one(repo, master_edits_english):
    repo.commit({ZH: zh(NEW)})
    repo.git("switch", "-qc", "translation")
    repo.commit({EN: en("Supports convolution.")})
    repo.git("switch", "-q", "master")
    repo.commit(pair(zh(NEWER), en(last="Patches are welcome.") if master_edits_english else en()))
    repo.git("merge", "-q", "--no-ff", "translation", "-m", "Merge")
    assert asked(repo) == [NEWER]


def test_a_debt_follows_a_pair_that_moves(repo):
    repo.commit({ZH: zh(NEW)})
    repo.commit({ZH: None, EN: None, "docs/zh/a.md": zh(NEW), "docs/en/a.md": en()})
    assert asked(repo) == [NEW]


@pytest.mark.parametrize(
    ("files", "message"),
    [({EN: en(last="Patches are welcome.")}, "Sync"), ({}, "Checked\n\n- `README_en.md`")],
    ids=["touches", "names"],
)
def test_a_ready_commit_is_a_baseline_for_its_own_pairs_alone(repo, files, message):
    repo.commit({"sub/README.md": zh(), "sub/README_en.md": en()})
    repo.commit({ZH: zh(NEW), "sub/README.md": zh(NEW)})
    repo.commit(files, f"{message}\n\nTranslation-Ready: true\n\nSee merge request 1")
    assert states(repo) == {EN: "in-sync", "sub/README_en.md": "stale"}
    repo.commit({ZH: zh(NEWER)})
    assert states(repo)[EN] == "stale"


def test_a_ready_commit_after_the_base_hides_no_mismatch_that_the_branch_brought(repo):
    base = repo.commit({EN: en(cores=8)})
    repo.commit({EN: en("Does not support matmul.", cores=8)}, "Polish\n\nTranslation-Ready: true")
    assert asked(repo, "--base", base) == [OLD]


def test_an_unchanged_answer_gives_a_trailer_that_settles_that_block_alone(repo):
    repo.commit({ZH: zh("支持矩阵乘法。").replace("欢迎贡献", "不再接受贡献")})
    (trailer,) = answer(repo, {"支持矩阵乘法。": "Supports matmul."}).json["trailers"]
    repo.commit(message="Forget the trailer")
    assert len(repo.json("docs", "status")["pairs"][0]["blocks"]) == 2
    assert (asked(repo), sync(repo)["trailers"]) == (["不再接受贡献。"], [trailer])
    repo.commit(message=f"Keep the translation\n\n{trailer}")
    assert asked(repo) == ["不再接受贡献。"]
    repo.commit({ZH: zh(NEW)})
    assert asked(repo) == [NEW]


def test_the_trailer_format_of_the_first_release_is_still_read(repo):
    repo.commit({ZH: zh("支持矩阵乘法。")}, "Reword\n\nTranslation-Checked: 5492ca913e12 README_en.md")
    assert states(repo) == {EN: "in-sync"}


def test_a_shallow_clone_gets_the_command_that_mends_it(repo, tmp_path):
    repo.commit({ZH: zh(NEW)})
    repo.commit({"other.txt": "x"}, "Unrelated\n\nTranslation-Ready: true")
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(tmp_path / "shallow"))
    shallow = Checkout(tmp_path / "shallow")
    for words in (["status"], ["sync"], ["status", "--base", "HEAD~1"]):
        run = shallow.run("docs", *words)
        assert (run.status, "git fetch --unshallow" in run.err) == (2, True)
    shallow.git("fetch", "-q", "--unshallow")
    assert states(shallow) == {EN: "stale"}


def test_the_users_git_settings_change_nothing(repo):
    for setting in (
        "log.follow=true",
        "log.showRoot=false",
        "diff.renames=false",
        "color.ui=always",
        "core.autocrlf=true",
    ):
        repo.git("config", *setting.split("="))
    repo.commit({ZH: zh(NEW)})
    assert asked(repo) == [NEW]


@pytest.mark.parametrize("ref", ["nowhere", "--output=x", ""])
def test_a_base_that_names_no_commit_is_refused(repo, ref):
    run = repo.run("docs", "sync", f"--base={ref}")
    assert (run.status, "names no commit" in run.err, run.err.count("\n")) == (2, True, 1)
