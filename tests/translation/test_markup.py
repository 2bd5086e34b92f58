"""Site syntax and reference links keep their form, and their words are translated."""

import pytest

from tests.translation.flow import EN, ZH, apply, page, pair, states, sync

WORDS = {
    "安装之后阅读": "After installing, read the ",
    "先阅读": "First read the ",
    "先备份数据。": "Back up the data first.",
    "先停止服务。": "Stop the service first.",
    "源码安装": "From source",
    "小心": "Careful",
    "警告": "Warning",
    "安装与升级": "Install and Upgrade",
    "。": ".",
}


def translate(text, more=()):
    for chinese, english in [*dict(more).items(), *WORDS.items()]:
        text = text.replace(chinese, english)
    return text


def synced(checkout, old, english, new, more=()):
    """The report of answering every task, and the translation afterwards."""
    checkout.commit(pair(page("# 简介", old), page("# Overview", english)))
    checkout.commit({ZH: page("# 简介", new)})
    report = sync(checkout)
    if report["tasks"]:
        report = apply(checkout, {task["id"]: translate(task["new_source"], more) for task in report["tasks"]}).json
    return report, checkout.read(EN).removeprefix("# Overview\n\n").removesuffix("\n")


FORMS = {
    "a Hugo shortcode": '{{< note title="小心" icon="star" >}}\n先备份数据。\n{{< /note >}}',
    "a shortcode's argument": '{{% tab "小心" %}}\n\n先备份数据。\n\n{{% /tab %}}',
    "a shortcode that names a page": '先备份数据。{{< ref "安装.md" >}} {{< tab name="小心" >}}',
    "a Liquid tag": '{% hint style="info" caption="小心" %}\n先备份数据。\n{% endhint %}',
    "a title in brackets": ":::note[小心]\n\n先备份数据。\n\n:::",
    "a bare title": "::: tip 小心\n先备份数据。\n:::",
    "a MyST directive": ":::{admonition} 小心\n先备份数据。\n:::",
    "an admonition": '!!! note "小心"\n\n    先备份数据。',
    "a tight admonition": '??? note "小心"\n    先备份数据。',
    "a tab": '=== "小心"\n\n    先备份数据。',
    "a fence's title": '```sh title="小心"\nls\n```\n\n先备份数据。',
    "a code group's title": "```sh [小心]\nls\n```\n\n先备份数据。",
    "a component": 'import Tabs from "tabs";\n\n<TabItem value="源码" label="小心">\n\n先备份数据。\n\n</TabItem>',
    "a component's list": '<Nextra.Tabs items={["小心", "pip"]}>\n\n先备份数据。\n\n</Nextra.Tabs>',
    "an attribute of any name": '<Card hint="小心" icon="star" />\n\n先备份数据。',
    "a list of attributes": '![Logo](a.png){ title="小心" width="30" }\n\n先备份数据。',
    "an expression": "{/* 小心 */} 先备份数据。{props.version}",
    "a wiki link": "先备份数据。[[入门|小心]]",
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("is_new", [False, True], ids=["reworded", "new"])
def test_the_words_are_translated_and_the_syntax_stays(checkout, form, is_new):
    old, new = "`a`" if is_new else form, form.replace("小心", "警告").replace("备份数据", "停止服务")
    report, english = synced(checkout, old, translate(old), f"`a`\n\n{new}" if is_new else new)
    assert (report["refused"], english.removeprefix("`a`\n\n")) == ([], translate(new))
    checkout.commit()
    assert states(checkout) == {EN: "in-sync"}


BROKEN = {
    "a lost shortcode": ("a Hugo shortcode", {"\n{{< /note >}}": ""}),
    "a shortcode run into the text": ("a Hugo shortcode", {">}}\n": ">}} "}),
    "a changed value": ("a Hugo shortcode", {"star": "moon"}),
    "a lost bracket": ("a title in brackets", {"警告]": "Warning"}),
    "another kind of container": ("a bare title", {"tip": "warning"}),
    "a lost end": ("a bare title", {"。\n:::": "。"}),
    "lost quotes": ("an admonition", {'"警告"': "Warning"}),
    "a quote in a title": ("a fence's title", {"警告": 'A "warning"'}),
    "a value left in Chinese": ("a component", {'label="警告"': 'label="警\u200b告"'}),
    "a comment that comes to light": ("an expression", {"{/* 警告 */}": "Warning"}),
    "a translated key": ("a component", {'"源码"': '"source"'}),
}


@pytest.mark.parametrize(("name", "mistake"), BROKEN.values(), ids=BROKEN)
def test_an_answer_that_breaks_the_syntax_is_refused(checkout, name, mistake):
    old = FORMS[name]
    report, english = synced(checkout, old, translate(old), old.replace("小心", "警告"), mistake)
    assert (len(report["refused"]), english) == (1, translate(old))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('```admonish tip title="小心"\nls\n```', '````admonish warning title="小心"\nls\n````'),
        (":::note[小心]", ":::danger[小心]"),
        ('<TabItem value="a" label="小心">', '<TabItem value="b" label="小心">'),
        ('{{< note title="小心" icon="star" >}}', '{{< note title="小心" icon="moon" >}}'),
    ],
)
def test_a_change_of_the_syntax_alone_keeps_the_translated_title(checkout, old, new):
    report, english = synced(checkout, old, translate(old), new, {"小心": "never asked"})
    assert (report["tasks"], english) == ([], translate(new))


@pytest.mark.parametrize(
    ("label", "given", "written"),
    [
        ("手册", "[handbook][手册]", "[handbook][手册]"),
        ("手册", "[handbook]", None),
        ("手册", "[handbook][guide]", None),
        ("handbook", "[handbook]", "[handbook]"),
        ("handbook", "[manual][手册]", "[manual][handbook]"),
        ("handbook", "manual", None),
    ],
)
def test_a_reference_link_has_to_reach_its_definition(checkout, label, given, written):
    form = "{}{}。\n\n[{}]: https://example.com/g".format
    old = translate(form("先阅读", f"[handbook][{label}]", label))
    new = form("安装之后阅读", "[手册]", "手册")
    report, english = synced(checkout, form("先阅读", "[手册]", "手册"), old, new, {"[手册]": given})
    assert bool(report["refused"]) == (written is None)
    assert english == (translate(form("安装之后阅读", written, label)) if written else old)


OWN = {
    "an id in the answer": ("## 安装", "## Install {#setup}", "## 安装与升级", "Install and Upgrade {#setup}", None),
    "an id": (
        "## 安装",
        "## Install {#setup}",
        "## 安装与升级",
        "Install and Upgrade",
        "## Install and Upgrade {#setup}",
    ),
    "an id, with no translator": ("## 安装", "## Install {#setup}", "## API", "", "## API {#setup}"),
    "an id, where the source gets one": ("## 安装", "## Install {#a}", "## 安装 {#b}", "", "## Install {#a}"),
    "an anchor": ("安装", '<a id="x"></a>Install', "卸载", "Uninstall", '<a id="x"></a>Uninstall'),
    "bold": ("安装驱动", "Install the **driver**", "卸载驱动", "Uninstall the driver", "Uninstall the **driver**"),
    "a link": ("安装驱动", "Install the [driver](d.md)", "卸载驱动", "Remove the driver", "Remove the [driver](d.md)"),
    "a footnote's label": ("安装[^注]", "Install[^note]", "卸载[^注]", "Uninstall[^注]", "Uninstall[^note]"),
    "bold beside a number": ("共 4 个核", "**4** cores in all", "共 8 个核", "", "**8** cores in all"),
}


@pytest.mark.parametrize(("old", "english", "new", "given", "wanted"), OWN.values(), ids=OWN)
def test_what_the_translation_added_stays(checkout, old, english, new, given, wanted):
    report, result = synced(checkout, old, english, new, {new.removeprefix("## "): given})
    assert (report["refused"], report["tasks"], result) == ([], [], wanted or f"## {given}")
    checkout.commit()
    assert states(checkout) == {EN: "in-sync"}


def test_an_mdx_page_keeps_its_imports_when_it_is_translated_into_chinese(checkout):
    imports = "import Tabs from '@theme/Tabs';\nimport { Card, Note } from './parts';"
    checkout.commit(
        {".cann-skills.yaml": "translation: {reverse: ['*.mdx']}", "a_en.mdx": "# API\n", "a.mdx": "# API\n"}
    )
    checkout.commit({"a_en.mdx": page(imports, "# API")})
    assert (sync(checkout)["tasks"], checkout.read("a.mdx")) == ([], page(imports, "# API"))
