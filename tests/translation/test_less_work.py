"""Tasks bring the repository's own terms, and equal tasks need one answer."""

from tests.translation.flow import apply, page, states, sync

SENTENCES = {
    "先创建通信域再发送数据。": "Create a communicator before you send data.",
    "每个进程属于一个通信域。": "Each process belongs to one communicator.",
    "用完后销毁通信域。": "Destroy the communicator after use.",
    "- Board X2 训练系列产品/Board X2 推理系列产品": (
        "- Board X2 Training Series Products/Board X2 Inference Series Products"
    ),
}


def test_terms_come_from_sentences_anywhere_in_the_repository(checkout):
    files = {}
    for number, (zh, en) in enumerate([*SENTENCES.items(), *[("欢迎贡献。", "Contributions are welcome.")] * 60]):
        folder = "a" if number < len(SENTENCES) else "z"
        files |= {f"zh/{folder}/{number}.md": page(zh), f"en/{folder}/{number}.md": page(en)}
    checkout.commit(files)
    checkout.write({"zh/z/63.md": page("欢迎贡献。", "Board X2训练系列产品可以拆分通信域。")})
    (task,) = sync(checkout)["tasks"]
    terms = {term["zh"]: term["en"] for term in task["terms"]}
    assert terms["通信域"] == "communicator"
    assert terms["Board X2 训练系列产品"] == "Board X2 Training Series Products"


def three_pages_that_gain(checkout, text):
    titles = {"a": ("输入", "Input"), "b": ("输入", "Input"), "c": ("输出", "Output")}
    checkout.commit({f"zh/{name}.md": page(f"# {zh}") for name, (zh, _) in titles.items()})
    checkout.commit({f"en/{name}.md": page(f"# {en}") for name, (_, en) in titles.items()})
    checkout.commit({f"zh/{name}.md": page(f"# {zh}", text) for name, (zh, _) in titles.items()})


def test_one_answer_serves_equal_tasks(checkout):
    three_pages_that_gain(checkout, "地址需要按照硬件要求对齐。")
    first, *others = sync(checkout)["tasks"]
    assert [task["same_as"] for task in others] == [first["id"]] * 2
    assert checkout.run("docs", "sync").out.count("is now") == 1
    assert len(apply(checkout, {first["id"]: "地址"}).json["refused"]) == 1
    assert apply(checkout, {first["id"]: "Align the address as the hardware requires."}).status == 0
    assert set(states(checkout).values()) == {"in-sync"}


def test_a_short_text_is_asked_again_under_another_heading(checkout):
    three_pages_that_gain(checkout, "无。")
    answers = {task["id"]: f"No {task['source'][3]}." for task in sync(checkout)["tasks"] if not task["same_as"]}
    assert apply(checkout, answers).status == 0
    assert [checkout.read(f"en/{name}.md").split("\n")[2] for name in "abc"] == ["No a.", "No a.", "No c."]


def test_an_answer_reaches_no_page_outside_the_sync(checkout):
    three_pages_that_gain(checkout, "地址需要按照硬件要求对齐。")
    sync(checkout)
    (task,) = sync(checkout, "zh/a.md")["tasks"]
    assert apply(checkout, {task["id"]: "Align the address as the hardware requires."}).json["edited"] == ["en/a.md"]
