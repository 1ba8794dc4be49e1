"""Paragraphs, lists, headings, quotes and rules, each only where its mark cannot be part of a command or its output."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from meatproxy_site.board.markup import inline

Rule = Callable[[StateBlock, int, int, bool], bool]
# In markdown-it's words: the block may begin with no blank line before it.
INTERRUPTS: Any = {"alt": ["paragraph"]}
# Two levels to a list. markdown-it drops whatever lies deeper than 20.
DEEPEST = 16
# Not a crontab's stars, nor a diff's removed lines, which its added lines follow.
_ITEM = re.compile(r"(?!(?:-.*\n){1,20}\+)(?:[-*]|\d{1,9}[.)]) +(?![-*+]\s|\*/)\S")
_HEADING = re.compile(r"#{1,6} .*[^#\s] *$", re.MULTILINE)
# Other runs of tildes underline a title, or the fault in a traceback.
_FENCE = re.compile(r"```|~~~(?: *\w.*)?$", re.MULTILINE)
_RULE = re.compile(r"-{3,} *$", re.MULTILINE)


def install(markdown: MarkdownIt) -> None:
    rules = {
        "fence": _only_at(_FENCE, rules_block.fence),
        "list": _list,
        "blockquote": _quote,
        "heading": _only_at(_HEADING, rules_block.heading),
        "hr": _only_at(_RULE, rules_block.hr),
    }
    for name, rule in rules.items():
        markdown.block.ruler.at(name, rule, INTERRUPTS)
    markdown.enable(list(rules))
    markdown.core.ruler.at("inline", _fill)
    markdown.add_render_rule("list_item_open", _item)


def line_at(state: StateBlock, line: int) -> str:
    return state.src[_start(state, line) : state.eMarks[line]]


def lines_while(state: StateBlock, first: int, end: int, belongs: Callable[[str], bool]) -> list[str]:
    """Take lines from `first` on, and move the parser past them."""
    state.line = first
    while state.line < end and state.sCount[state.line] >= state.blkIndent and belongs(line_at(state, state.line)):
        state.line += 1
    return [line_at(state, line) for line in range(first, state.line)]


def push_html(state: StateBlock, html: str) -> None:
    state.push("html_block", "", 0).content = f"{html}\n"


def _start(state: StateBlock, line: int) -> int:
    return state.bMarks[line] + state.tShift[line]


def _only_at(pattern: re.Pattern[str], rule: Rule) -> Rule:
    return lambda state, line, *rest: bool(pattern.match(state.src, _start(state, line))) and rule(state, line, *rest)


def _list(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    in_a_diff = line > 0 and state.src.startswith("+", state.bMarks[line - 1])
    is_item = state.level < DEEPEST and not in_a_diff and _ITEM.match(state.src, _start(state, line))
    return bool(is_item) and rules_block.list_block(state, line, end, silent)


def _quote(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """As in mail, the marks stay: they may be a redirection or a prompt."""
    if state.is_code_block(line) or not line_at(state, line).startswith(">"):
        return False
    if not silent:
        quoted = "\n".join(lines_while(state, line, end, lambda text: text.startswith(">")))
        push_html(state, f"<blockquote><p>{inline.render(quoted)}</p></blockquote>")
    return True


def _fill(state: StateCore) -> None:
    for opening, token in zip(state.tokens, state.tokens[1:], strict=False):
        if token.type == "inline":
            # One # is also a comment, and root's prompt.
            text = f"# {token.content}" if opening.markup == "#" else token.content
            token.children = [Token("html_inline", "", 0, content=inline.render(text))]
        elif token.tag == "p":
            token.hidden = False  # Also in a tight list, since it is the paragraph that keeps spaces and line breaks.


def _item(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    """The style sheet shows the marker as it was written, where a browser would count for itself."""
    return f'<li data-marker="{tokens[index].info}{tokens[index].markup}">'
