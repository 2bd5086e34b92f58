"""The checks on answers."""

import json

import pytest

from tests.translation.flow import EN, ZH, answer, apply, page, pair, sync

SOURCE = "务必先调用 `Init`，再按[说明](b.md)把 $n$ 设为 64，并**检查** MatmulTiling 的返回值。"
GOOD = "Call `Init` first, set $n$ to 64 as the [notes](b.md) say, and **check** what MatmulTiling returns."
BAD = {
    "is empty": (" ", "empty"),
    "changes code": (GOOD.replace("`Init`", "`Start`"), "`Init`"),
    "changes a link": (GOOD.replace("b.md", "c.md"), "b.md"),
    "changes math": (GOOD.replace("$n$", "$m$"), "$n$"),
    "changes a number": (GOOD.replace("64", "46"), "64"),
    "drops a name": (GOOD.replace("MatmulTiling", "it"), "MatmulTiling"),
    "breaks emphasis": (GOOD.replace("**", "", 1), "bold"),
    "drops the words": ("`Init` [a](b.md) $n$ 64 **a** MatmulTiling", "dropped"),
    "breaks off": (GOOD.removesuffix(".") + " and", "breaks off"),
    "chats": ("Here is the translation: " + GOOD, "text alone"),
    "invents a number": (GOOD.replace("first", "within 30 s"), "30"),
    "leaves Chinese": (GOOD.replace("first", "首先"), "Chinese"),
    "adds HTML": (GOOD + " <script>x</script>", "HTML"),
    "adds a heading": ("# " + GOOD, "marker"),
    "adds a block": (GOOD + "\n\nHope this helps.", "blank line"),
    "rambles": (GOOD + " And so on." * 40, "longer"),
    "misspells a product": (GOOD.replace("first", "first in AscendC"), "Ascend C"),
}


@pytest.mark.parametrize(("text", "reason"), BAD.values(), ids=BAD)
def test_a_bad_answer_says_why_and_the_good_one_beside_it_lands(checkout, text, reason):
    checkout.commit(pair(page("先初始化。", "## 编译"), page("Initialize first.", "## Build")))
    checkout.write({ZH: page(SOURCE, "## 运行")})
    run = answer(checkout, {SOURCE: text, "运行": "Run"})
    (refusal,) = run.json["refused"]
    assert (run.status, reason in refusal["reason"]) == (1, True), refusal
    assert checkout.read(EN) == page("Initialize first.", "## Run")
    assert apply(checkout, {refusal["id"]: GOOD}).status == 0
    assert checkout.read(EN) == page(GOOD, "## Run")


@pytest.mark.parametrize(
    ("zh", "en", "text", "bad"),
    [
        ("| a | b |\n|-|-|\n| x | 加 |", "| a | b |\n|-|-|\n| x | Add |", "| x | 减 |", "| x | Sub | tract |"),
        ("```c\nf(); // 加\n```", "```c\nf(); // add\n```", "// 减", "subtract"),
        ("```c\nf(); /* 加 */\n```", "```c\nf(); /* add */\n```", "/* 减 */", "/* sub */ g(); /* tract */"),
        ('```c\nf("加");\n```', '```c\nf("add");\n```', 'f("减");', 'g("subtract");'),
    ],
    ids=["a cell too many", "a lost comment marker", "code inside a comment", "code beside a string"],
)
def test_an_answer_cannot_reshape_a_row_or_change_code(checkout, zh, en, text, bad):
    checkout.commit(pair(page(zh), page(en)))
    checkout.write({ZH: page(zh.replace("加", "减"))})
    assert answer(checkout, {text: bad}).json["refused"]
    assert checkout.read(EN) == page(en)


@pytest.mark.parametrize("edit", [{ZH: page("丙")}, {EN: page("Someone was quicker.")}], ids=["source", "translation"])
def test_an_answer_to_a_block_that_changed_since_is_refused(checkout, edit):
    checkout.commit(pair(page("甲"), page("First")))
    checkout.write({ZH: page("乙")})
    (task,) = sync(checkout)["tasks"]
    checkout.write(edit)
    before = checkout.read(EN)
    run = apply(checkout, {task["id"]: "Second"})
    assert (run.status, "run docs sync again" in run.json["refused"][0]["reason"], checkout.read(EN)) == (
        1,
        True,
        before,
    )


def test_new_blocks_can_be_answered_one_at_a_time_in_any_order(checkout):
    checkout.commit(pair(page("# 标题"), page("# Title")))
    checkout.write({ZH: page("# 标题", "先用 `a`。", "再用 `b`。", "后用 `c`。")})
    ids = [task["id"] for task in sync(checkout)["tasks"]]
    for k in (1, 2, 0):
        assert apply(checkout, {ids[k]: f"Use `{'abc'[k]}`."}).json["refused"] == []
    assert checkout.read(EN) == page("# Title", "Use `a`.", "Use `b`.", "Use `c`.")


@pytest.mark.parametrize("text", ["", "[", "[]", '{"translations": [{"id": 1}]}'])
def test_a_malformed_answers_file_gets_one_line(checkout, text):
    run = checkout.run("docs", "apply", "-", stdin=text)
    assert (run.status, run.err.count("\n")) == (2, 1)


def test_a_refusal_gives_all_its_reasons_and_only_those_of_meaning_can_be_overruled(checkout):
    checkout.commit(pair(page("先初始化。"), page("Initialize first.")))
    checkout.write({ZH: page(SOURCE)})
    doubted = GOOD.replace("64", "46").replace("`Init`", "`Start`")
    (refusal,) = answer(checkout, {SOURCE: doubted.replace("b.md", "c.md")}).json["refused"]
    assert all(part in refusal["reason"] for part in ("46", "`Start`", "c.md")) and not refusal["may_insist"]
    assert apply(checkout, {refusal["id"]: doubted.replace("b.md", "c.md")}, insist=True).json["refused"]
    assert apply(checkout, {refusal["id"]: doubted}).json["refused"][0]["may_insist"]
    result = apply(checkout, {refusal["id"]: doubted}, insist=True)
    assert (result.status, checkout.read(EN), len(result.json["trailers"])) == (0, page(doubted), 1)


OLD_ZH, OLD_EN = "请先安装驱动，然后重启机器。", "Install the driver first, then restart the machine."


@pytest.mark.parametrize(
    ("source", "text", "taken"),
    [
        ("请首先安装驱动，然后重启机器。", OLD_EN, True),
        ("请先卸载驱动，然后重启机器。", OLD_EN, False),
        ("请先安装驱动和固件，然后重启机器。", OLD_EN, False),
        ("请先安装驱动。", OLD_EN, False),
        ("请先卸载驱动，然后重启机器。", "I'm sorry, but I can't help with that request.", False),
        ("请先卸载驱动，然后重启机器。", "The weather report promises bright sunshine tomorrow.", False),
        ("模型下沉能力：`不涉及`", "Model sinking capability: `Not applicable`", True),
        ("模型下沉能力：`不涉及`", "Model sinking capability:", False),
    ],
    ids=["still right", "echo", "echo lacks", "echo has more", "apology", "other subject", "code", "code lost"],
)
def test_an_answer_has_to_render_the_new_source(checkout, source, text, taken):
    checkout.commit(pair(page("# 安装", OLD_ZH), page("# Installation", OLD_EN)))
    checkout.commit({ZH: page("# 安装", source)})
    assert answer(checkout, {source: text}).status == (0 if taken else 1)


def test_an_answer_may_keep_the_bold_that_the_translation_had(checkout):
    zh, en = "设置DEBUG_LEVEL=1可获取kernel.ir文建。", "Set **DEBUG_LEVEL=1** to obtain the **kernel.ir** file."
    checkout.commit(pair(page(zh), page(en)))
    checkout.commit({ZH: page(fixed := zh.replace("文建", "文件"))})
    assert answer(checkout, {fixed: en.replace("=1", "=0")}).json["refused"]
    assert answer(checkout, {fixed: en}).status == 0


def test_an_answer_may_spell_a_link_as_its_own_page_would(checkout):
    checkout.commit({"zh/a.md": page("# 指南"), "en/a.md": page("# Guide"), "zh/b.md": "# 乙\n", "en/b.md": "# B\n"})
    checkout.write({"zh/a.md": page("# 指南", source := "见[说明](b.md)和[网站](https://example.com/zh/x)。")})
    text = "See the [notes](../zh/b.md) and the [site](https://example.com/en/x)."
    assert answer(checkout, {source: text.replace("/x", "/y")}).json["refused"]
    assert answer(checkout, {source: text}).status == 0
    assert checkout.read("en/a.md") == page("# Guide", text.replace("../zh/", ""))


def test_an_answer_for_a_page_that_cannot_be_edited_is_refused_for_that_reason(checkout):
    checkout.commit(pair(page("# 指南", "先编译。"), page("# Guide", "Build first.")))
    checkout.commit({ZH: page("# 指南", "先测试。")})
    (task,) = checkout.json("docs", "sync")["tasks"]
    checkout.write({EN: b"# Guide\n\n\xff\n"})
    answers = json.dumps({"translations": [{"id": task["id"], "text": "Test first."}]})
    report = checkout.json("docs", "apply", "-", stdin=answers)
    assert "cannot be edited" in report["refused"][0]["reason"] and "UTF-8" in report["review"][0]["reason"]
