"""Each pair is compared as it stands, by the rules that also check answers."""

from pathlib import Path

import pytest
import yaml

from tests.translation.flow import EN, ZH, apply, page, pair, states, sync

FACTS = yaml.safe_load((Path(__file__).parent / "data" / "facts.yaml").read_text(encoding="utf-8"))
RIGHT, WRONG = 1, 2


def pages(side, text_of):
    return {f"{side}/{name}.md": page("# Notes", *text_of(case)) for name, case in FACTS.items()}


def name_of(path):
    return Path(path).stem


def mismatches(checkout, *options):
    found = checkout.json("docs", "status", *options)["pairs"]
    return {name_of(each["target"]): "; ".join(block["mismatch"]) for each in found for block in each["blocks"]}


def without_their_reason(reasons):
    return {name: reasons.get(name) for name, case in FACTS.items() if case[3] not in reasons.get(name, "")}


def test_right_translations_are_in_sync(checkout):
    checkout.commit(pages("zh", lambda case: case[:1]) | pages("en", lambda case: [case[RIGHT]]))
    assert mismatches(checkout) == {}
    assert set(states(checkout).values()) == {"in-sync"}


def test_wrong_translations_are_noticed_from_their_first_commit(checkout):
    checkout.commit(pages("zh", lambda case: case[:1]) | pages("en", lambda case: [case[WRONG]]))
    assert without_their_reason(mismatches(checkout)) == {}
    assert checkout.run("docs", "status").status == 1


def test_wrong_answers_are_refused_and_right_ones_written(checkout):
    checkout.commit(pages("zh", lambda _: []) | pages("en", lambda _: []))
    checkout.commit(pages("zh", lambda case: case[:1]))
    names = {task["id"]: name_of(task["source"]) for task in sync(checkout)["tasks"]}
    refused = apply(checkout, {task: FACTS[name][WRONG] for task, name in names.items()}).json["refused"]
    assert without_their_reason({names[each["id"]]: each["reason"] for each in refused}) == {}
    assert apply(checkout, {task: FACTS[name][RIGHT] for task, name in names.items()}).json["refused"] == []
    assert set(states(checkout).values()) == {"in-sync"}


TABLE = (
    "| 产品 | 读 | 写 |\n|-|-|-|\n| 训练产品 | {} | {} |",
    "| Product | Read | Write |\n|-|-|-|\n| Training | {} | {} |",
)
CODE = "```cmake\nadd_step({})  # 加入步骤\n```", "```cmake\nadd_step({})  # Add the step\n```"


@pytest.mark.parametrize(
    ("zh", "wrong", "right"),
    [
        (TABLE[0].format("√", "×"), TABLE[1].format("×", "√"), "| Training | √ | × |"),
        (TABLE[0].format("是", "否"), TABLE[1].format("Yes", "Yes"), "| Training | Yes | No |"),
        (TABLE[0].format(16, 32), TABLE[1].format(32, 16), "| Training | 16 | 32 |"),
        (CODE[0].format("proto"), CODE[1].format("prot"), "add_step(proto)  # Add the step"),
        ("```sh\nmake -j all\n```", "```sh\nmake -k all\n```", "make -j all"),
        ("```sh\n# 编译全部\nmake\n```", "```sh\n# 编译全部\nmake\n```", "# Build everything"),
    ],
    ids=["check marks", "yes and no", "swapped cells", "code beside a comment", "command", "Chinese comment"],
)
def test_a_mismatch_in_a_table_or_in_code_is_a_task_that_a_fix_closes(checkout, zh, wrong, right):
    checkout.commit(pair(page("# 配置", zh), page("# Settings", wrong)))
    report = sync(checkout)
    (task,) = report["tasks"]
    assert report["edited"] == []
    result = apply(checkout, {task["id"]: right})
    assert (result.status, result.json["trailers"]) == (0, [])
    assert checkout.read(EN) == page("# Settings", wrong.replace(task["old_target"], right))
    assert states(checkout) == {EN: "in-sync"}


@pytest.mark.parametrize(
    ("zh", "en"),
    [
        ("```text\n│   ├── a.c  # 主文件\n```", "```text\n|\u00a0  ├── a.c # Main file\n```"),
        ('```c\nputs("完成");\n```', '```c\nputs("Done");\n```'),
        ("设置 `DEBUG=1` 后阅读 `README.md`。", "Set `DEBUG` to `1`, then read `README_en.md`."),
        ("## 3. 运行", "## 2.3 Running"),
        ("可取 `1`、`2`、`3`、`4`。", "It can be 1 to 4."),
        ("分块为32×32。", "The tile is 32x32."),
        ("```text\nbank0：空\nsum（AIV）\n```", "```text\nbank0: empty\nsum (AIV)\n```"),
        ("输出为bf16，共100000个。", "The output is bfloat16_t, 10<sup>5</sup> in all."),
        ("[中文](README.md) | English", "[中文](README.md) | English"),
    ],
    ids=[
        "tree",
        "string",
        "code in other spans",
        "own numbering",
        "range",
        "times",
        "full width",
        "other forms",
        "language switch",
    ],
)
def test_what_a_translation_may_do_in_its_own_way_is_no_mismatch(checkout, zh, en):
    checkout.commit(pair(page("# 配置", zh), page("# Settings", en)))
    assert states(checkout) == {EN: "in-sync"}


def test_a_paragraph_that_the_translation_split_is_no_mismatch(checkout):
    zh = "先安装驱动和固件，并重启机器。默认使用 8 个核。"
    en = "Install the driver and the firmware first, and restart the machine.", "It uses 8 cores by default."
    checkout.commit(pair(page("# 安装", zh), page("# Installation", *en)))
    assert sync(checkout)["tasks"] == []


def test_a_mismatch_that_is_meant_is_closed_by_insisting_and_its_trailer(checkout, tmp_path):
    english = "Call 555 0100 for support."
    checkout.commit(pair(page("# 支持", "请拨打 400 获取支持。"), page("# Support", english)))
    (task,) = sync(checkout)["tasks"]
    (refusal,) = apply(checkout, {task["id"]: english}).json["refused"]
    assert refusal["may_insist"]
    (trailer,) = apply(checkout, {task["id"]: english}, insist=True).json["trailers"]
    checkout.commit(message=f"Keep the local number\n\n{trailer}")
    clone = type(checkout)(tmp_path / "clone")
    clone.git("pull", "-q", str(checkout.root))
    assert states(clone) == {EN: "in-sync"}
    clone.commit({EN: page("# Support", english.replace("0100", "0199"))})
    assert states(clone) == {EN: "stale"}


def test_a_baseline_closes_no_mismatch(checkout):
    checkout.commit(pair(page("使用 8 个核。"), page("It uses 4 cores.")), "Sync\n\nTranslation-Ready: true")
    assert states(checkout) == {EN: "stale"}


def test_with_a_base_only_what_the_change_brought_in_counts(checkout):
    zh, en = page("使用 8 个核，见 `a1`。", "缓存为 2 MB。"), page("It uses 4 cores, see `a1`.", "The cache has 2 MB.")
    checkout.commit(pair(zh, en))
    checkout.commit(pair(zh.replace("a1", "a2"), en.replace("a1", "a2")))
    assert mismatches(checkout, "--base", "HEAD~") == {}
    checkout.commit({EN: checkout.read(EN).replace("2 MB", "2 GB")})
    assert mismatches(checkout, "--base", "HEAD~") == {"README_en": "the Chinese says 2 MB, and the English says 2 GB"}


def test_a_long_page_gives_the_same_result_from_the_cache(checkout):
    zh, en = ([form.format(k) for k in range(10, 40)] for form in ("使用 {} 个核。", "It uses {} cores."))
    checkout.commit(pair(page(*zh), page(*en).replace("25 cores", "25 cores of 99")))
    assert mismatches(checkout) == mismatches(checkout) != {}
    checkout.write({EN: page(*en)})
    assert mismatches(checkout) == {}


def test_an_english_source_is_compared_too(checkout):
    files = {"README.md": page("It does not support 8 cores."), "README_zh.md": page("支持 8 个核。")}
    checkout.commit(files | {".cann-skills.yaml": "translation:\n  reverse: [README.md]\n"})
    assert "negation" in mismatches(checkout)["README_zh"]


def test_no_edit_is_made_to_a_block_that_would_still_be_wrong(checkout):
    checkout.commit(pair(page("不支持 8 个核。"), page("It supports 8 cores.")))
    checkout.commit({ZH: page("不支持 16 个核。")})
    (task,) = sync(checkout)["tasks"]
    assert (task["new_source"], checkout.read(EN)) == ("不支持 16 个核。", page("It supports 8 cores."))
