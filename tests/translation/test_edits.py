"""What a sync does with one change of the source."""

import pytest

from tests.translation.flow import EN, ZH, answer, asked, page, pair, states, sync

NEEDS_NO_TRANSLATOR = {
    "a number, where the word order differs": (
        ("在 4 个核上处理 16 行。", "Handles 16 rows on 4 cores."),
        ("在 8 个核上处理 16 行。", "Handles 16 rows on 8 cores."),
    ),
    "two numbers that trade places": (
        ("从 4 增加到 16。", "Grows to 16 from 4."),
        ("从 16 增加到 4。", "Grows to 4 from 16."),
    ),
    "a number with its unit": (("缓存为64KB。", "The cache is 64 KB."), ("缓存为128KB。", "The cache is 128 KB.")),
    "inline code": (("用 `--a` 设置。", "Set it with `--a`."), ("用 `--all` 设置。", "Set it with `--all`.")),
    "a name that gains backticks": (("调用Init接口。", "Call Init."), ("调用`Init`接口。", "Call `Init`.")),
    "a product that joins another": (
        ("支持Atlas A2。", "Runs on Atlas A2."),
        ("支持Atlas A2/A3。", "Runs on Atlas A2/A3."),
    ),
    "math": (("其中 $a+b$ 为和。", "Here $a+b$ is the sum."), ("其中 $a+c$ 为和。", "Here $a+c$ is the sum.")),
    "a heading's level and number": (("## 编译", "## Build"), ("### 2.1 编译", "### 2.1 Build")),
    "a heading's id": (("## 编译", "## Build"), ("## 编译 { #build }", "## Build { #build }")),
    "a number in a formula with words": (("$耗时 = 2.5$", "$time = 2.5$"), ("$耗时 = 3.5$", "$time = 3.5$")),
    "a number that becomes a marker": (("2、编译", "2. Build"), ("2. 编译", "2. Build")),
    "the style of emphasis": (
        ("见 *Block Mmad* 一节。", "See Block MMAD."),
        ("见 _Block Mmad_ 一节。", "See Block MMAD."),
    ),
    "a folder inside a path": (
        ("位于include/gemm目录。", "It is in include/gemm."),
        ("位于include/x/gemm目录。", "It is in include/x/gemm."),
    ),
    "an operator": (("当 m=0 时返回。", "Returns when m=0."), ("当 m!=0 时返回。", "Returns when m!=0.")),
    "a bold line that becomes a heading": (("**编译**", "**Build**"), ("## 编译", "## Build")),
    "indented code that gains a fence": (("    make", "    make"), ("```sh\nmake\n```", "```sh\nmake\n```")),
    "a fence's tag": (("```\nls\n```", "```\nls\n```"), ("```bash\nls\n```", "```bash\nls\n```")),
    "code before its comment": (
        ("```cpp\nf(1); // 第一步\n```", "```cpp\nf(1); // step one\n```"),
        ("```cpp\ng(1, 2); // 第一步\n```", "```cpp\ng(1, 2); // step one\n```"),
    ),
    "code in a list item, under a comment of another length": (
        ("- 运行：\n\n  ```sh\n  # 先编译\n  make\n  ```", "- Run:\n\n  ```sh\n  # Build\n  # first\n  make\n  ```"),
        (
            "- 运行：\n\n  ```sh\n  # 先编译\n  a\n  b\n  ```",
            "- Run:\n\n  ```sh\n  # Build\n  # first\n  a\n  b\n  ```",
        ),
    ),
    "code under a fence that is indented further": (
        ("```py\nif a:\n    b = 1\n```", " ```py\nif a:\n    b = 1\n ```"),
        ("```py\nif a:\n    b = 2\n    run()\n```", " ```py\nif a:\n    b = 2\n    run()\n ```"),
    ),
    "code that is indented with its fence": (
        ("```py\nif a:\n    b = 1\n```", " ```py\n if a:\n     b = 1\n ```"),
        ("```py\nif a:\n    b = 2\n    run()\n```", " ```py\n if a:\n     b = 2\n     run()\n ```"),
    ),
    "a switch to the translation": (
        ("正文。", "Text."),
        ("正文。\n\n[English](README_en.md)", "Text.\n\n[中文](README.md)"),
    ),
    "a switch in HTML": (
        ("正文。", "Text."),
        ('正文。\n\n<a href="README_en.md">English</a>', 'Text.\n\n<a href="README.md">中文</a>'),
    ),
    "a code block that is split": (
        ("```sh\n# 编译\nmake all\n# 运行\n./run all\n```", "```sh\n# Build\nmake all\n# Run\n./run all\n```"),
        (
            "```sh\n# 编译\nmake all\n```\n\n```sh\n# 运行\n./run all\n```",
            "```sh\n# Build\nmake all\n```\n\n```sh\n# Run\n./run all\n```",
        ),
    ),
    "two paragraphs that trade places": (
        ("先编译。\n\n再运行。", "Build first.\n\nThen run."),
        ("再运行。\n\n先编译。", "Then run.\n\nBuild first."),
    ),
    "a deleted item, and the numbers after it": (
        ("1. 下载\n2. 编译\n3. 运行", "1. Download\n2. Build\n3. Run"),
        ("1. 下载\n2. 运行", "1. Download\n2. Run"),
    ),
    "an item that moves under another": (
        ("- 编译\n- 选项", "- Build\n- Options"),
        ("- 编译\n  - 选项", "- Build\n  - Options"),
    ),
    "a column that goes": (
        ("| 名称 | 旧 | 说明 |\n|-|-|-|\n| a | 1 | 加 |", "| Name | Old | Note |\n|-|-|-|\n| a | 1 | Add |"),
        ("| 名称 | 说明 |\n|-|-|\n| a | 加 |", "| Name | Note |\n|-|-|\n| a | Add |"),
    ),
    "a row of an HTML table": (
        (
            "<table>\n<tr>\n<td>行数</td><td>16</td>\n</tr>\n</table>",
            "<table>\n<tr>\n<td>Rows</td><td>16</td>\n</tr>\n</table>",
        ),
        (
            "<table>\n<tr>\n<td>行数</td><td>32</td>\n</tr>\n</table>",
            "<table>\n<tr>\n<td>Rows</td><td>32</td>\n</tr>\n</table>",
        ),
    ),
    "a new block with no words": (("正文。", "Text."), ("正文。\n\n`a`、`b`", "Text.\n\n`a`, `b`")),
    "a sentence that the page already has": (
        ("结果如下：\n\n`a`", "The result is:\n\n`a`"),
        ("结果如下：\n\n`a`\n\n结果如下：\n\n`b`", "The result is:\n\n`a`\n\nThe result is:\n\n`b`"),
    ),
    "spacing and punctuation": (("支持Matmul,很快", "Fast  Matmul."), ("支持 Matmul，\n很快。", "Fast  Matmul.")),
    "blank lines around a formula": (
        ("公式：\n$$\nx\n$$\n其中有解。", "Formula:\n$$\nx\n$$\nIt has a solution."),
        ("公式：\n\n$$\nx\n$$\n\n其中有解。", "Formula:\n$$\nx\n$$\nIt has a solution."),
    ),
}


@pytest.mark.parametrize(("old", "new"), NEEDS_NO_TRANSLATOR.values(), ids=NEEDS_NO_TRANSLATOR)
@pytest.mark.parametrize("options", [(), ("--base", "HEAD")], ids=["history", "base"])
def test_a_change_is_carried_over_with_no_translator(checkout, old, new, options):
    checkout.commit(pair(page("# 标题", old[0]), page("# Title", old[1])))
    checkout.write({ZH: page("# 标题", new[0])})
    for _ in range(2):
        assert checkout.run("docs", "sync", *options).status == 0
        assert checkout.read(EN) == page("# Title", new[1])
    checkout.commit()
    assert states(checkout) == {EN: "in-sync"}


NEEDS_WORDS = {
    "one that becomes many": ("使用 1 个核。", "Uses 1 core.", "使用 2 个核。"),
    "a number that the translation spells out": ("分为 3 步。", "It takes three steps.", "分为 4 步。"),
    "one of two equal numbers": ("读 4 行写 4 行。", "Writes 4 rows after reading 4.", "读 8 行写 4 行。"),
    "a name that reads as an article": ("矩阵A按行存放。", "A row-major layout is used.", "矩阵B按行存放。"),
    "a word that the translation already has": (
        "不改变block划分。",
        "Keeps the thread block split.",
        "不改变Thread Block划分。",
    ),
    "a Chinese dash": ("见调测API。", "See the debugging API.", "见调测API——Dump。"),
    "a number that is there in words too": (
        "有2张卡，共两个节点。",
        "Two cards, and 2 nodes.",
        "有8张卡，共两个节点。",
    ),
    "an ordinal": ("第 2 步。", "The 2nd step.", "第 3 步。"),
    "an article that would be wrong": ("提升 8 倍。", "An 8x gain.", "提升 4 倍。"),
    "the last item of a list": ("支持`a`、`b`。", "Supports `a` and `b`.", "支持`a`、`b`、`c`。"),
}


@pytest.mark.parametrize(("old", "translation", "new"), NEEDS_WORDS.values(), ids=NEEDS_WORDS)
def test_a_change_with_no_sure_place_becomes_a_task(checkout, old, translation, new):
    checkout.commit(pair(page(old), page(translation)))
    checkout.write({ZH: page(new)})
    assert asked(checkout) == [new]
    assert checkout.read(EN) == page(translation)


UNITS = {
    "a heading": ("## 编译 ##", "## Build ##", "编译", "运行", "Run", "## Run ##"),
    "an underlined heading": ("编译\n---", "Build\n---", "编译", "运行", "Run", "Run\n---"),
    "an item in a quote": ("> - [ ] 编译", "> - [ ] Build", "编译", "运行", "Run", "> - [ ] Run"),
    "an alert": ("> [!TIP]\n> 编译", "> [!TIP]\n> Build", "编译", "运行", "Run\nit", "> [!TIP]\n> Run\n> it"),
    "alt text": (
        "![编译](a.png)",
        "![Build](a.png)",
        "![编译](a.png)",
        "![运行](a.png)",
        "![Run](a.png)",
        "![Run](a.png)",
    ),
    "a comment": (
        "```c\nf(); // 编译\n```",
        "```c\nf(); // build\n```",
        "// 编译",
        "// 运行",
        "// run",
        "```c\nf(); // run\n```",
    ),
    "a front-matter value": (
        "---\ntitle: 编译\n---",
        "---\ntitle: Build\n---",
        "编译",
        "运行",
        "Run: all",
        '---\ntitle: "Run: all"\n---',
    ),
}


@pytest.mark.parametrize(("zh", "en", "old", "new", "text", "wanted"), UNITS.values(), ids=UNITS)
def test_each_kind_of_block_is_asked_alone_and_written_in_its_place(checkout, zh, en, old, new, text, wanted):
    checkout.commit(pair(page(zh, "其余。"), page(en, "The   *rest*.")))
    checkout.write({ZH: page(zh.replace(old, new), "其余。")})
    assert answer(checkout, {new: text}).status == 0
    assert checkout.read(EN) == page(wanted, "The   *rest*.")


def test_a_task_has_the_old_texts_its_heading_and_the_terms_of_neighbouring_pages(checkout):
    checkout.commit(
        {
            "docs/zh/a.md": page("# 用法", "先编译。"),
            "docs/en/a.md": page("# Usage", "Build first."),
            "docs/zh/b.md": page("# 尾块处理"),
            "docs/en/b.md": page("# Tail Handling"),
        }
    )
    checkout.write({"docs/zh/a.md": page("# 用法", "先做尾块处理。")})
    (task,) = sync(checkout)["tasks"]
    assert (task["old_source"], task["old_target"], task["heading"]) == ("先编译。", "Build first.", "用法")
    assert {"zh": "尾块处理", "en": "Tail Handling", "note": ""} in task["terms"]


def test_a_byte_order_mark_crlf_and_a_missing_last_newline_survive(checkout):
    checkout.commit(pair("\ufeff# 标题\r\n\r\n甲\r\n", "\ufeff# Title\r\n\r\nFirst"))
    checkout.write({ZH: "# 标题\n\n甲\n\n- 乙\n"})
    answer(checkout, {"乙": "Second"})
    assert checkout.read(EN) == "\ufeff# Title\r\n\r\nFirst\r\n\r\n- Second"


def test_a_new_item_takes_the_bullet_and_indentation_of_the_translation(checkout):
    checkout.commit(pair(page("- 甲\n  - 乙"), page("* First\n    * Second")))
    checkout.write({ZH: page("- 甲\n  - 乙\n  - 丙")})
    answer(checkout, {"丙": "Third"})
    assert checkout.read(EN) == page("* First\n    * Second\n    * Third")


def test_a_paragraph_of_the_translators_own_misleads_nothing_and_stays(checkout):
    checkout.commit(pair(page("先用 `a`。", "再用 `b`。"), page("A note of ours.", "Use `a` first.", "Then use `b`.")))
    checkout.write({ZH: page("再用 `c`。")})
    assert checkout.run("docs", "sync").status == 0
    assert checkout.read(EN) == page("A note of ours.", "Then use `c`.")


def test_where_the_pages_cannot_be_aligned_nothing_changes_and_the_place_is_reported(checkout):
    english = page("# Title", "It is fast and it is small.")
    checkout.commit(pair(page("# 标题", "它的速度很快。", "它的体积很小。"), english))
    checkout.write({ZH: page("# 标题", "它的速度很快。", "它的体积很大。")})
    report = checkout.run("docs", "sync", "--json")
    assert (report.status, report.json["tasks"], checkout.read(EN)) == (1, [], english)
    assert (ZH, 5, True) in [(place["path"], place["line"], place["owed"]) for place in report.json["review"]]
    assert states(checkout) == {EN: "needs-review"}


def test_blocks_that_a_translation_never_had_are_asked_only_on_request(checkout):
    checkout.commit(pair(page("# 标题", "## 编译", "用 `make`。"), page("# Title")))
    assert (asked(checkout), states(checkout)) == ([], {EN: "needs-review"})
    answer(checkout, {"编译": "Build", "用 `make`。": "Use `make`."}, "--missing")
    assert checkout.read(EN) == page("# Title", "## Build", "Use `make`.")


def test_a_block_with_an_uncommitted_edit_is_never_removed(checkout):
    checkout.commit(pair(page("# 标题", "旧的说明。"), page("# Title", "An old note.")))
    checkout.write(pair(page("# 标题"), page("# Title", "An old note, polished.")))
    (place,) = sync(checkout)["review"]
    assert "uncommitted edit" in place["reason"]
    assert "polished" in checkout.read(EN)


def test_an_order_that_the_translators_chose_stays(checkout):
    checkout.commit(pair(page("用 `a` 做 1。", "用 `b` 做 2。"), page("Do 1 with `a`.", "Do 2 with `b`.")))
    checkout.commit({EN: page("Do 2 with `b`.", "Do 1 with `a`.")})
    checkout.write({ZH: page("用 `a` 做 3。", "用 `b` 做 2。")})
    sync(checkout)
    assert checkout.read(EN) == page("Do 2 with `b`.", "Do 3 with `a`.")


def test_a_dry_run_shows_the_diff_and_writes_nothing(checkout):
    checkout.commit(pair(page("共 4 个。"), page("There are 4.")))
    checkout.write({ZH: page("共 5 个。")})
    run = checkout.run("docs", "sync", "--dry-run")
    assert (run.status, "+There are 5." in run.out, checkout.read(EN)) == (1, True, page("There are 4."))
