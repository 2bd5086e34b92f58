"""Links, and files that move."""

import pytest

from tests.translation.flow import answer, page, states, sync

A_ZH, A_EN = "docs/zh/a.md", "docs/en/a.md"
SITE = {
    "docs/zh/b.md": page("# 乙", "## 编译执行"),
    "docs/en/b.md": page("# Second", "## Build and `Run`"),
    "docs/zh/只有 中文.md": page("# 丙"),
    "docs/img/f.png": "",
    "docs/img/f_en.png": "",
    "README.md": page("# 主页"),
    "README_en.md": page("# Home"),
}


@pytest.mark.parametrize(
    ("link", "wanted"),
    [
        ("b.md#编译执行", "b.md#build-and-run"),
        ("../../README.md", "../../README_en.md"),
        ("../img/f.png", "../img/f_en.png"),
        ("只有%20中文.md", "../zh/只有%20中文.md"),
        ("#用法", "#usage"),
        ("https://example.com/o/r/blob/master/docs/zh/b.md", "https://example.com/o/r/blob/master/docs/en/b.md"),
        ("https://example.com/new", "https://example.com/new"),
    ],
)
def test_a_changed_link_leads_to_the_english_page_image_and_anchor(checkout, link, wanted):
    checkout.commit(SITE | {A_ZH: page("# 用法", "见[说明](old.md)。"), A_EN: page("# Usage", "See [this](old.md).")})
    checkout.write({A_ZH: page("# 用法", f"见[说明]({link})。")})
    assert sync(checkout)["tasks"] == []
    assert checkout.read(A_EN) == page("# Usage", f"See [this]({wanted}).")


def test_a_link_that_the_translators_chose_survives_a_rewording(checkout):
    checkout.commit({A_ZH: page("见[手册](https://x.test/zh/1)。"), A_EN: page("See the [manual](https://y.test/1).")})
    checkout.write({A_ZH: page("务必阅读[手册](https://x.test/zh/1)。")})
    answer(checkout, {"务必阅读[手册](https://x.test/zh/1)。": "Do read the [manual](https://x.test/zh/1)."})
    assert checkout.read(A_EN) == page("Do read the [manual](https://y.test/1).")


def test_a_link_to_the_chinese_page_follows_that_page_when_it_only_moves(checkout):
    checkout.commit(SITE | {A_ZH: page("见[中文版](b.md)。"), A_EN: page("See the [Chinese text](../zh/b.md).")})
    moved = {f"docs/{language}/new/b.md": SITE[f"docs/{language}/b.md"] for language in ("zh", "en")}
    checkout.write(moved | {"docs/zh/b.md": None, "docs/en/b.md": None, A_ZH: page("见[中文版](new/b.md)。")})
    sync(checkout)
    assert checkout.read(A_EN) == page("See the [Chinese text](../zh/new/b.md).")


def test_a_translation_keeps_its_own_figure_and_its_absolute_link_when_their_files_move(checkout):
    site = "https://example.com/o/r/blob/master"
    checkout.commit(
        {
            A_ZH: page("![图](../old/图.png)", "[甲](../old/x.txt)"),
            A_EN: page("![Figure](../old/figure.png)", f"[A]({site}/docs/old/x.txt)"),
        }
        | {f"docs/old/{name}": name for name in ("图.png", "figure.png", "x.txt")}
    )
    checkout.git("mv", "docs/old", "docs/new")
    checkout.write({A_ZH: page("![图](../new/图.png)", "[甲](../new/x.txt)")})
    sync(checkout)
    assert checkout.read(A_EN) == page("![Figure](../new/figure.png)", f"[A]({site}/docs/new/x.txt)")


def test_a_new_page_is_counted_until_it_is_named_and_then_links_to_its_own_headings(checkout):
    checkout.commit(SITE | {A_ZH: page("# 用法", "见[下文](#编译)。", "## 编译", "```sh\nmake\n```")})
    run = checkout.run("docs", "sync", "--json")
    assert (run.status, run.json["tasks"], run.json["untranslated"]) == (0, [], 2)
    texts = {"用法": "Usage", "见[下文](#编译)。": "See [below](#编译).", "编译": "Build"}
    sync(checkout, A_ZH)
    assert not (checkout.root / A_EN).exists()
    assert answer(checkout, texts, A_ZH).status == 0
    assert checkout.read(A_EN) == page("# Usage", "See [below](#build).", "## Build", "```sh\nmake\n```")


@pytest.mark.parametrize("committed", [True, False])
def test_a_translation_follows_its_renamed_source(checkout, committed):
    text = ("# 用法", "这是一段足够长的说明文字，用来识别重命名。", "最多 4 个核。", "见[乙]({})。")
    english = ("# Usage", "A passage long enough for a rename to be seen.", "At most 4 cores.", "See [it]({}).")
    checkout.commit(SITE | {A_ZH: page(*text).format("b.md"), A_EN: page(*english).format("b.md")})
    checkout.write({A_ZH: None, "docs/zh/新 目录/a.md": page(*text).format("../b.md").replace("4", "8")})
    if committed:
        checkout.commit()
    assert states(checkout)["docs/en/新 目录/a.md"] == "stale"
    assert checkout.run("docs", "sync").status == 0
    assert checkout.read("docs/en/新 目录/a.md") == page(*english).format("../b.md").replace("4", "8")
    assert not (checkout.root / A_EN).exists()
    assert checkout.run("docs", "status").status == 0


def test_no_file_is_deleted_or_renamed_onto(checkout):
    checkout.commit({A_ZH: page("# 甲"), A_EN: page("# First"), "docs/en/c.md": page("# Mine")})
    checkout.git("mv", A_ZH, "docs/zh/c.md")
    checkout.commit()
    sync(checkout)
    assert (checkout.read(A_EN), checkout.read("docs/en/c.md")) == (page("# First"), page("# Mine"))
    assert states(checkout)[A_EN] == "orphaned"


def test_a_section_that_moves_to_another_page_keeps_its_wording(checkout):
    section, english = ("## 调试", "先打开日志。"), ("## Debugging", "Switch the log on first.")
    checkout.commit(SITE | {A_ZH: page("# 用法", *section), A_EN: page("# Usage", *english)})
    checkout.write({A_ZH: page("# 用法"), "README.md": page("# 主页", *section)})
    assert checkout.run("docs", "sync").status == 0
    assert (checkout.read(A_EN), checkout.read("README_en.md")) == (page("# Usage"), page("# Home", *english))


def test_a_link_that_only_the_source_changed_is_carried_over_though_both_were_reworded(checkout):
    zh, en = "参考[说明](https://example.com/{})。{}。".format, "See the [notes](https://example.com/{}). {}.".format
    checkout.commit({A_ZH: page(zh("old", "安装命令如下")), A_EN: page(en("old", "The commands follow"))})
    checkout.commit({A_ZH: page(zh("new", "请选择操作系统")), A_EN: page(en("old", "Select the operating system"))})
    assert checkout.run("docs", "sync").status == 0
    assert checkout.read(A_EN) == page(en("new", "Select the operating system"))


def test_each_link_of_a_language_switch_leads_to_the_language_that_it_names(checkout):
    switch = "[简体中文](a.md) | [English](../en/a.md)"
    checkout.commit({A_ZH: page("# 用法"), A_EN: page("# Usage")})
    checkout.write({A_ZH: page("# 用法", switch)})
    assert answer(checkout, {switch: switch}).json["refused"] == []
    assert checkout.read(A_EN) == page("# Usage", "[简体中文](../zh/a.md) | [English](a.md)")
