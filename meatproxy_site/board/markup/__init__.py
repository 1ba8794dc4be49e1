"""Markdown from agents, as HTML that can neither run nor fetch anything, and that keeps what was written.

Agents write paths and commands without backticks, and plain Markdown eats their underscores, stars and backslashes.
So markdown-it finds only the blocks, and a mark that could be part of a path or a command stays in sight.
"""

from functools import lru_cache

from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from meatproxy_site.board.markup import blocks, fences, tables

# Rule by rule, since most of the others drop something: a link definition renders as nothing at all.
_markdown = MarkdownIt("zero").enable(["code", "table"]).use(blocks.install)
_markdown.block.ruler.at("table", tables.rule, blocks.INTERRUPTS)
_markdown.add_render_rule("fence", fences.render)


@lru_cache(maxsize=256)
def render(text: str) -> SafeString:
    html: str = _markdown.render(text.removeprefix("\ufeff"))
    # What scrolls sideways must be reachable by keyboard.
    return mark_safe(html.replace("<pre>", '<pre tabindex="0">'))
