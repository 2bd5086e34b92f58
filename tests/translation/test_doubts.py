"""Edits that look like a translation and are none, and changes that are left to a person."""

import pytest

from tests.translation.flow import EN, ZH, answer, asked, page, pair, states, sync

OLD = pair(
    page("# 简介", "支持矩阵乘。", "## 其他", "共 4 个。"),
    page("# Overview", "Supports matmul.", "## More", "Up to 4."),
)
NEW_ZH = OLD[ZH].replace("支持矩阵乘", "支持卷积运算")


def owed_reviews(report):
    return [place["reason"] for place in report["review"] if place["owed"]]


@pytest.mark.parametrize(
    "text", ["Supports matmul. <!-- lint-off -->", "支持卷积运算。", ""], ids=["a comment", "the Chinese", "a deletion"]
)
def test_an_edit_that_translates_nothing_pays_no_debt(checkout, text):
    checkout.commit(OLD)
    checkout.commit({ZH: NEW_ZH})
    checkout.commit({EN: OLD[EN].replace("Supports matmul.", text)})
    assert checkout.run("docs", "status").status == 1


def test_an_edit_of_another_cell_or_of_the_code_beside_a_comment_pays_no_debt(checkout):
    form = page("| a | b |\n|-|-|\n| {} | {} |", "```c\n{}(); // {}\n```")
    checkout.commit(pair(form.format("加法", "较快", "f", "编译"), form.format("Add", "Fsat", "f", "build")))
    checkout.commit({ZH: form.format("减法", "较快", "f", "运行")})
    checkout.commit({EN: form.format("Add", "Fast", "other", "build")})
    assert asked(checkout) == ["| 减法 | 较快 |", "// 运行"]


def test_an_unrelated_note_is_not_taken_for_a_new_paragraphs_translation(checkout):
    checkout.commit(pair(page("# 标题", "## 编译"), page("# Title", "## Build")))
    checkout.commit({ZH: page("# 标题", "调用 `Init` 前按 32 对齐。", "## 编译")})
    checkout.commit({EN: page("# Title", "This page is a translation.", "## Build")})
    assert asked(checkout) == ["调用 `Init` 前按 32 对齐。"]


def test_a_copy_of_the_chinese_page_is_no_translation(checkout):
    checkout.commit(pair(OLD[ZH], OLD[ZH]))
    assert len(asked(checkout)) == 4


def test_reverting_a_sync_brings_its_debt_back(checkout):
    checkout.commit(OLD)
    checkout.commit({ZH: NEW_ZH})
    answer(checkout, {"支持卷积运算。": "Supports convolution."}, apply_options=["--commit"])
    checkout.git("revert", "--no-edit", "HEAD")
    assert asked(checkout) == ["支持卷积运算。"]


def test_a_squashed_sync_vouches_only_for_the_source_that_it_translated(checkout):
    checkout.commit(OLD)
    checkout.commit({ZH: NEW_ZH})
    commit = answer(checkout, {"支持卷积运算。": "Supports convolution."}, apply_options=["--commit"]).json["commit"]
    checkout.git("switch", "-q", "master")
    checkout.commit({ZH: NEW_ZH.replace("其他", "附录")})
    checkout.git("cherry-pick", commit["commit"])
    assert asked(checkout) == ["附录"]


@pytest.mark.parametrize(
    "rounds",
    [
        [page("```sh\nmake\n```"), page("```sh\nmake\nmake test\n```"), page("```sh\nmake\nctest -V\n```")],
        [page(f"<https://example.com/{number}>") for number in (1, 2, 3)],
        [page("`4`"), page("`5`"), page("`4`")],
    ],
    ids=["a new line of code", "a link", "a change taken back"],
)
def test_a_second_uncommitted_edit_of_what_was_just_carried_over_is_carried_too(checkout, rounds):
    checkout.commit(pair(rounds[0], rounds[0]))
    for source in rounds[1:]:
        checkout.write({ZH: source})
        sync(checkout)
    assert (checkout.read(EN), states(checkout)) == (rounds[-1], {EN: "in-sync"})


@pytest.mark.parametrize(
    ("zh", "en", "edited"),
    [
        (["先用 `make` 编译。", "注意权限。"], ["Build with `make`. Mind the permissions."], ["注意权限。"]),
        (
            ["先用 `make` 编译。注意权限。"],
            ["Build with `make`.", "Mind the permissions."],
            ["先用 `make` 编译。注意路径。"],
        ),
    ],
    ids=["joined", "split"],
)
def test_paragraphs_that_the_translation_divides_differently_are_left_to_a_person(checkout, zh, en, edited):
    checkout.commit(pair(page("## 甲", *zh, "## 乙"), page("## First", *en, "## Second")))
    checkout.write({ZH: page("## 甲", *edited, "## 乙")})
    report = sync(checkout)
    assert (report["edited"], report["tasks"], "divide" in owed_reviews(report)[0]) == ([], [], True)


def test_a_section_written_in_english_first_is_not_written_twice(checkout):
    checkout.commit(pair(page("# 标题"), page("# Title")))
    checkout.commit({EN: page("# Title", "## Debug", "```sh\ngdb\n```")})
    checkout.commit({ZH: page("# 标题", "## 调试", "```sh\ngdb\n```")})
    (trailer,) = answer(checkout, {"调试": "Debug"}).json["trailers"]
    checkout.commit(message=f"Keep\n\n{trailer}")
    assert (checkout.read(EN), states(checkout)) == (page("# Title", "## Debug", "```sh\ngdb\n```"), {EN: "in-sync"})


def test_a_page_in_conflict_is_left_alone(checkout):
    checkout.commit(pair(page("```\na\n```"), page("```\na\n```")))
    checkout.write({ZH: page("```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n```")})
    report = sync(checkout)
    assert (report["edited"], "conflict" in owed_reviews(report)[0]) == ([], True)


def test_answering_a_heading_mends_the_link_that_was_changed_with_it(checkout):
    checkout.commit(
        pair(page("## 编译"), page("## Build"))
        | {"b.md": page("[甲](README.md#编译)"), "b_en.md": page("[A](README_en.md#build)")}
    )
    checkout.write({ZH: page("## 安装"), "b.md": page("[甲](README.md#安装)")})
    answer(checkout, {"安装": "Install"})
    assert checkout.read("b_en.md") == page("[A](README_en.md#install)")


def test_the_html_report_never_replaces_a_page(checkout):
    checkout.commit(OLD)
    assert (checkout.run("docs", "status", "--html", ZH).status, checkout.read(ZH)) == (2, OLD[ZH])


def test_new_front_matter_is_written_whole(checkout):
    checkout.commit(OLD)
    checkout.write({ZH: "---\ntitle: 指南\n---\n\n" + OLD[ZH]})
    answer(checkout, {"指南": "Guide"})
    assert checkout.read(EN) == "---\ntitle: Guide\n---\n\n" + OLD[EN]
