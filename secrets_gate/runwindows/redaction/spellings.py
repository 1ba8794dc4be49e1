"""Finds a whole secret, however short, in the ways that programs spell it."""

import itertools
import re
from collections.abc import Iterator

from secrets_gate.runwindows.redaction.charsets import before_base64, in_any_charset, says_enough, with_escapes
from secrets_gate.runwindows.redaction.runs import Span, base64_cores

MIN_ENCODED = 4  # The base64 or hex of a shorter value is found all over ordinary output.

ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos"}
SHORT_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\v": "v", "\x1b": "[eE]"}
LINE_WRAP = rb"(?:\s|\\[rn])*+"
BASE64_LETTERS = {ord("+"): rb"(?:[-+]|%2[bB])", ord("/"): rb"(?:[_/]|\\/|%2[fF])"}
# A piece of what a letter beyond ASCII has become: a byte of any code page, a mark for a lost one, an escape.
GARBLED = (
    rb"(?i:[\x80-\xff?]|%(?:[89a-f][0-9a-f]|3f)|&#?\w{2,8};"
    rb"|\\{1,8}+(?:x[89a-f][0-9a-f]|u000[01][0-9a-f]{4}|u[0-9a-f]{4}|[23][0-7]{2}|N\{[\w -]{1,90}\}))"
)
GARBLED_PIECES = 12  # Of one letter: it has up to four bytes, and each may be misread as a letter of three.
MAX_GARBLED_PIECES = 100  # In a row. More would be slow to look for in output that is all beyond ASCII.


def patterns(text: str) -> list[re.Pattern[bytes]]:
    raw = text.encode()
    sources = {_escaped(text), *map(re.escape, in_any_charset(text) | with_escapes(text))}
    for core in itertools.chain(*map(base64_cores, before_base64(text))):
        if len(core) >= MIN_ENCODED:
            sources.add(LINE_WRAP.join(BASE64_LETTERS.get(letter, bytes([letter])) for letter in core))
    if len(raw) >= MIN_ENCODED:
        sources.add(b"(?i)" + rb"(?:[\s:]|\\x)*+".join(b"%02x" % byte for byte in raw))
    return [re.compile(source) for source in sources]


def find(pattern: re.Pattern[bytes], data: bytes) -> Iterator[Span]:
    """Matches that overlap, too."""
    position = 0
    while match := pattern.search(data, position):
        yield match.span()
        position = match.start() + 1


def garbled(text: str, data: bytes) -> Iterator[Span]:
    """Where the text's ASCII stands in order, with anything but ASCII for its other letters."""
    if text.isascii() or not says_enough(text.encode("ascii", "ignore").decode()):
        return
    source = b"".join(
        _escaped(plain) if plain else GARBLED + b"{1,%d}+" % min(GARBLED_PIECES * len(other), MAX_GARBLED_PIECES)
        for other, plain in re.findall(r"([^\0->@-\x7f]+)|([\0->@-\x7f]+)", text)  # A ? may stand for a letter.
    )
    # An intact copy is found exactly, and so without the quotation marks or letters that stand next to it.
    yield from (match.span() for match in re.finditer(source, data) if text.encode() not in match[0])


def _escaped(text: str) -> bytes:
    """The text with any of its characters escaped for a URL, JSON, HTML, a shell or a program's source.

    Backslashes are taken possessively and looked back on, which keeps matching from going exponential.
    """
    parts = []
    for blank, letters in itertools.groupby(text, lambda letter: letter in " \t\r\n"):
        run = "".join(letters)
        if blank:
            spellings = b"|".join(map(_spellings, " \t\r\n"))
            parts.append(rb"(?:(?:\\{0,8}+(?:%b|(?<=\\)[trn]))+|\+{%d})" % (spellings, len(run)))
            continue
        for piece in re.findall(r"\\+|.", run):
            if piece.isascii() and piece.isalnum():
                parts.append(b"(?:%b|%%(?i:%02x))" % (piece.encode(), ord(piece)))
            elif piece[0] == "\\":
                parts.append(rb"(?:\\u005[cC]|\\|%%5[cC]|&#92;|&#x5[cC];){%d,%d}+" % (len(piece), 8 * len(piece) + 8))
            else:
                parts.append(rb"\\{0,8}+(?:%b)" % _spellings(piece))
    return b"".join(parts)


def _spellings(letter: str) -> bytes:
    raw, code = letter.encode(), ord(letter)
    after_backslash = [
        r"\\+".join(f"u{unit}" for unit in letter.encode("utf-16-be").hex(" ", 2).split()),
        r"\\+".join(f"x{byte:02x}" for byte in raw),
        r"\\+".join(f"{byte:03o}" for byte in raw),
        f"[xu]0*{code:x}",
        *([SHORT_ESCAPES[letter]] if letter in SHORT_ESCAPES else []),
    ]
    forms = [
        "".join(f"%(?:25)*{byte:02x}" for byte in raw),
        f"&#0*{code};|&#x0*{code:x};",
        rf"(?<=\\)(?:{'|'.join(after_backslash)})",
        *([f"&{ENTITIES[letter]};"] if letter in ENTITIES else []),
        *([r"""'\\+''|'"'"'|''"""] if letter == "'" else []),
        *(['""'] if letter == '"' else []),
    ]
    return b"(?i:%b)|%b" % ("|".join(forms).encode(), re.escape(raw))
