import pytest


def test_a_skipped_heading_level_is_reported(docs, checkout):
    checkout.write({"page.md": "## A\n\n### B\n\n##### C\n\n## D\n\n<h5>Motto</h5>\n"})
    assert docs.places() == ["page.md:5 heading-level"]


@pytest.mark.parametrize(
    "text",
    [
        "1. a\n1. b\n1. c\n",
        "0. a\n1. b\n",
        "1. a\n   1. x\n   2. y\n2. b\n   1. z\n",
        "1. a\n\n```\ncode\n```\n\n2. b\n\ntext\n\n1. c\n",
        "1. a\n2. b\n\n# Later\n\n7. c\n8. d\n",
    ],
)
def test_sound_numbering_is_left_alone(docs, text):
    assert docs.rules_for(text) == []


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("1. a\n3. b\n4. c\n", "1. a\n2. b\n3. c\n"),
        ("> 1) a\n> 2) b\n> 2) c\n", "> 1) a\n> 2) b\n> 3) c\n"),
        ("- x\n\t1. a\n\t3. b\n", "- x\n\t1. a\n\t2. b\n"),
        ("1. a\n3. b\n\ntext\n\n4. c\n", "1. a\n2. b\n\ntext\n\n3. c\n"),
    ],
)
def test_numbers_that_skip_or_repeat_are_fixed(docs, wrong, right):
    assert docs.fixed(wrong) == right


@pytest.mark.parametrize(
    "text",
    [
        "1. a\n2. b\n\n1. again\n",
        "1. a\n2. b\n3. c\n\n2. outer\n",
        "2019. a\n2024. b\n",
        "1. a\n3. b\n\n重复步骤3。\n",
        "1. a\n\ntext\n\n3. b\n",
        "8. a\n9. b\n9. c\n\n   under c\n",
    ],
)
def test_renumbering_that_could_change_the_meaning_is_left_to_a_person(docs, text):
    assert docs.fixed(text) == text
    assert [found["rule"] for found in docs.findings()] == ["list-number"]


@pytest.mark.parametrize(
    "text",
    [
        "0. 成功\n1. 失败\n3. 超时\n",
        "Exit codes:\n\n1. Failed\n2. Bad input\n4. Timed out\n",
        "1. 下载\n2. 解压\n4. 安装\n\n重复第四步。\n",
        "1. Get\n2. Unpack\n4. Install\n\nRepeat the fourth step.\n",
    ],
)
def test_numbers_that_are_values_or_are_cited_in_words_stay(docs, text):
    assert docs.fixed(text) == text
    assert [found["rule"] for found in docs.findings()] == ["list-number"]
