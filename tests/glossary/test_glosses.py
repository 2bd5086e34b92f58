import pytest

from agent_tools.glossary.glosses import chinese_words, overlap, stem, unrendered

PAIRS = [
    ("日志级别：控制输出的详细程度。", "Log level: controls how much is printed."),
    ("缓存目录：保存编译产物。", "Cache folder: holds build products."),
    ("超时时间：超过后任务终止。", "Timeout: the task ends after it."),
    ("昇腾算子的尾块", "Tail blocks of Ascend operators"),
    ("今天的天气很冷。", "The weather is cold today."),
]


@pytest.mark.parametrize("chinese, english", PAIRS)
def test_a_text_shares_most_words_with_its_own_translation(chinese, english):
    others = [overlap(chinese, other).share for _, other in PAIRS if other != english]
    assert overlap(chinese, english).share > 0.5 > max(others)


def test_forms_of_a_word_share_a_stem():
    for forms in ("use used uses using", "copy copies copied", "run runs running", "configure Configuration"):
        assert len(set(map(stem, forms.split()))) == 1


def test_the_words_that_a_translation_lacks_are_named():
    assert unrendered("请先卸载驱动。", "Install the driver first.") == ["卸载"]


def test_addresses_tags_and_particles_are_no_words():
    assert [word.text for word in chinese_words('<a name="安装">[驱动的版本](目录.md)</a>')] == ["驱动", "版本"]
    assert overlap("`a` 1", "`a` 1").words == 0
