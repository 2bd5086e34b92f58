"""Code blocks that are added, deleted, moved and rewritten, with lines that move from one to another."""

import random

import pytest

from tests.translation.flow import EN, ZH, apply, sync

WORDS = {
    "编译样例": "Build the example",
    "安装依赖": "Install the dependencies",
    "运行测试": "Run the tests",
    "删除缓存": "Delete the cache",
    "打印日志": "Print the log",
    "设置环境变量": "Set the environment variables",
    "下载数据": "Download the data",
    "检查结果": "Check the result",
}
COMMANDS = ["make", "make clean", "cd build", "ls -l", "./run 1", "./run 2", "echo done", "cmake ..", "pwd", "git pull"]


def page(blocks):
    fenced = (block if isinstance(block, str) else "\n".join([*block, "```"]) for block in blocks)
    return "\n\n".join(["# 1", *fenced]) + "\n"


def in_english(text):
    for chinese, english in WORDS.items():
        text = text.replace(chinese, english)
    return text.replace("：", ":")


def two_versions(seed):
    rng = random.Random(seed)
    words = rng.sample(list(WORDS), len(WORDS))

    def line():
        return rng.choice(COMMANDS) + (f"  # {words.pop()}" if words and rng.random() < 0.25 else "")

    def block():
        if words and rng.random() < 0.3:
            return words.pop() + "："
        return [rng.choice(["```bash", "```sh"]), *(line() for _ in range(rng.randint(1, 4)))]

    blocks = [block() for _ in range(3)]
    before = page(blocks)
    for _ in range(2):
        blocks.insert(rng.randint(0, len(blocks)), block())
    gone = blocks.pop(rng.randrange(len(blocks)))
    for heir in [each for each in blocks if isinstance(each, list) and isinstance(gone, list)][:1]:
        heir.insert(rng.randint(1, len(heir)), gone[-1])
    return before, page(blocks)


@pytest.mark.parametrize("seed", range(25))
def test_a_sync_with_open_tasks_leaves_a_page_that_the_answers_finish(checkout, seed):
    assert_finished(checkout, *two_versions(seed))


def test_a_line_that_moves_into_a_new_block_brings_no_half_of_it(checkout):
    kept = ["```bash", "make", "make clean"]
    before = page([kept, ["```text", "a.md:3: warning", "  | ^^^^^^"]])
    new = ["```console", "$ check", "b.md:7: warning", "  |      ^^^^^^", "$ ls  # 检查结果", "b.md"]
    assert_finished(checkout, before, page([new, "编译样例：", kept]))


def assert_finished(checkout, before, after):
    checkout.commit({ZH: before, EN: in_english(before)})
    checkout.commit({ZH: after})
    first = sync(checkout)
    assert first["review"] == []
    if first["tasks"]:
        apply(checkout, {task["id"]: in_english(task["new_source"]) for task in first["tasks"]})
    assert checkout.read(EN) == in_english(after)


def test_equal_lines_that_a_sync_wrote_are_each_paired_with_their_own(checkout):
    synced = ["$ cann-skills docs sync", "edited docs/en/guide.md"]
    task = ["task 4f30ab6b  docs/zh/guide.md:14", "  was    a", "  read   b", "  is now c", "1 file edited"]
    run = ["$ cann-skills run kernel/add.asc", *(f"error: kernel/add.asc:{line}: a race" for line in range(9))]
    before = page([["```text", *synced, *task], "编译样例：", ["```text", *run]])
    rest = ["...", *synced, "...", "$ cann-skills profile kernel/exp.asc", "...", "Wrote timeline.html"]
    assert_finished(checkout, before, page(["编译样例：", ["```console", "$ demo", "...", *run, *rest], "运行测试："]))
    assert checkout.run("docs", "status").out == "1 in-sync\n"
