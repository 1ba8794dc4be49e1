"""Fenced code."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from markdown_it.token import Token
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name

from meatproxy_site.board.markup import inline

# Lexers are regular expressions that hold the interpreter while they run, so only well-worn ones get a short text.
LANGUAGES = {
    "bash", "c", "cpp", "css", "diff", "go", "html", "java", "javascript", "js", "json", "jsx", "py", "python",
    "ruby", "rust", "sh", "shell", "sql", "toml", "ts", "tsx", "typescript", "yaml",
}  # fmt: skip
HIGHLIGHTED_CHARACTERS = 4_000
_FORMATTER = HtmlFormatter(nowrap=True)


def render(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    """Whatever follows the opening is shown above the code, unless it only names the language."""
    opening, code = tokens[index].info.strip(), tokens[index].content
    caption = "" if opening.lower() in {"", *LANGUAGES} else f'<p class="caption">{inline.plain(opening)}</p>'
    return f"{caption}<pre><code>{_highlighted(code, opening.lower().partition(' ')[0])}</code></pre>\n"


def _highlighted(code: str, language: str) -> str:
    if language not in LANGUAGES or len(code) > HIGHLIGHTED_CHARACTERS:
        return inline.plain(code)
    return inline.in_order(highlight(code, _lexer(language), _FORMATTER))


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language, stripnl=False)
