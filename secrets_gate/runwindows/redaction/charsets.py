"""The bytes that a text becomes in any character set, also in one that lacks some of its letters."""

import encodings.aliases
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from unicodedata import combining, normalize

WIDE = ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
# These code pages have no alias. `oem`, like the alias `mbcs`, is this machine's own and exists only on Windows.
EVERY = {*encodings.aliases.aliases.values(), *WIDE, "cp720", "cp737", "cp856", "cp874", "koi8_u", "oem"}
# What a program takes its input for, if not for UTF-8.
MISTAKEN = (
    "latin-1",
    "mac-roman",
    *(f"cp{page}" for page in (437, 850, 852, 866, 932, 936, 949, 950, 1250, 1251, 1252)),
)
# How Python's stderr and XML writers spell a letter that the character set lacks.
ESCAPING = ("backslashreplace", "xmlcharrefreplace")
# Windows and iconv write the nearest letter. These are the ones that Unicode does not take apart.
NEAREST = dict(zip("łŁøØđĐðÐħĦı\u2018\u2019“”\u2013—", "lLoOdDdDhHi''\"\"--", strict=True))
NEAREST |= {"ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "€": "EUR"}
MIN_LEFT = 3  # With fewer of its letters, what is left of a text says nothing and is found everywhere.


def in_any_charset(text: str) -> set[bytes]:
    if text.isascii():
        return {text.encode(charset) for charset in ("ascii", *WIDE)}
    spelled = {text.encode(), *_misread(text)}
    for form in {text, normalize("NFC", text)}:
        for charset in EVERY:
            with suppress(UnicodeError, LookupError):
                spelled.update(_written(form, charset))
    return spelled


def with_escapes(text: str) -> set[bytes]:
    """With an escape for each letter that a character set lacks, or for each byte that Python could not read."""
    if text.isascii():
        return set()
    spelled = {text.encode().decode("ascii", "surrogateescape").encode("ascii", "backslashreplace")}
    for charset, escaping in product(EVERY, ESCAPING):
        with suppress(UnicodeError, LookupError):
            spelled.add(text.encode(charset, escaping))
    return spelled


def before_base64(text: str) -> set[bytes]:
    """HTTP libraries and JavaScript's `btoa` take Latin-1 where that has every letter."""
    with suppress(UnicodeError):
        return {text.encode(), text.encode("latin-1")}
    return {text.encode()}


def _written(text: str, charset: str) -> Iterator[bytes]:
    lacking = {letter for letter in set(text) if not letter.encode(charset, "ignore")}
    if not lacking:
        yield text.encode(charset)
        return
    for stand_in in (_nearest, _mark_for_each_unit, lambda letter: "?", lambda letter: ""):
        changed = text.translate({ord(letter): stand_in(letter) for letter in lacking})
        if says_enough(changed.encode(charset, "ignore").decode(charset, "ignore")):
            yield changed.encode(charset, "replace")


def _misread(text: str) -> Iterator[bytes]:
    """Read in one character set where it was written in another, and then printed in UTF-8."""
    unknown = text.encode().decode("ascii", "replace")
    forms = [text.encode().decode(charset, "replace") for charset in MISTAKEN]
    forms += [unknown, unknown.replace("\ufffd", "?"), "".join(c if c.isascii() else "\ufffd" for c in text)]
    return (form.encode() for form in forms if says_enough(form))


def _nearest(letter: str) -> str:
    return NEAREST.get(letter) or "".join(part for part in normalize("NFKD", letter) if not combining(part))


def _mark_for_each_unit(letter: str) -> str:
    """Windows counts an emoji as two."""
    return "?" * (len(letter.encode("utf-16-le")) // 2)


def says_enough(text: str) -> bool:
    return sum(letter not in "?\ufffd " for letter in text) >= MIN_LEFT
