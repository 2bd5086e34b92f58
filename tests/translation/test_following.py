"""Links to a heading whose anchor a sync changes, and what a commit takes after several runs."""

import pytest

from tests.translation.flow import answer, page, states, sync

GUIDE, FAQ = "docs/{}/guide.md", "docs/{}/faq.md"


def guide(heading, link="编译"):
    return page("# 指南", f"见[编译](#{link})。", f"## {heading}", "共 4 核。")


@pytest.fixture
def site(checkout):
    checkout.commit(
        {
            GUIDE.format("zh"): guide("编译"),
            GUIDE.format("en"): page("# Guide", "See [building](#building).", "## Building", "With 4 cores."),
            FAQ.format("zh"): page("# 问题", "用 `make` [编译](guide.md#编译)。", "共 2 个文件。"),
            FAQ.format("en"): page("# Questions", "[Build](guide.md#building) with `make`.", "With 2 files."),
        }
    )
    return checkout


def test_links_follow_an_id_that_the_sync_copies_into_a_heading(site):
    site.commit({GUIDE.format("zh"): guide("编译 { #build }", "build")})
    assert sync(site)["edited"] == [FAQ.format("en"), GUIDE.format("en")]
    assert "[Build](guide.md#build) with" in site.read(FAQ.format("en"))
    assert "See [building](#build)." in site.read(GUIDE.format("en"))
    assert sync(site)["edited"] == []
    sync(site, "--commit")
    assert site.git("status", "--short") == ""


def test_a_page_that_was_not_named_gets_only_its_link_and_stays_stale(site):
    faq = site.read(FAQ.format("zh")).replace("2", "3")
    site.commit({GUIDE.format("zh"): guide("编译样例", "编译样例"), FAQ.format("zh"): faq})
    answer(site, {"编译样例": "Building the Examples"}, GUIDE.format("zh"), apply_options=["--commit"])
    assert site.read(FAQ.format("en")).endswith("(guide.md#building-the-examples) with `make`.\n\nWith 2 files.\n")
    assert site.git("status", "--short") == ""
    assert states(site) == {GUIDE.format("en"): "in-sync", FAQ.format("en"): "stale"}


def test_a_commit_takes_the_pages_that_the_cache_knows_to_be_in_sync(checkout):
    def pages(language, text):
        return {f"docs/{language}/{number}.md": page(text) for number in range(15)}

    checkout.commit(pages("zh", "共 4 核。") | pages("en", "With 4 cores."))
    checkout.commit(pages("zh", "共 8 核。"))
    assert [len(sync(checkout)["edited"]) for _ in range(3)] == [15, 0, 0]
    sync(checkout, "--commit")
    assert checkout.git("status", "--short") == ""
