"""Every relative link in the docs leads to a file and a heading, and every command in a guide parses."""

import re
import shlex
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from meatproxy_site.cli import overview

ROOT = Path(__file__).resolve().parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
GUIDES = [ROOT / f"docs/{name}.md" for name in ("get-started", "pair", "team", "review", "secrets", "troubleshooting")]
WORDS_A_MINUTE = 200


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


def commands(page):
    """The words after `meat-proxy` in each line of a shell block, and in each code span."""
    parsed = tokens(page)
    lines = [line for token in parsed if token.info in ("sh", "console") for line in token.content.splitlines()]
    spans = [child.content for token in parsed for child in token.children or () if child.type == "code_inline"]
    found = (re.fullmatch(r"(?:\$ )?(?:[A-Z_]+=\S+ )*meat-proxy (.+)", text) for text in (*lines, *spans))
    return [shlex.split(match[1], comments=True) for match in found if match]


@pytest.mark.parametrize("page", [ROOT / "README.md", *GUIDES], ids=lambda page: page.name)
def test_each_command_in_a_guide_is_one_that_the_program_takes(page):
    parsers, shown = overview.parsers(), commands(page)
    assert shown
    for verb, *arguments in shown:
        assert verb in parsers
        if arguments:  # Prose may name a verb without those that it requires.
            parsers[verb].parse_args(arguments)


def test_the_guides_take_twenty_minutes_to_read():
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in GUIDES) <= 20 * WORDS_A_MINUTE
