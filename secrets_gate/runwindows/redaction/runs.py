"""Finds any long run of a secret, whatever was put between its characters and wherever it was cut.

Output and secret are both reduced to what survives wrapping, quoting, escaping and a change of character set.
"""

import base64
import html
import itertools
import math
import operator
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

Span = tuple[int, int]

MIN_RUN = 6  # Fewer characters turn up by chance, and are masked only where they are the whole secret.
RUN = 8  # This many are always masked, unless they read as words.
WORDS_RUN = 12  # So that `password` or `github_pat_` in a secret does not hide that word everywhere.
ENCODED_RUN = 12  # Of base64 or hex, which say less in each character.
MIN_END = 3  # Next to a run, this little of the rest is no longer chance.
MIN_PIECE = 4  # The same for a piece from its middle.
NEARBY = 100  # About one line.
ESCAPE_LAYERS = 4  # A URL in a URL in JSON in JSON. Each layer is another pass over the output.

WORDS = re.compile(rb"(?:(?:[A-Z]?[a-z]+|[A-Z]+)(?:[ _.-]|$))+")
ESCAPE = re.compile(
    rb"(?:%|\\x|=(?=[89A-F][0-9A-F]|3D))(?P<byte>[0-9a-fA-F]{2})|\\(?P<octal>[0-3][0-7]{2})|(?P<units>(?:\\u[0-9a-fA-F]{4}){1,2})"
    rb"|(?P<entity>&#?\w{2,8};)|\\(?P<quoted>\W)|\\[nrt]|=\r?\n|\x1b\[[0-9;]*[mK]"
)
VISIBLE, ALPHANUMERIC = re.compile(rb"[^\x00-\x20]+"), re.compile(rb"[0-9A-Za-z]+")


class View(NamedTuple):
    """Bytes that were derived from the output, and the span of the output that each came from."""

    text: bytes
    origins: list[Span]

    @classmethod
    def of(cls, data: bytes) -> "View":
        return cls(data, [(position, position + 1) for position in range(len(data))])

    def keeping(self, wanted: re.Pattern[bytes]) -> "View":
        kept = list(wanted.finditer(self.text))
        origins = [origin for match in kept for origin in self.origins[match.start() : match.end()]]
        return View(b"".join(match[0] for match in kept).lower(), origins)

    def unescaped(self) -> "View":
        text, origins, position = bytearray(), [], 0
        for escape in ESCAPE.finditer(self.text):
            meaning = _meaning(escape)
            text += self.text[position : escape.start()] + meaning
            origins += self.origins[position : escape.start()] + [self.origin(*escape.span())] * len(meaning)
            position = escape.end()
        return View(bytes(text) + self.text[position:], origins + self.origins[position:])

    def origin(self, start: int, end: int) -> Span:
        return self.origins[start][0], self.origins[end - 1][1]


def find(data: bytes, plain: set[bytes], encoded: set[bytes]) -> Iterator[Span]:
    """Where the output holds a run of one of these secrets, or of their base64 or hex."""
    layers = [View.of(data)]
    while len(layers) <= ESCAPE_LAYERS and (layer := layers[-1].unescaped()).text != layers[-1].text:
        layers.append(layer)
    for layer in layers:
        for wanted in (VISIBLE, ALPHANUMERIC):
            view = layer.keeping(wanted)
            places = _index(view.text)
            for secret in plain:
                reduced = b"".join(wanted.findall(secret)).lower()
                yield from _plain_runs(reduced, view, places, data)
            for secret in encoded if wanted is ALPHANUMERIC else ():
                reduced = b"".join(wanted.findall(secret)).lower()
                for run in _shared_runs(reduced, places, ENCODED_RUN):
                    yield view.origin(*run)
                    yield from _pieces_nearby(reduced, view, *run)


def shared_start(one: bytes, other: bytes) -> int:
    return sum(itertools.takewhile(bool, map(operator.eq, one, other)))


def encodings(raw: bytes) -> list[bytes]:
    """Base64, base32, hex, and the lists of numbers that languages print for bytes."""
    numbers = (b"".join(form % byte for byte in raw) for form in (b"%02x", b"0x%02x", b"%d"))
    return [*base64_cores(raw), base64.b32encode(raw), *numbers]


def base64_cores(raw: bytes) -> list[bytes]:
    """At each of three alignments, without the edge letters that depend on what stands next to the value."""
    return [
        base64.b64encode(bytes(shift) + raw)[(shift * 8 + 5) // 6 : (shift + len(raw)) * 8 // 6] for shift in range(3)
    ]


def _plain_runs(secret: bytes, view: View, places: dict[bytes, list[int]], data: bytes) -> Iterator[Span]:
    for start, end in _shared_runs(secret, places, MIN_RUN):
        first, last = view.origin(start, end)
        words = WORDS.fullmatch(data[first:last])
        enough = _share(secret, 0.75, WORDS_RUN) if words else _share(secret, 0.6, RUN)
        run, pieces = view.text[start:end], list(_pieces_nearby(secret, view, start, end))
        if len(run) >= enough or pieces[1:] or (pieces and (secret.startswith(run) or secret.endswith(run))):
            yield from [(first, last), *pieces]


def _share(secret: bytes, fraction: float, at_most: int) -> int:
    """Of a short secret, less than the usual run is already most of it."""
    return max(MIN_RUN, min(math.ceil(len(secret) * fraction), at_most))


def _index(text: bytes) -> dict[bytes, list[int]]:
    places = defaultdict(list)
    for position in range(len(text) - MIN_RUN + 1):
        places[text[position : position + MIN_RUN]].append(position)
    return places


def _shared_runs(secret: bytes, places: dict[bytes, list[int]], shortest: int) -> Iterator[Span]:
    shared = places.keys() & (secret[offset : offset + MIN_RUN] for offset in range(len(secret) - MIN_RUN + 1))
    starts = {position for piece in shared for position in places[piece]}
    for start in starts:
        if start - 1 not in starts:
            last = start
            while last + 1 in starts:
                last += 1
            if last + MIN_RUN - start >= shortest:
                yield start, last + MIN_RUN


def _pieces_nearby(secret: bytes, view: View, start: int, end: int) -> Iterator[Span]:
    """A secret's short first piece and those that follow, which a log's prefix or a table's columns have parted."""
    head = secret.partition(view.text[start : start + MIN_RUN])[0]
    rest = secret.rpartition(view.text[end - MIN_RUN : end])[2]
    if len(head) >= MIN_END and (found := view.text.rfind(head, max(start - NEARBY, 0), start)) >= 0:
        yield view.origin(found, found + len(head))
    while len(rest) >= MIN_END and (found := view.text.find(rest[:MIN_PIECE], end, end + NEARBY)) >= 0:
        size = shared_start(rest, view.text[found : found + WORDS_RUN])
        yield view.origin(found, end := found + size)
        rest = rest[size:] if size < WORDS_RUN else b""  # A longer piece is a run of its own.


def _meaning(escape: re.Match[bytes]) -> bytes:
    if escape["byte"] or escape["octal"]:
        return bytes([int(escape["byte"], 16) if escape["byte"] else int(escape["octal"], 8)])
    if escape["units"]:
        return bytes.fromhex(escape["units"].replace(b"\\u", b"").decode()).decode("utf-16-be", "ignore").encode()
    if escape["entity"]:
        return html.unescape(escape["entity"].decode()).encode()
    return escape["quoted"] or b""
