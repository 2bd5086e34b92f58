import pytest

SETTINGS = ".cann-skills.yaml"
GUIDE = """# 写作

| 正确写法 | 常见错误写法 | 说明 |
|---|---|---|
| `Ascend C` | `AscendC` | 带空格 |
| 不再 | 不在 | 同音 |
| 在 … 上 | 再 … 上 | 同音 |
| `Vector Core` / `Cube Unit` | `VecCore` / `CubeUnit` | 带空格 |
| 阈值 | 阀值 | 形近 |
"""


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("在AtlasA2/AtlasA3的AICore上用AscendC编程。", "在Atlas A2/Atlas A3的AI Core上用Ascend C编程。"),
        ("**Ascend950**、Ascend950PR与Ascend950DT", "**Ascend 950**、Ascend 950PR与Ascend 950DT"),
        ("FlashAttention fills L1/L2Cache on a Cube-core.", "Flash Attention fills L1/L2 Cache on a Cube Core."),
        ("*AscendC* 的 PIPE_FIXED 流水", "*Ascend C* 的 PIPE_FIX 流水"),
        ("K轴需显示补零，再对结果进行规约。", "K轴需显式补零，再对结果进行归约。"),
        ("取下一个分型的其实地址。", "取下一个分形的起始地址。"),
        ("精度会收到影响，可改用微缩缩放。", "精度会受到影响，可改用微缩放。"),
        ("此处不在赘述。改值表示步长。", "此处不再赘述。该值表示步长。"),
        ("累加再UB上完成。", "累加在UB上完成。"),
        ("与上一代不同地，它可以简洁的描述布局。", "与上一代不同的是，它可以简洁地描述布局。"),
        ("在GM上完成使用原子加完成求和。", "在GM上使用原子加完成求和。"),
        ("详细参考使用示例与接口请参考手册。", "详细使用示例与接口请参考手册。"),
        ("Utilties: one utilty per bloc, if ture.", "Utilities: one utility per block, if true."),
        ("TreeVistor, RowMajor/ColumMajor/zN, Datacopy", "TreeVisitor, RowMajor/ColumnMajor/zN, DataCopy"),
        ("Getile takes loadDataPrams: height and wight.", "GetTile takes loadDataParams: height and width."),
        ("| 型号 |\n|---|\n| AtlasA2 |", "| 型号 |\n|---|\n| Atlas A2 |"),
        ('<td title="a AICore b">用AICore</td>', '<td title="a AICore b">用AI Core</td>'),
        ("[AscendC指南](https://example.com/AscendC)", "[Ascend C指南](https://example.com/AscendC)"),
    ],
)
def test_a_wrong_form_in_prose_is_fixed(docs, wrong, right):
    assert docs.fixed(wrong + "\n") == right + "\n"


@pytest.mark.parametrize(
    "text",
    [
        "`AtlasA2`、Arch::AtlasA2、AscendC::Add、MmadAtlasA2、AscendC\\_op与Ascend950PR_9599",
        "L2Cache.csv、docs/AscendC/a、./AICore、https://example.com/?q=a+AscendC 与 <https://a.example/AscendC>",
        "FlashAttention-2、-DARCH=Ascend950、--soc-Ascend950、AICore()与Ascend950*",
        "Copy\\<AtlasA2, half\\> 和 Copy&lt;int, AtlasA2&gt;",
        "AscendC命名空间；命名空间为AscendC；the AscendC namespace",
        "```cpp\nusing namespace AscendC;\n```\n\n    AICore\n\n$L2Cache + 1$",
        "<code> AICore </code> <!-- AICore -->\n\n<pre>\n\n AICore\n</pre>",
        "---\nname: AscendC\n---\n\n## 架构 { #AICore }",
        "见[AscendC]。\n\n[AscendC]: https://example.com",
        "不要写成AscendC。Write Atlas A2, not AtlasA2. “分型”是错字。",
        "✅ AI Core / ❌ AICore；ture → true",
        "部分型号不在列表中，遵守编码规约。",
        "终端显示不同地址。修改值后再写到GM上，完成使用后释放。",
        "它不在支持范围内，也不在使用中。",
        "收到中断后不会影响结果。给出一个简洁的描述，再加上示例。",
        "但其实地址无需对齐，需要显示调用栈。",
        "见[[AscendC入门]]。",
        "A fea-ture of the future, in blocks.",
    ],
)
def test_sound_text_is_left_alone(docs, text):
    assert docs.rules_for(text + "\n") == []


@pytest.mark.parametrize(
    "text",
    [
        "- metrics：采集哪些指标，取值如下：\n\n  - Memory：带宽。\n  - L2Cache：命中率。",
        "| 名称 | 说明 |\n|---|---|\n| MemoryUB | 带宽 |\n| **L2Cache** | 命中率 |",
        "| Option | Meaning |\n|---|---|\n| L2Cache | Hit rate |",
        "## L2Cache\n\n```bash\nprof --metrics L2Cache\n```",
        "| 模板 | 架构 |\n|---|---|\n| `Copy<Arch::AtlasA2>` | AtlasA2 + Ascend950 |\n| CopyTla | Ascend950 |",
        "架构与宏的对应：AtlasA2→2201。",
        "将指标配置为Memory或L2Cache。",
        "Set the metric to L2Cache first.",
        "Use the Ascend950 tag.",
        "使用--core AICore运行。",
        "AICore(%)表示利用率。",
        "报错信息为：AICore kernel failed。",
        "支持Default、L2Cache、Memory、PipeUtilization等。",
        "见[指南](<a.md>)和[指南](AscendC 指南)。",
        "见[[AscendC]]和[指南][AscendC]。",
        "见[AscendC](https://example.com/AscendC/index.html)。",
        "{{< include AscendC >}}",
    ],
)
def test_a_form_that_may_be_a_literal_is_not_respelt(docs, text):
    assert docs.fixed(f"运行于AICore上。\n\n{text}\n") == f"运行于AI Core上。\n\n{text}\n"


@pytest.mark.parametrize(
    "text", ["模板不在通过因子切分。", "The wight of it.", "设置loadDataPrams.repeat。", "芯片版本（如：Ascend950）"]
)
def test_a_doubtful_form_is_reported_and_not_fixed(docs, text):
    assert docs.fixed(text) == text
    assert docs.places() == ["page.md:1 term"]


def test_an_api_may_bear_a_wrong_form_as_its_name(docs, checkout):
    checkout.write({"api/AICore.md": "# AICore\n\n设置AICore的配置。\n", "list.md": "[AICore](api/AICore.md)\n"})
    assert docs.places() == []


def test_rows_in_agents_md_report_without_fixing_or_widening_a_built_in_context(docs, checkout):
    checkout.write({"AGENTS.md": GUIDE})
    text = "阀值不在范围内，再搬到UB上。\n\nCubeUnit与`VecCore`\n"
    assert docs.fixed(text) == text
    assert [(found["path"], found["suggestions"]) for found in docs.findings()] == [
        ("page.md", ["阈值"]),
        ("page.md", ["Cube Unit"]),
    ]


def test_a_table_of_wrong_forms_in_html_is_left_alone(docs):
    head = "<table>\n<tr><th>正确写法</th><th>错误写法</th></tr>\n"
    assert docs.rules_for(head + "<tr>\n<td>AI Core</td>\n<td>AICore</td>\n</tr>\n</table>\n") == []


def test_settings_add_terms_with_contexts_and_switch_others_off(docs, checkout):
    terms = "    - {right: 登录, wrong: [登陆], unless: ['(台风|抢滩)…~'], fix: true}\n"
    checkout.write({SETTINGS: f"glossary:\n  disable: [ascend-c, AICore]\n  terms:\n{terms}", "AGENTS.md": GUIDE})
    assert docs.fixed("台风今天登陆。请登陆AscendC的AICore。") == "台风今天登陆。请登录AscendC的AICore。"
    assert docs.places() == []


def test_a_form_inside_its_own_right_form_is_not_fixed_again(docs, checkout):
    checkout.write({SETTINGS: "glossary:\n  terms:\n    - {right: 昇腾处理器, wrong: 处理器, fix: true}\n"})
    assert docs.fixed("处理器很快。") == "昇腾处理器很快。"


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ("glossary: {disable: [no-such]}", "no-such"),
        ("glossary: {terms: [{right: a}]}", "wrong"),
        ("glossary: {terms: [{right: a, wrong: b, only: [nothing]}]}", "only"),
        ("check: {disable: [terms]}", "check.disable[0]"),
    ],
)
def test_a_mistake_in_the_settings_is_named(checkout, settings, named):
    checkout.write({SETTINGS: settings})
    run = checkout.run("docs", "check")
    assert run.status == 2
    assert named in run.err
    assert run.err.count("\n") == 1


@pytest.mark.parametrize(
    "user",
    [
        {"b.md": '[a]({{< relref "a.md#运行于aicore" >}})\n'},
        {"b.md": "!!! note\n\n    见[a](a.md#%E8%BF%90%E8%A1%8C%E4%BA%8Eaicore)\n"},
        {"mkdocs.yml": "nav: [a.md#运行于aicore]\n"},
    ],
)
def test_a_heading_stays_if_a_link_that_we_cannot_edit_uses_it(docs, checkout, user):
    checkout.write(user | {"a.md": "## 运行于AICore\n\n使用AICore。\n"})
    docs.fix()
    assert checkout.read("a.md") == "## 运行于AICore\n\n使用AI Core。\n"
