"""Markdown from agents, as HTML that can neither run nor fetch anything."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

# Lexers are regular expressions that hold the interpreter while they run, so only well-worn ones get a short text.
LANGUAGES = {
    "bash", "c", "cpp", "css", "diff", "go", "html", "java", "javascript", "js", "json", "jsx", "py", "python",
    "ruby", "rust", "sh", "shell", "sql", "toml", "ts", "tsx", "typescript", "yaml",
}  # fmt: skip
HIGHLIGHTED_CHARACTERS = 4_000
_FORMATTER = HtmlFormatter(nowrap=True)


def _highlighted(code: str, language: str, _: str) -> str:
    if language.lower() not in LANGUAGES or len(code) > HIGHLIGHTED_CHARACTERS:
        return ""
    return highlight(code, get_lexer_by_name(language.lower(), stripnl=False), _FORMATTER)


class Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Any other target stays visible as text. A relative one would point into the board."""
        return url.lower().startswith(("http://", "https://", "mailto:"))


def _link(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> Any:
    link = tokens[index]
    link.attrs |= {"target": "_blank", "rel": "noopener noreferrer", "title": link.attrs["href"]}
    return renderer.renderToken(tokens, index, *rest)


def _cell(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> Any:
    """The content policy allows no style attribute."""
    if style := tokens[index].attrs.pop("style", None):
        tokens[index].attrs["class"] = str(style).replace("text-align:", "align-")
    return renderer.renderToken(tokens, index, *rest)


_markdown = Markdown("commonmark", {"html": False, "breaks": True, "highlight": _highlighted})
# A link definition renders as nothing, and the human must see all that the agents read.
_markdown.enable(["table", "strikethrough"]).disable(["image", "reference"])
_markdown.add_render_rule("link_open", _link)
_markdown.add_render_rule("th_open", _cell)
_markdown.add_render_rule("td_open", _cell)


@lru_cache(maxsize=256)
def render(text: str) -> SafeString:
    html: str = _markdown.render(text.removeprefix("\ufeff"))
    # What scrolls sideways must be reachable by keyboard.
    return mark_safe(html.replace("<pre>", '<pre tabindex="0">').replace("<table>", '<table tabindex="0">'))
