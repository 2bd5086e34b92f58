"""The words decide which block renders which, and where a translation may be used again."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.checkout import Checkout
from tests.translation.flow import EN, ZH, answer, asked, page, pair, sync

ITEMS = {
    "日志级别：控制输出的详细程度。": "Log level: controls how much is printed.",
    "缓存目录：保存编译产物。": "Cache folder: holds build products.",
    "超时时间：超过后任务终止。": "Timeout: the task ends after it.",
    "安装驱动": "Install the driver",
    "重启机器": "Restart the machine",
    "输入的最大长度": "The maximum length of the input",
    "输出的最大长度": "The maximum length of the output",
    "支持转置": "Transposing is supported",
    "不支持转置": "Transposing is not supported",
    "甲乙丙": "Lorem ipsum",
}
FORMS = {
    "items": lambda texts: "\n".join(f"- {text}" for text in texts),
    "paragraphs": "\n\n".join,
    "rows": lambda texts: "\n".join(["| A |", "|---|", *(f"| {text} |" for text in texts)]),
    "sections": lambda texts: "\n\n".join(f"## {text}" for text in texts),
}


def change(checkout, chinese, english, changed):
    checkout.commit(pair(page("# 标题", chinese), page("# Title", english)))
    checkout.commit({ZH: page("# 标题", changed)})
    return checkout.run("docs", "sync").status, checkout.read(EN).removeprefix("# Title\n\n").removesuffix("\n")


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_translation_in_another_order_loses_the_right_block_and_keeps_its_order(checkout, form):
    (a, b, c, *_), (x, y, z, *_) = ITEMS, ITEMS.values()
    assert change(checkout, form([a, b, c]), form([z, y, x]), form([b, c])) == (0, form([z, y]))


@settings(max_examples=40)
@given(st.randoms(use_true_random=False), st.sampled_from(list(FORMS)))
def test_whatever_the_order_the_right_block_goes_or_none(random, name):
    form, chinese = FORMS[name], random.sample(list(ITEMS), random.randint(2, 7))
    english = [ITEMS[text] for text in random.sample(chinese, len(chinese))]
    gone = random.choice(chinese)
    with tempfile.TemporaryDirectory() as folder:
        result = change(Checkout(Path(folder)), form(chinese), form(english), form([t for t in chinese if t != gone]))
    assert result[1] == form([text for text in english if text != ITEMS[gone]]) or result == (1, form(english))


def test_a_number_reaches_the_right_one_of_two_blocks_that_traded_places(checkout):
    chinese, english = (
        "- 输入的最大长度为 8\n- 输出的最大长度为 8",
        "- The output is at most 8 long\n- The input is at most 8 long",
    )
    wanted = english.replace("input is at most 8", "input is at most 16")
    assert change(checkout, chinese, english, chinese.replace("8", "16", 1)) in [(0, wanted), (1, english)]


@pytest.mark.parametrize(
    "english",
    [
        "This page was translated by a machine and may contain errors.",
        "Install the driver first, then restart the machine. Users outside China should download from the mirror, "
        "which is faster and needs no account, password or token.",
    ],
    ids=["something else", "something more"],
)
def test_a_block_that_does_not_just_say_what_the_deleted_one_said_stays(checkout, english):
    assert change(checkout, "请先安装驱动，然后重启机器。\n\n## 附录", f"{english}\n\n## Appendix", "## 附录") == (
        1,
        f"{english}\n\n## Appendix",
    )


def test_a_row_about_another_product_is_not_deleted_for_its_like_words(checkout):
    form = "| 产品 | 版本 |\n|---|---|\n| `x` | 1 |{}".format
    english = "| Product | Version |\n|---|---|\n| `x` | 1 |\n| Atlas A2 training products | 9.0 |"
    assert change(checkout, form("\n| Atlas A3 训练产品 | 9.0 |"), english, form("")) == (1, english)


def test_a_list_stays_until_the_sentence_that_announces_it_is_reworded(checkout):
    english = "It needs these buffers:\n\n- `X`\n- `Out`"
    assert change(checkout, "需要以下缓冲区：\n\n- `X`\n- `Out`", english, "需要两个缓冲区。") == (1, english)
    answer(checkout, {"需要两个缓冲区。": "It needs two buffers."})
    assert checkout.read(EN) == page("# Title", "It needs two buffers.")


TABLE = "| 参数 | 必选 | 可为空 |\n|---|---|---|\n| `a` | 是 | 否 |\n| `b` | 否 | 是 |"
TRANSLATED = (
    "| Parameter | Required | Nullable |\n|---|---|---|\n| `a` | Needed | Not null |\n| `b` | Optional | Null |"
)
NOT_REUSED = {
    "another column": (TABLE, TRANSLATED, TABLE.replace("是 | 否", "否 | 否"), "| `a` | 否 | 否 |"),
    "another table": (
        "| 必选 |\n|---|\n| 否 |\n\n| 可为空 |\n|---|\n| 是 |",
        "| Required |\n|---|\n| Optional |\n\n| Nullable |\n|---|\n| Nullable |",
        "| 必选 |\n|---|\n| 否 |\n\n| 可为空 |\n|---|\n| 否 |",
        "| 否 |",
    ),
    "another section": (
        "## 输入\n\n无。\n\n## 输出\n\n结果矩阵。",
        "## Input\n\nNo input.\n\n## Output\n\nThe result matrix.",
        "## 输入\n\n无。\n\n## 输出\n\n无。",
        "无。",
    ),
    "another row": (
        "| 项 | 值 |\n|-|-|\n| `in` | 无 |\n| `out` | 矩阵 |",
        "| Item | Value |\n|-|-|\n| `in` | No input |\n| `out` | Matrix |",
        "| 项 | 值 |\n|-|-|\n| `in` | 无 |\n| `out` | 无 |",
        "| `out` | 无 |",
    ),
    "the same heading in another chapter": (
        "## 读\n\n### 约束\n\n不支持。\n\n## 写\n\n### 约束\n\n需对齐。",
        "## Read\n\n### Limits\n\nReading is not supported.\n\n## Write\n\n### Limits\n\nIt must be aligned.",
        "## 读\n\n### 约束\n\n不支持。\n\n## 写\n\n### 约束\n\n不支持。",
        "不支持。",
    ),
    "another parent": (
        "- 输入\n  - 无\n- 输出\n  - 结果矩阵",
        "- Input\n  - No input\n- Output\n  - The result matrix",
        "- 输入\n  - 无\n- 输出\n  - 无",
        "无",
    ),
}


@pytest.mark.parametrize(("chinese", "english", "changed", "task"), NOT_REUSED.values(), ids=NOT_REUSED)
def test_a_translation_is_not_used_again_where_it_means_something_else(checkout, chinese, english, changed, task):
    assert change(checkout, chinese, english, changed) == (1, english)
    assert asked(checkout) == [task]


def test_a_text_that_moves_to_another_section_is_asked_for_if_its_translation_named_the_old_one(checkout):
    zh, en = "## 输入\n\n{}\n\n## 输出\n\n{}", "## Input\n\n{}\n\n## Output\n\n{}"
    change(
        checkout,
        zh.format("无。", "结果矩阵。"),
        en.format("No input.", "The result matrix."),
        zh.format("一个向量。", "无。"),
    )
    assert answer(checkout, {"一个向量。": "A vector.", "无。": "No output."}).status == 0
    assert checkout.read(EN) == page("# Title", en.format("A vector.", "No output."))


def test_a_text_that_named_its_section_is_not_used_in_another_page(checkout):
    other = {"b.md": page("# 输出"), "b_en.md": page("# Output")}
    checkout.commit(pair(page("# 输入", "无。"), page("# Input", "No input.")) | other)
    checkout.commit({ZH: page("# 输入"), "b.md": page("# 输出", "无。")})
    assert (asked(checkout), checkout.read("b_en.md")) == (["无。"], page("# Output"))


def test_lines_that_both_pages_replaced_are_paired_by_their_code(checkout):
    old = "```text\n├── host\n├── profiler_log\n└── README.txt\n```"
    files = ["├──dump", "├──Cache.csv", "├──Memory.csv", "└──view.bin"]
    chinese, english = (
        "\n".join(["```text", *(name + end for name in files), "```"]) for end in ("  # 性能数据文件", "")
    )
    checkout.commit(pair(page(old), page(old)))
    checkout.commit(pair(page(chinese), page(english)))
    checkout.commit({ZH: page(chinese.replace("├──Cache.csv  # 性能数据文件\n", ""))})
    sync(checkout)
    assert checkout.read(EN) == page(english.replace("├──Cache.csv\n", ""))


def test_a_row_whose_words_fit_any_place_is_used_again(checkout):
    english = "| Parameter | Required | Nullable |\n|---|---|---|\n| `a` | Yes | No |\n| `b` | No | Yes |"
    assert change(checkout, TABLE, english, TABLE + "\n| `c` | 是 | 否 |") == (0, english + "\n| `c` | Yes | No |")


@pytest.mark.parametrize(
    "form",
    ["- {}\n  - `{}`{}", "## {}\n\n`{}`{}", "## {}\n\n```sh\n{}{}\n```"],
    ids=["items", "paragraphs", "lines of code"],
)
def test_a_new_block_follows_the_translation_of_the_block_before_it(checkout, form):
    gap = "\n" if form[0] == "-" else "\n\n"
    more = {"-": "\n  - `{}`", "`": "\nmore {}", "}": "\n\n`{}`"}["-" if form[0] == "-" else form[-1]].format

    def pages(first, second):
        chinese = form.format("安装驱动", "a", first), form.format("运行测试", "b", second)
        return gap.join(chinese), gap.join(
            [form.format("Run the tests", "b", second), form.format("Install the driver", "a", first)]
        )

    new, wanted = pages(more("x"), more("y"))
    assert change(checkout, *pages("", ""), new) == (0, wanted)


def test_a_new_paragraph_comes_after_the_whole_of_a_list_in_another_order(checkout):
    chinese, english = "- 安装驱动\n- 运行测试", "- Run the tests\n- Install the driver"
    assert change(checkout, chinese, english, chinese + "\n\n`x`") == (0, english + "\n\n`x`")


def test_a_list_that_is_numbered_in_another_order_is_left_to_a_person(checkout):
    english = "1. Install the dependencies\n2. Download the source\n3. Build the project"
    assert change(checkout, "1. 下载源码\n2. 安装依赖\n3. 编译工程", english, "1. 下载源码\n2. 编译工程") == (
        1,
        english,
    )


def test_cells_follow_their_columns_even_where_they_are_equal_in_the_source(checkout):
    form = "| {} | {} |\n|---|---|\n| {} | {} |".format
    result = change(
        checkout,
        form("必选", "可为空", "否", "否"),
        form("Required", "Nullable", "Optional", "Not null"),
        form("可为空", "必选", "否", "否"),
    )
    assert result == (0, form("Nullable", "Required", "Not null", "Optional"))


def test_a_translation_with_its_own_order_of_columns_gets_no_edit_by_position(checkout):
    form = "| {} | {} |\n|---|---|\n| {} | {} |".format
    english = form("Output", "Input", "√", "√")
    assert change(checkout, form("输入", "输出", "√", "√"), english, form("输入", "输出", "×", "√")) == (1, english)


@pytest.mark.parametrize("later", ["", "\n## 附录 `x`\n"], ids=["never changed", "changed elsewhere"])
def test_a_source_that_did_not_change_causes_no_edit(checkout, later):
    chinese = "```python\n```\n\n### 2.1 ReadPass\n\n- `Replace()`\n\n### 2.2 WritePass\n"
    english = "### 2.2 WritePass\n\n- `Check()` inside\n- `Replace()` inside\n"
    checkout.commit(pair(chinese, english))
    checkout.commit({ZH: chinese + later})
    sync(checkout)
    assert checkout.read(EN) == english


def test_a_line_of_code_that_both_pages_got_is_not_added_twice(checkout):
    code = '```python\ndef f(x):\n    log(x)\n{}    # {}\n    # dev = "npu"\n{}    n = x.numel()\n```\n'.format
    line = "    out = zeros_like(x)\n"
    checkout.commit(pair(code("", "参数验证", ""), code("", "Check arguments", "")))
    checkout.commit(pair(code(line, "参数验证", ""), code("", "Check arguments", line)))
    assert sync(checkout)["edited"] == []
    checkout.commit({ZH: code(line.replace("zeros", "ones"), "参数验证", "")})
    sync(checkout)
    assert checkout.read(EN) == code("", "Check arguments", line.replace("zeros", "ones"))


def test_a_paragraph_that_both_pages_got_in_different_places_is_not_added_twice(checkout):
    (a, b, c, *_), (x, y, z, *_) = ITEMS, ITEMS.values()
    checkout.commit(pair(page(a, b), page(x, y)))
    checkout.commit(pair(page(c, a, b), page(x, y, z)))
    assert checkout.run("docs", "sync").status == 0
    checkout.commit({ZH: page(a, b)})
    sync(checkout)
    assert checkout.read(EN) == page(x, y)


OWN_LINKS = {
    "an address, when the path is tidied": ("./docs//a.md", "https://example.com/en/a.html", "./docs/a.md", 0),
    "an address, when the page is another": ("docs/a.md", "https://example.com/en/a.html", "docs/b.md", 1),
    "an address, when the source's is tidied": ("http://x.test/a/", "https://y.test/a", "https://x.test/a", 0),
    "a link that works, when the source's breaks": ("docs/a.md", "docs/a.md", "gone/a.md", 0),
    "an anchor": ("./docs//a.md", "docs/a.md#usage", "docs/a.md", 0),
    "a page, when the source links out": ("docs/a.md", "docs/b.md", "https://example.com/a", 1),
    "a figure": ("one.png", "figure.png", "two.png", 1),
}


@pytest.mark.parametrize(("old", "own", "new", "status"), OWN_LINKS.values(), ids=OWN_LINKS)
def test_a_link_that_the_translation_chose_stays(checkout, old, own, new, status):
    checkout.write(dict.fromkeys(["docs/a.md", "docs/b.md", "one.png", "two.png", "figure.png"], "# Usage\n"))
    english = f"See the [manual]({own})."
    assert change(checkout, f"见[手册]({old})。", english, f"见[手册]({new})。") == (status, english)
