"""Code, links and emphasis within a line. There are no escapes and no entities: `\\_` and `&amp;` are what they say.

Every pattern gives up at the next mark of its own kind, which keeps the cost in proportion to the text.
"""

import re
from html import escape

CODE = r"(?<![`a-zA-Z0-9])(?P<ticks>`{1,3})(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
# As in now=`date` and /tmp/`whoami`, where the backticks are the shell's.
_IN_A_WORD = re.compile(r"""(?<=[=\\$"])|(?<=\w[-/._:])""", re.ASCII)
# Any other target stays text. A relative one would point into the board.
_LINK = r"""\[(?P<label>\ *[^\s\[\]][^\[\]\n]*)\]
    \((?P<target>(?:https?://|mailto:)(?:[^\s()]|\([^\s()]*\))+)(?P<title>\ +(?:"[^"\n]*"|'[^'\n]*'))?\)"""
# It ends before a sentence's punctuation, in any script, and before a bracket that it did not open.
_URL = r"""(?P<url>(?<![a-z])https?://
    (?:[^\s<>"`|\\()\[\]\u2013-\u2026\u3001-\u3011\uff01-\uff1f]|\([^\s()<>]*\)|\[[^\s\[\]<>]*\])+(?<![.,;:!?'*~]))"""
_WHOLE = re.compile(f"{CODE}|{_LINK}|{_URL}", re.VERBOSE | re.IGNORECASE)
# Stands for code or a link while emphasis is found around it. markdown-it has replaced any that the text had.
_HELD = "\0"

# Emphasis opens and closes at the edge of a word, and never beside a slash or in quotes, where it would be a glob.
_OPENS, _CLOSES = r"""(?<![^\s(\[\x80-\U0010ffff])""", r"""(?=[.,;:!?)\]"']*(?:[\s\x80-\U0010ffff]|$))"""
_EMPHASIS = re.compile(
    rf"""{_OPENS}(?:
        (?P<pair>\*\*|~~)(?P<phrase>\*?[^\s/\\.*~](?:(?!(?P=pair)(?!\*)).)*)(?<![\s/\\.]\*)(?<![\s/\\])(?P=pair)
        | (?P<mark>[*_])(?P<words>[^\W_][^*_\n]*)(?<![\s/\\])(?P=mark)
    ){_CLOSES}""",
    re.VERBOSE,
)
_TAGS = {"**": "strong", "~~": "s"}
# These would show the characters after them in another order.
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")


def render(text: str) -> str:
    held: list[str] = []

    def hold(match: re.Match[str]) -> str:
        held.append(_code(match) if match["code"] else _link(match))
        return _HELD

    between = _emphasised(_WHOLE.sub(hold, text)).split(_HELD)
    return "".join(part for pair in zip(between, [*held, ""], strict=True) for part in pair)


def plain(text: str) -> str:
    return in_order(escape(text, quote=False))


def in_order(html: str) -> str:
    return _REORDERING.sub(r'<bdi class="control">\g<0></bdi>', html)


def _code(match: re.Match[str]) -> str:
    in_a_word = _IN_A_WORD.match(match.string, match.start())
    return f"<code>{plain(match[0] if in_a_word else match['code'])}</code>"


def _link(match: re.Match[str]) -> str:
    target = escape(match["url"] or match["target"])
    label = plain(match["url"]) if match["url"] else _label(match["label"])
    link = f'<a href="{target}" target="_blank" rel="noopener noreferrer" title="{target}">{label}</a>'
    return link + plain(match["title"] or "")


def _label(text: str) -> str:
    """A link cannot hold another."""
    return plain(text) if "://" in text else render(text)


def _emphasised(text: str) -> str:
    html, done = [], 0
    for match in _EMPHASIS.finditer(text):
        html.append(plain(text[done : match.start()]))
        if tag := _TAGS.get(match["pair"]):
            html.append(f"<{tag}>{_emphasised(match['phrase'])}</{tag}>")
        else:  # The marks stay, because *test* is also a glob and _id_ a name.
            html.append(f"{match['mark']}<em>{plain(match['words'])}</em>{match['mark']}")
        done = match.end()
    return "".join(html) + plain(text[done:])
