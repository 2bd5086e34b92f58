import time

import pytest

GUIDE = """# 指南

<a id="表1-Mask参数"></a><a name=old></a>

## \\_\\_aicore\\_\\_

## 示例

## 示例

## `Add` 接口（A2）

## 附录 { #appendix }

## 🚀 上手

<h2>网页标题</h2>

<!-- <a id="hidden"></a> -->
"""
HOSTED = "https://gitcode.com/cann/lib/blob"


@pytest.mark.parametrize(
    "anchor",
    [
        *("表1-Mask参数", "old", "__aicore__", "示例-1", "add-接口a2", "Add-接口A2", "%E7%A4%BA%E4%BE%8B"),
        *("appendix", "-上手", "上手", "网页标题", "top", ""),
    ],
)
def test_an_anchor_that_a_site_offers_resolves(docs, checkout, anchor):
    checkout.write({"手册/上 篇.md": GUIDE})
    assert docs.rules_for(f"[甲](手册/上%20篇.md#{anchor}) [乙](<./手册/上 篇.md#{anchor}>)\n") == []


@pytest.mark.parametrize("anchor", ["示例-2", "hidden", "Add-接口（A2）", "🚀-上手", "表1"])
def test_any_other_anchor_is_broken(docs, checkout, anchor):
    checkout.write({"guide.md": GUIDE})
    assert docs.rules_for(f"[甲](guide.md#{anchor})\n") == ["broken-anchor"]


def test_a_vitepress_site_keeps_punctuation_and_leaves_out_extensions(docs, checkout):
    home = "[甲](guide.md#Add-接口（A2）) [乙](/guide) [丙](guide.html)\n"
    checkout.write({"site/.vitepress/config.js": "", "site/guide.md": GUIDE, "site/index.md": home})
    assert docs.places() == []


def test_every_kind_of_link_to_a_missing_file_is_reported(docs):
    text = (
        '[a](a.md)\n\n![b](b.png "title")\n\n[c][label]\n\n[label]: c.md\n\n<img\n src="d.png">\n\n'
        "See <a HREF='e.md'>e</a>\n\n[![f](f.png)](../f.md)\n\n[g](my file.md)\n\n[the guide][lost]\n"
    )
    assert docs.rules_for(text) == ["broken-link"] * 8 + ["undefined-reference"]
    assert [found["line"] for found in docs.findings()] == [1, 3, 7, 10, 12, 14, 14, 16, 18]


def test_what_only_looks_like_a_broken_link_is_not_reported(docs, checkout):
    checkout.write({"src/a.cpp": "", "sub/README.md": "# Sub\n"})
    text = (
        "`[a](no.md)` a[i][j] [M][N] [必选][输入] <!-- <img src='no.png'> --> [b](https://example.com/no.md)\n\n"
        "[c](src/a.cpp#L3) [d](src) [e](sub/#sub) [f](/src/a.cpp?raw=1) [g](../../issues) [h]({{url}}) [i](mailto:a)\n"
    )
    assert docs.rules_for(text) == []


def test_links_through_symbolic_links_and_into_submodules_resolve(docs, checkout):
    checkout.commit({"real/a.md": "# A\n\n[b](b.md)\n", "real/b.md": "# B\n"})
    (checkout.root / "alias").symlink_to("real")
    (checkout.root / "a.md").symlink_to("real/a.md")
    checkout.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor")
    assert docs.rules_for("[1](alias/a.md#a) [2](a.md#a) [3](vendor/x.h) [4](alias/no.md)") == ["broken-link"]


def test_a_file_left_out_of_a_sparse_checkout_exists(docs, checkout):
    checkout.commit({"docs/a.md": "[b](../src/b.h) [c](../src)\n", "src/b.h": ""})
    checkout.git("sparse-checkout", "set", "docs")
    assert docs.places() == []


def test_absolute_links_are_checked_on_the_main_line_of_this_repository_only(docs, checkout):
    checkout.git("remote", "add", "origin", "git@gitcode.com:fork/lib.git")
    checkout.write({"a.md": "# A\n"})
    sound = f"[1]({HOSTED}/master/a.md#a) [2]({HOSTED}/v1.0/no.md) [3](https://gitcode.com/cann/else/blob/master/no.md)"
    broken = f"[4]({HOSTED}/master/no.md) <https://gitcode.com/fork/lib/tree/master/a.md#no>"
    assert docs.rules_for(f"{sound}\n\n{broken}\n") == ["broken-link", "broken-anchor"]


def test_settings_name_further_addresses_of_the_repository(docs, checkout):
    checkout.write({".cann-skills.yaml": "check: {repository_urls: ['https://git.example/team/ops']}"})
    assert docs.rules_for("[a](https://git.example/team/ops/-/blob/main/no.md)") == ["broken-link"]


def test_a_release_branch_may_link_to_a_file_that_only_the_main_line_has(docs, checkout):
    checkout.git("remote", "add", "origin", "https://gitcode.com/cann/lib")
    fork = checkout.commit({"old.md": "# Old\n"})
    checkout.git("update-ref", "refs/remotes/origin/master", checkout.commit({"new.md": "# New\n"}))
    checkout.git("checkout", "-q", "-b", "release", fork)
    checkout.write({"old.md": None, "page.md": f"[a]({HOSTED}/master/new.md)\n\n[b]({HOSTED}/master/old.md)\n"})
    assert docs.places() == ["page.md:3 broken-link"]
    time.sleep(0.06)
    assert docs.places() == docs.places() == ["page.md:3 broken-link"]
    checkout.git("update-ref", "-d", "refs/remotes/origin/master")
    assert docs.places() == ["page.md:1 broken-link", "page.md:3 broken-link"]


def test_a_broken_link_suggests_the_nearest_candidates(docs, checkout):
    checkout.write({"docs/setup.md": "# Setup\n\n## Build and run\n\n## Licence\n"})
    checkout.write({"page.md": "[a](setup.md) [b](docs/set-up.md) [c](docs/setup.md#build-run)"})
    assert [found["suggestions"] for found in docs.findings()] == [["docs/setup.md"]] * 2 + [["#build-and-run"]]


def test_a_link_to_an_empty_page_is_reported(docs, checkout):
    checkout.write({"blank.md": "\ufeff\n<!-- later -->\n", "titled.md": "# Title\n"})
    assert docs.rules_for("[a](blank.md) [b](titled.md)") == ["empty-page"]


def test_an_english_page_should_link_to_the_english_twin(docs, checkout):
    english = "[中文](a.md) [b](b.md) [c](c.md) [b in Chinese](b.md) [d](zh/d.md)\n"
    chinese = dict.fromkeys(["a.md", "b.md", "c.md", "zh/d.md"], "# 标题\n")
    checkout.write(chinese | {"a_en.md": english, "b_en.md": "# B\n", "en/d.md": "# D\n"})
    assert [(found["rule"], found["suggestions"]) for found in docs.findings()] == [
        ("link-language", ["b_en.md"]),
        ("link-language", ["en/d.md"]),
    ]


TWINS = {
    "zh/guide.md": "# 指南\n\n## 安装\n\n## 运行\n\n## Tiling\n",
    "en/guide.md": "# Guide\n\n## Installation\n\n## Running\n\n## Tiling\n",
    "zh/swapped.md": "# 指南\n\n## 安装\n\n## 运行\n",
    "en/swapped.md": "# Guide\n\n## Running\n\n## Installation\n",
    "zh/copied.md": "# 指南\n",
    "en/copied.md": "# 指南\n",
    "zh/page.md": "# 本页\n",
}


@pytest.mark.parametrize(
    ("link", "fixed"),
    [
        ("[Guide](../zh/guide.md)", "[Guide](guide.md)"),
        ('[Guide](/zh/guide.md#tiling "Title")', '[Guide](/en/guide.md#tiling "Title")'),
        ("[Setup](../zh/guide.md#安装)", "[Setup](guide.md#installation)"),
        ("[Guide][g]\n\n[g]: ../zh/guide.md", "[Guide][g]\n\n[g]: guide.md"),
        ('<a href="../zh/guide.md">Guide</a>', '<a href="guide.md">Guide</a>'),
        ("[Setup](../zh/swapped.md#安装)", None),
        ("[Guide](../zh/copied.md)", None),
        ("[Other language](../zh/page.md)", None),
        ("[Original](../zh/guide.md) | [Translation](guide.md)", None),
        ("Read the [Guide](../zh/guide.md) (in Chinese).", None),
        ("The [original](../zh/guide.md) prevails.", None),
        ("Chinese docs: [Guide][g]\n\n[g]: ../zh/guide.md", None),
        ("[指南](../zh/guide.md)", None),
        ("Edit [zh/guide.md](../zh/guide.md) first.", None),
    ],
)
def test_a_fix_points_a_link_at_the_english_twin_unless_chinese_may_be_meant(docs, checkout, link, fixed):
    checkout.write(TWINS | {"en/page.md": f"# Page\n\n{link}\n"})
    docs.fix()
    assert checkout.read("en/page.md") == f"# Page\n\n{fixed or link}\n"


def test_each_image_of_a_srcset_is_checked(docs, checkout):
    checkout.write({"a,1.png": "", "page.md": '<img src="a,1.png" srcset="a,1.png 1x, b.png 2x,c.png">\n'})
    assert [found["message"] for found in docs.findings()] == ["b.png does not exist", "c.png does not exist"]


def test_link_text_that_is_a_neighbours_title_is_reported(docs, checkout):
    pages = {"api/load.md": "# Load\n\nLoads.\n", "api/store.md": "# Store\n", "api/all.md": "# All\n\n## Load\n"}
    checkout.write(pages | {"api/intro.md": "# 概述\n", "far/cast.md": "# Cast\n"})
    text = "[Load](api/store.md)\n\n[Load](api/all.md) [Load](api/intro.md) [Cast](api/load.md) [Load](api/load.md)\n"
    assert docs.rules_for(text) == ["link-text"]
    assert docs.findings()[0]["suggestions"] == ["api/load.md"]


def test_a_chapters_name_may_lead_to_one_of_its_pages_in_a_sentence_but_not_in_the_contents(docs, checkout):
    checkout.write({"调试/调试.md": "# 调试\n", "调试/打印/打印.md": "# 打印\n"})
    checkout.write({"page.md": "详见[调试](调试/打印/打印.md)。\n\n- [调试](调试/打印/打印.md)\n"})
    assert docs.places() == ["page.md:3 link-text"]
