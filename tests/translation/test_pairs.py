"""Which pages are pairs, the settings, and the HTML page."""

import json

import pytest

from tests.translation.flow import EN, ZH, answer, asked, page, pair, states, sync


def test_both_conventions_and_their_mix_pair_with_no_settings(checkout):
    chinese = ["a.md", "docs/zh/b.md", "x/docs/zh/c.md", "alone.md"]
    english = ["a_en.md", "docs/en/b.md", "x/docs/en/c_en.md", "docs/en/gone.md", "LICENSE.md"]
    checkout.commit(dict.fromkeys(chinese, page("# 标题")) | dict.fromkeys(english, page("# Title")))
    assert states(checkout) == {
        "a_en.md": "in-sync",
        "docs/en/b.md": "in-sync",
        "x/docs/en/c_en.md": "in-sync",
        "docs/en/gone.md": "orphaned",
        "alone_en.md": "untranslated",
    }
    assert checkout.run("docs", "status").status == 0


@pytest.mark.parametrize(
    ("source", "target", "new_source", "new_target"),
    [
        ("README_CN.md", "README.md", "FAQ_CN.md", "FAQ.md"),
        ("README.zh-CN.md", "README.md", "FAQ.zh-CN.md", "FAQ.md"),
        ("README-zh.md", "README-en.md", "FAQ-zh.md", "FAQ-en.md"),
        ("README.md", "README.en.md", "FAQ.md", "FAQ.en.md"),
        ("README.md", "README_EN.md", "FAQ.md", "FAQ_EN.md"),
        ("T.zh-CN.md", "T.en-US.md", "U.zh-CN.md", "U.en-US.md"),
        ("docs/zh_cn/a.md", "docs/en/a.md", "docs/zh_cn/x/b.md", "docs/en/x/b.md"),
        ("docs/zh-CN/a.md", "docs/en-US/a.md", "docs/zh-CN/b.md", "docs/en-US/b.md"),
        ("docs/source_zh_cn/a.md", "docs/source_en/a.md", "docs/source_zh_cn/b.md", "docs/source_en/b.md"),
        ("docs/zh/a.mdx", "docs/en/a.mdx", "docs/zh/b.mdx", "docs/en/b.mdx"),
        ("docs/a.md", "docs/en/a.md", "docs/x/b.md", "docs/en/x/b.md"),
        ("docs/zh/a.md", "docs/a.md", "docs/zh/b.md", "docs/b.md"),
    ],
)
def test_common_names_pair_and_a_new_page_is_named_like_them(checkout, source, target, new_source, new_target):
    checkout.commit({source: page("最多支持16个输入。"), target: page("Up to 16 inputs are supported.")})
    checkout.commit({source: page("最多支持32个输入。"), new_source: page("新页")})
    assert states(checkout) == {target: "stale", new_target: "untranslated"}
    sync(checkout)
    assert checkout.read(target) == page("Up to 32 inputs are supported.")


def test_a_remembered_status_follows_the_page_its_history_and_the_pages_that_it_links_to(checkout):
    for number in range(60):
        checkout.write({f"{number}.md": page(f"共 {number} 个。"), f"{number}_en.md": page(f"There are {number}.")})
    checkout.commit({"a.md": page("[安装](b.md)"), "a_en.md": page("[Install](b_en.md#install)")})
    checkout.commit({"a.md": page("[安装](b.md#安装)"), "b.md": page("## 安装"), "b_en.md": page("## Install")})

    def outdated():
        found = states(checkout)
        assert found == states(checkout)
        return {target for target, state in found.items() if state != "in-sync"}

    assert outdated() == set()
    checkout.write({"1.md": page("共 99 个。"), "b_en.md": page("## Installation")})
    assert outdated() == {"1_en.md", "a_en.md"}
    assert set(sync(checkout)["edited"]) == {"1_en.md", "a_en.md"}
    checkout.commit({"2.md": page("一共 2 个。")})
    assert outdated() == {"2_en.md"}
    checkout.commit(message="Still right: 2_en.md\n\nTranslation-Ready: true")
    assert outdated() == set()


def test_a_page_outside_the_chinese_folder_is_a_source_unless_one_inside_it_was(checkout):
    chinese = dict.fromkeys(["docs/a.md", "docs/b.md", "docs/zh/b.md", "docs/zh/c.md"], page("# 标题"))
    checkout.commit(chinese | {f"docs/en/{name}.md": page("# Title") for name in "abc"})
    checkout.commit({"docs/zh/b.md": None})
    found = states(checkout)
    assert [found[f"docs/en/{name}.md"] for name in "abc"] == ["in-sync", "orphaned", "in-sync"]


def test_a_chinese_page_is_never_taken_for_a_translation(checkout):
    checkout.commit({"docs/README.md": page("# 文档总览"), "docs/zh/README.md": page("# 接口列表")})
    assert set(states(checkout).values()) == {"untranslated"}


@pytest.mark.parametrize("english_first", [True, False], ids=["came first", "changes first"])
def test_history_tells_that_english_is_the_source_where_the_names_do_not(checkout, english_first):
    checkout.write({"README.md": page("Up to 16 inputs are supported.")})
    if english_first:
        checkout.commit()
    checkout.commit({"README_CN.md": page("最多支持16个输入。")})
    checkout.write({"README.md": page("Up to 32 inputs are supported.")})
    if not english_first:
        checkout.commit()
    sync(checkout, "--commit")
    assert (checkout.read("README_CN.md"), states(checkout)) == (
        page("最多支持32个输入。"),
        {"README_CN.md": "in-sync"},
    )


def test_a_readme_that_was_chinese_before_it_was_translated_is_no_source(checkout):
    checkout.commit({"README.md": page("最多支持16个输入。")})
    checkout.commit({"README_zh.md": page("最多支持16个输入。"), "README.md": page("Up to 16 inputs are suported.")})
    checkout.commit({"README.md": page("Up to 16 inputs are supported.")})
    assert states(checkout) == {"README.md": "in-sync"}


def test_agents_folders_are_no_docs_unless_named(checkout):
    checkout.commit({".claude/skills/a/SKILL.md": page("甲"), "x/.agents/b.md": page("乙"), "c.md": page("丙")})
    assert list(states(checkout)) == list(states(checkout, ".")) == ["c_en.md"]
    assert list(states(checkout, ".claude")) == [".claude/skills/a/SKILL_en.md"]
    answer(checkout, {"乙": "Second"}, "x/.agents/b.md")
    assert checkout.read("x/.agents/b_en.md") == page("Second")


def test_a_translation_outside_a_sparse_checkout_is_not_written_afresh(checkout):
    checkout.commit({"zh/a.md": page("甲"), "en/a.md": page("First")})
    checkout.git("sparse-checkout", "set", "zh")
    assert states(checkout) == {}
    assert checkout.run("docs", "sync", "zh/a.md").status == 2


@pytest.mark.parametrize(("link", "to"), [("en/a.md", "../zh/a.md"), ("en/a.md", "../other.md"), ("en", "zh")])
def test_nothing_is_written_through_a_link_to_another_page(checkout, link, to):
    pages = {"zh/a.md": page("# 简介", "共 4 个。"), "other.md": page("# Other", "There are 4.")}
    (checkout.root / link).parent.mkdir(exist_ok=True)
    (checkout.root / link).symlink_to(to)
    checkout.commit(pages)
    checkout.commit({"zh/a.md": page("# 简介", "共 5 个。")})
    report = sync(checkout, "zh/a.md")
    assert (report["tasks"], "symbolic link" in report["review"][0]["reason"]) == ([], True)
    assert checkout.git("status", "--short") == ""


def test_settings_add_odd_pairs_and_leave_out_generated_pages(checkout):
    settings = "translation:\n  pairs:\n    - {zh: 工程 结构.md, en: Layout.md}\n  exclude: ['gen/**']\n"
    checkout.commit(
        {".cann-skills.yaml": settings, "工程 结构.md": page("甲"), "Layout.md": page("First"), "gen/a.md": page("乙")}
    )
    assert states(checkout) == {"Layout.md": "in-sync"}


@pytest.mark.parametrize("twin", ["docs/zh/{}.md", "docs/{}_zh.md", "docs/{}.zh-CN.md"])
def test_a_new_english_page_in_a_reversed_folder_gets_a_twin_like_its_neighbours(checkout, twin):
    checkout.commit(
        {
            ".cann-skills.yaml": "translation: {reverse: [docs]}",
            "docs/a.md": page("# Usage"),
            twin.format("a"): page("# 用法"),
            "docs/new.md": page("# Installation"),
            twin.format("gone"): page("# 限制"),
        }
    )
    assert states(checkout) == {
        twin.format("a"): "in-sync",
        twin.format("new"): "untranslated",
        twin.format("gone"): "orphaned",
    }
    (task,) = checkout.json("docs", "sync", "docs/new.md")["tasks"]
    checkout.run("docs", "apply", "-", stdin=json.dumps({"translations": [{"id": task["id"], "text": "安装"}]}))
    assert checkout.read(twin.format("new")) == page("# 安装")


def test_a_reversed_subtree_is_translated_into_chinese(checkout):
    checkout.commit(
        {
            ".cann-skills.yaml": "translation: {reverse: [docs/en/api]}",
            "docs/en/api/a.md": page("# Usage", "Uses 4 cores.", "Build it first.", "```sh\nmake all # build\n```"),
            "docs/zh/api/a.md": page("# 用法", "使用 4 个核。", "先编译。", "```sh\nmake all # 编译\n```"),
        }
    )
    checkout.write(
        {"docs/en/api/a.md": page("# Usage", "Uses 8 cores.", "Test it well first.", "```sh\nninja # build\n```")}
    )
    assert "no Chinese" in answer(checkout, {"Test it well first.": "Test it well first."}).json["refused"][0]["reason"]
    assert answer(checkout, {"Test it well first.": "先充分测试。"}).status == 0
    assert checkout.read("docs/zh/api/a.md") == page(
        "# 用法", "使用 8 个核。", "先充分测试。", "```sh\nninja # 编译\n```"
    )


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("translation: {endpoint: 'http://example.invalid'}", "endpoint"),
        ("translation: {exclude: gen}", "translation.exclude"),
        ("translation: [", "not valid YAML"),
        ("translation: {}\ntranslation: {}", "given twice"),
        ("a: &a [*a]", "values"),
        ("# 注释".encode("gbk"), "UTF-8"),
    ],
)
def test_bad_settings_get_one_line_with_the_cause(checkout, settings, cause):
    checkout.commit({".cann-skills.yaml": settings})
    run = checkout.run("docs", "status")
    assert (run.status, cause in run.err, run.err.count("\n")) == (2, True, 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("# 标题\n".encode("gbk"), "UTF-8"), ("> " * 50 + "甲\n", "nest"), ("甲" * 3_000_000, "8 MB"), ("", "empty")],
    ids=["encoding", "nesting", "size", "empty"],
)
def test_a_page_that_cannot_be_read_says_why_and_stops_no_other(checkout, content, cause):
    checkout.commit(pair(page("甲"), page("First")) | {"b.md": page("乙"), "b_en.md": page("Second")})
    checkout.write({ZH: content, "b.md": page("丙")})
    run = checkout.run("docs", "sync", "--json")
    assert cause in run.json["review"][0]["reason"]
    assert (len(run.json["tasks"]), checkout.read(EN)) == (1, page("First"))


def test_a_translation_that_is_a_link_out_of_the_repository_is_not_written(checkout, tmp_path):
    outside = tmp_path / "outside.md"
    outside.write_text("There are 4.\n")
    (checkout.root / EN).symlink_to(outside)
    checkout.commit({ZH: page("共 4 个。")})
    checkout.write({ZH: page("共 5 个。")})
    assert "There are" not in checkout.run("docs", "sync", ZH).out
    assert outside.read_text() == "There are 4.\n"


def test_paths_narrow_the_work_and_a_wrong_one_is_refused(checkout):
    checkout.commit(
        {f"{folder}/a{end}.md": page(text) for folder in "xy" for end, text in (("", "甲"), ("_en", "First"))}
    )
    checkout.write({"x/a.md": page("乙"), "y/a.md": page("丙")})
    assert (asked(checkout, "x"), asked(checkout, "y/a_en.md")) == (["乙"], ["丙"])
    assert checkout.run("docs", "sync", "z").status == 2


def test_the_html_page_marks_stale_blocks_and_keeps_the_pages_own_html_as_text(checkout):
    attack = '<script>alert(1)</script> <img src="http://example.invalid/a.png">'
    checkout.commit(pair(page("# 标题", attack, "共 4 个。"), page("# Title", attack, "There are 4.")))
    checkout.write({ZH: page("# 标题", attack, "共 5 个。")})
    assert checkout.run("docs", "status", "--html", "out.html").status == 1
    html = checkout.read("out.html")
    assert "<del>4</del>" in html and "<ins>5</ins>" in html and "There are 4." in html
    assert "<script" not in html and "<img" not in html


def test_remembered_names_follow_every_edit(checkout, monkeypatch, tmp_path):
    monkeypatch.setattr("agent_tools.markdown.twins.FEWEST_REMEMBERED", 0)
    checkout.commit({"a_zh.md": page("# 标题"), "a.md": page("# Title"), "d/b.md": page("# 标题")})
    seen = [states(checkout)]
    for number, edit in enumerate(
        [
            {"a.md": page("# 另一个标题")},
            {"d/c.md": page("# 标题"), "d/c.en.md": page("# Title")},
            {".cann-skills.yaml": "translation: {pairs: [{zh: d/b.md, en: other.md}]}"},
            {".cann-skills.yaml": "translation: {reverse: [d/b.md]}"},
            {"d/b.md": page("# Title")},
            {"d/c.en.md": None},
        ]
    ):
        checkout.commit(edit)
        seen.append(checkout.json("docs", "status"))
        with monkeypatch.context() as fresh:
            fresh.setenv("XDG_CACHE_HOME", str(tmp_path / f"cache{number}"))
            assert seen[-2] != seen[-1] == checkout.json("docs", "status"), edit
