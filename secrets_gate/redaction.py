"""Takes a value and its common encodings out of a command's output. It stops accidents, not a hostile command."""

import base64
import itertools
import json
import re
from collections.abc import Iterator
from functools import cached_property

from secrets_gate.processes import Capture

MASK = b"[secret]"
KEPT_BYTES = 8000  # Of each end of a stream, so that two streams fit in one tool result.
MAX_JSON_BYTES = 18_000  # The same bound after escaping, which makes binary output six times longer.
GROWTH = 16  # No encoding below takes more bytes than this for one byte of the value.
MIN_LINE = 8  # A shorter line of a multi-line value, such as `}`, is found all over ordinary output.
MIN_ENCODED = 4  # Likewise for the base64 or hex of a very short value.

ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos"}
SHORT_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\v": "v", "\x1b": "[eE]"}
LINE_WRAP = rb"(?:\s|\\[rn])*+"
BASE64_LETTERS = {ord("+"): rb"(?:[-+]|%2[bB])", ord("/"): rb"(?:[_/]|\\/|%2[fF])"}


class Redactor:
    def __init__(self, value: str) -> None:
        self.value = value.strip()
        self.margin = GROWTH * len(self.value.encode())

    def capture(self) -> Capture:
        """Keeps enough beyond each cut to recognise a value that lies across it."""
        return Capture(KEPT_BYTES + self.margin)

    def text(self, stream: Capture, *, cut_short: bool = False) -> str:
        """A stream as the agent may see it: redacted first, then cut, then decoded."""
        data = stream.data()
        spans = self._spans(data, cut_short) if self.value and data else []
        kept = KEPT_BYTES
        while True:
            if stream.size <= 2 * kept:
                shown = _masked(data, spans, 0, len(data))
            else:
                gap = f"\n[{stream.size - 2 * kept} bytes left out]\n".encode()
                shown = _masked(data, spans, 0, kept) + gap + _masked(data, spans, len(data) - kept, len(data))
            text = shown.decode(errors="replace")
            if len(json.dumps(text, ensure_ascii=False).encode()) <= MAX_JSON_BYTES:
                return text
            kept //= 2

    def _spans(self, data: bytes, cut_short: bool) -> list[tuple[int, int]]:
        found = [span for pattern in self._patterns for span in _overlapping(pattern, data)]
        if cut_short:
            raw = self.value.encode()
            written = next((size for size in range(len(raw), 0, -1) if data.endswith(raw[:size])), 0)
            found += [(len(data) - written, len(data))] if written else []
        merged: list[tuple[int, int]] = []
        for start, end in sorted(found):
            if merged and start < merged[-1][1]:
                merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
            else:
                merged.append((start, end))
        return merged

    @cached_property
    def _patterns(self) -> list[re.Pattern[bytes]]:
        lines = (line.strip() for line in self.value.splitlines())
        texts = {self.value, *(line for line in lines if len(line) >= MIN_LINE)}
        sources = {source for text in texts for source in (re.escape(text.encode()), _escaped(text))}
        sources |= {re.escape(self.value.encode("utf-16-le")), *_base64(self.value.encode())}
        if len(raw := self.value.encode()) >= MIN_ENCODED:
            sources.add(b"(?i)" + rb"(?:[\s:]|\\x)*+".join(b"%02x" % byte for byte in raw))
        return [re.compile(source) for source in sources]


def _overlapping(pattern: re.Pattern[bytes], data: bytes) -> Iterator[tuple[int, int]]:
    position = 0
    while match := pattern.search(data, position):
        yield match.span()
        position = match.start() + 1


def _masked(data: bytes, spans: list[tuple[int, int]], position: int, stop: int) -> bytes:
    pieces = []
    for start, end in spans:
        if end > position and start < stop:
            pieces += [data[position:start], MASK]
            position = end
    return b"".join([*pieces, data[position:stop]])


def _base64(raw: bytes) -> Iterator[bytes]:
    """At each of three alignments, without the edge letters that depend on what stands next to the value."""
    for shift in range(3):
        core = base64.b64encode(bytes(shift) + raw)[(shift * 8 + 5) // 6 : (shift + len(raw)) * 8 // 6]
        if len(core) >= MIN_ENCODED:
            yield LINE_WRAP.join(BASE64_LETTERS.get(letter, bytes([letter])) for letter in core)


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
        "".join(f"%{byte:02x}" for byte in raw),
        f"&#0*{code};|&#x0*{code:x};",
        rf"(?<=\\)(?:{'|'.join(after_backslash)})",
        *([f"&{ENTITIES[letter]};"] if letter in ENTITIES else []),
        *([r"""'\\+''|'"'"'|''"""] if letter == "'" else []),
        *(['""'] if letter == '"' else []),
    ]
    return b"(?i:%b)|%b" % ("|".join(forms).encode(), re.escape(raw))
