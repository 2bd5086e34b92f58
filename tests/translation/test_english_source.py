"""Chinese often needs a negation where English has none. That is no mismatch, and an added one still is."""

import pytest

from tests.translation.flow import page

# The English, a right translation, and one that denies or allows the wrong thing.
CASES = {
    "gone": (
        "The source is gone, so skip the page.",
        "原文已不存在，因此跳过该页面。",
        "原文已不存在，因此不能跳过该页面。",
    ),
    "alone": (
        "It builds here and leaves the cache alone.",
        "在这里编译，不会改动缓存。",
        "不在这里编译，不会改动缓存。",
    ),
    "left-out": (
        "Untracked files are included and ignored ones left out.",
        "包含未跟踪的文件，不含被忽略的文件。",
        "不包含未跟踪的文件，不含被忽略的文件。",
    ),
    "open": ("It sends the open tasks.", "发送未完成的任务。", "不会发送未完成的任务。"),
    "oldest": ("It deletes what was used longest ago.", "删除最久未使用的内容。", "不会删除最久未使用的内容。"),
    "silent": (
        "The manual is silent, so the model chooses.",
        "手册没有提到，因此由模型选择。",
        "手册没有提到，因此模型不能选择。",
    ),
    "can-never": ("Settings can never name a host.", "配置中不能指定主机。", "配置中可以指定主机。"),
    "never-or": ("It is never copied or moved.", "它不会被复制，也不会被移动。", "它会被复制和移动。"),
    "nowhere": ("The link leads nowhere.", "链接没有目标。", "不能使用链接，链接没有目标。"),
    "neither": (
        "The new one supports convolution. Neither has run.",
        "新版本支持卷积。两者都没有运行过。",
        "新版本不支持卷积。两者都没有运行过。",
    ),
    "chooses": ("The model chooses.", "由模型选择。", "模型不能选择。"),
    "supports": ("This chip supports convolution.", "该芯片支持卷积。", "该芯片不支持卷积。"),
}


@pytest.mark.parametrize(("column", "stale"), [(1, set()), (2, set(CASES))], ids=["right", "wrong"])
def test_only_a_negation_that_changes_the_meaning_is_a_mismatch(checkout, column, stale):
    checkout.commit(
        {".cann-skills.yaml": "translation: {reverse: [en]}"}
        | {f"en/{name}.md": page("# Notes", case[0]) for name, case in CASES.items()}
        | {f"zh/{name}.md": page("# 说明", case[column]) for name, case in CASES.items()}
    )
    pairs = checkout.json("docs", "status")["pairs"]
    assert len(pairs) == len(CASES)
    assert {pair["target"] for pair in pairs if pair["state"] != "in-sync"} == {f"zh/{name}.md" for name in stale}


@pytest.mark.parametrize("english_is_source", [True, False])
@pytest.mark.parametrize(("old", "new"), [("11 13 17 19", "11 17 19"), ("11 17 19", "11 13 17 19")])
def test_an_item_comes_or_goes_with_the_spacing_of_the_translation(checkout, english_is_source, old, new):
    def pages(items):
        english = page("# Notes", f"These pass: {items.replace(' ', ', ')}.")
        return {"en/a.md": english, "zh/a.md": page("# 说明", f"以下通过：{items.replace(' ', '、')}。")}

    source, target = ("en/a.md", "zh/a.md") if english_is_source else ("zh/a.md", "en/a.md")
    checkout.commit(pages(old) | {".cann-skills.yaml": f"translation: {{reverse: [{'en' * english_is_source}]}}"})
    checkout.commit({source: pages(new)[source]})
    checkout.run("docs", "sync")
    assert checkout.read(target) == pages(new)[target]
