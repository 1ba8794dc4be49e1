"""Takes a value, its secret parts and any long run of them out of a command's output.

It stops accidents, not a hostile command.
"""

import json
import re
from collections.abc import Iterator
from unicodedata import normalize

from secrets_gate.runwindows.processes import Capture
from secrets_gate.runwindows.redaction import charsets, runs, spellings
from secrets_gate.runwindows.redaction.parts import secret_parts
from secrets_gate.runwindows.redaction.runs import Span

MASK = b"[secret]"
KEPT_BYTES = 8000  # Of each end of a stream, so that two streams fit in one tool result.
MARGIN_BYTES = 2000  # Kept beyond each cut, to recognise a run that lies across it in the longest of spellings.
MAX_JSON_BYTES = 18_000  # The bound on a stream after escaping, which makes binary output six times longer.
MAX_SPELLED = 256  # A pattern for a longer text is slow to build, and its runs cover it.
MAX_SPELLED_PART = 24  # Less, since a value may have hundreds.
MIN_PART = 4  # A shorter part is masked only as a word of its own.
LEAD = 8  # This much of what stands before a part shows that the part is what follows.


class Redactor:
    def __init__(self, value: str) -> None:
        self.value = value.strip()

    def capture(self) -> Capture:
        """Keeps enough beyond each cut to recognise a value that lies across it."""
        return Capture(KEPT_BYTES + MARGIN_BYTES)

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

    def _spans(self, data: bytes, cut_short: bool) -> list[Span]:
        parts = secret_parts(self.value)
        found = [*self._whole(data, parts), *self._runs(data, parts), *self._beginnings(data, parts)]
        for raw in map(str.encode, {self.value, *parts}) if cut_short else ():
            written = next((size for size in range(len(raw), 0, -1) if data.endswith(raw[:size])), 0)
            found += [(len(data) - written, len(data))] if written else []
        merged: list[Span] = []
        for start, end in sorted(found):
            if merged and start < merged[-1][1]:
                merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
            else:
                merged.append((start, end))
        return merged

    def _whole(self, data: bytes, parts: set[str]) -> Iterator[Span]:
        for text in {self.value, *parts}:
            if len(text) < MIN_PART and text != self.value:
                patterns = [re.compile(rb"(?<![^\W_])%b(?![^\W_])" % re.escape(text.encode()))]
            elif len(text) <= (MAX_SPELLED if text == self.value else MAX_SPELLED_PART):
                patterns = spellings.patterns(text)
                yield from spellings.garbled(text, data)
            else:
                patterns = [re.compile(re.escape(text.encode()))]
            for pattern in patterns:
                yield from spellings.find(pattern, data)

    def _runs(self, data: bytes, parts: set[str]) -> Iterator[Span]:
        plain = {raw for part in parts for raw in (*charsets.in_any_charset(part), part[::-1].encode())}
        plain |= {form.encode() for part in parts for form in (part.upper(), normalize("NFD", part))}
        raws = {raw for text in (self.value, *parts) for raw in charsets.before_base64(text)}
        once = {form for raw in raws for form in runs.encodings(raw)}
        twice = {core for form in once for core in runs.base64_cores(form)}
        wide = {core for part in parts for core in runs.base64_cores(part.encode("utf-16-le"))}  # As PowerShell does.
        return runs.find(data, plain, once | twice | wide)

    def _beginnings(self, data: bytes, parts: set[str]) -> Iterator[Span]:
        """Where the value was cut a few characters into a part."""
        value = self.value.encode()
        for part in map(str.encode, parts):
            if len(lead := value[: max(value.find(part), 0)][-LEAD:]) >= MIN_PART:
                for match in re.finditer(re.escape(lead + part[:1]), data):
                    start = match.end() - 1
                    end = start + runs.shared_start(part, data[start:])
                    if not data[end : end + 1].isalnum():
                        yield start, end


def _masked(data: bytes, spans: list[Span], position: int, stop: int) -> bytes:
    pieces = []
    for start, end in spans:
        if end > position and start < stop:
            pieces += [data[position:start], MASK]
            position = end
    return b"".join([*pieces, data[position:stop]])
