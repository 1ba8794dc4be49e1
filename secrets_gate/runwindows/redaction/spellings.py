"""Finds a whole secret, however short, in the ways that programs spell it."""

import itertools
import re
from collections.abc import Iterator

from secrets_gate.runwindows.redaction.charsets import in_any_charset
from secrets_gate.runwindows.redaction.runs import Span, base64_cores

MIN_ENCODED = 4  # The base64 or hex of a shorter value is found all over ordinary output.

ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos"}
SHORT_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\v": "v", "\x1b": "[eE]"}
LINE_WRAP = rb"(?:\s|\\[rn])*+"
BASE64_LETTERS = {ord("+"): rb"(?:[-+]|%2[bB])", ord("/"): rb"(?:[_/]|\\/|%2[fF])"}


def patterns(text: str) -> list[re.Pattern[bytes]]:
    raw = text.encode()
    sources = {_escaped(text), *map(re.escape, in_any_charset(text))}
    for core in base64_cores(raw):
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
