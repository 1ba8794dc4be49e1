"""Every relative link in the docs leads to a file, and to a heading in it."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    return [urlsplit(target) for child in inline if (target := child.attrGet("href") or child.attrGet("src"))]


def anchors(page):
    """As GitHub makes them."""
    parsed = tokens(page)
    headings = (parsed[at + 1] for at, token in enumerate(parsed) if token.type == "heading_open")
    titles = ("".join(child.content for child in heading.children) for heading in headings)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_a_pages_links_lead_somewhere(page):
    for link in links(page):
        if not link.scheme:
            target = page.parent / unquote(link.path) if link.path else page
            assert target.exists(), link.geturl()
            assert not link.fragment or link.fragment in anchors(target), link.geturl()


def test_every_page_is_listed_by_the_readme_or_the_index():
    indexes = (ROOT / "README.md", ROOT / "docs/reference/README.md")
    listed = {(index.parent / link.path).resolve() for index in indexes for link in links(index)}
    assert set(PAGES) - listed <= set(indexes)


def test_every_page_that_the_source_names_is_there():
    folders = ("rooms", "claims", "secrets_gate", "bridge", "meatproxy_site", "templates", "static", ".ci", ".github")
    files = (
        file for folder in folders for file in (ROOT / folder).rglob("*") if file.is_file() and file.suffix != ".pyc"
    )
    named = {found.decode() for file in files for found in re.findall(rb"\bdocs/[\w/-]+\.md[#\w-]*", file.read_bytes())}
    assert named
    for link in map(urlsplit, named):
        assert (ROOT / link.path).exists(), link.geturl()
        assert not link.fragment or link.fragment in anchors(ROOT / link.path), link.geturl()
