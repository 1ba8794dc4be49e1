"""What agents, people and rooms may be called. No name can pass for the human or for part of a message line."""

import unicodedata
from collections.abc import Container, Iterable
from itertools import count
from typing import Literal

from rooms.home.refused import Refused
from rooms.members import lookalikes
from rooms.models.members import LABEL_LENGTH, NAME_LENGTH

HUMAN = "human"
SERVER = "meat-proxy"
NAME_PUNCTUATION = "_-.:/+' "
LABEL_PUNCTUATION = "_-.+' "
# Far above any name. Putting a long run of accents in order takes quadratic time, and would stall the server.
LONGEST_NORMALIZED = 4096


def key_of(name: str) -> str:
    """Names match whatever their case, spacing or Unicode form."""
    return _normalized("NFKC", _tidy(name)).casefold()


def agent_name(written: str) -> str:
    name = person_name(written)
    if reserved := next((each for each in (HUMAN, SERVER) if lookalikes.spells(name, each)), None):
        raise Refused(
            f"the name {name!r} reads as {reserved}, which is reserved. Choose another, such as 'claude' or 'reviewer'."
        )
    return name


def person_name(written: str) -> str:
    name = _checked(_tidy(written), "name", NAME_PUNCTUATION, NAME_LENGTH)
    if hidden := lookalikes.INVISIBLE.search(name):
        raise Refused(f"the name {name!r} contains the invisible character U+{ord(hidden[0]):04X}. Remove it.")
    if ": " in f"{name} ":
        raise Refused(f"the name {name!r} has a colon at the end of a word. Remove it.")
    return name


def person_from(written: str) -> str:
    """The nearest valid name to what a person calls themselves."""
    try:
        return person_name(written)
    except Refused:
        kept = NAME_PUNCTUATION.replace(":", "")
        name = _tidy(_tidy("".join(c if _is_plain(c) or c in kept else " " for c in _tidy(written)))[:NAME_LENGTH])
        return name if any(map(_is_plain, name)) else HUMAN


def refuse_if_lookalike(name: str, in_use: Iterable[str]) -> None:
    for other in in_use:
        if key_of(other) != key_of(name) and lookalikes.read_alike(name, other):
            raise Refused(f"the name {name!a} would be taken for {other}, who is in this room. Choose another.")


def split_address(written: str) -> tuple[str, str]:
    """The name and the room's label in `name@room`. A leading @ is passed over, and the label may be empty."""
    name, _, label = written.strip().removeprefix("@").partition("@")
    return name, label


def of_account(username: str) -> str:
    return username.replace("@", " at ")  # A name with an @ would read as name@room.


def room_label(written: str) -> str:
    return _checked(_tidy(written).removeprefix("#"), "room name", LABEL_PUNCTUATION, LABEL_LENGTH)


def label_from(folder_name: str) -> str:
    """The nearest valid label to a folder's name."""
    label = "".join(c if _is_plain(c) or c in LABEL_PUNCTUATION else "-" for c in _tidy(folder_name))
    label = _tidy(label[-LABEL_LENGTH:])
    return label if any(map(_is_plain, label)) else "room"


def numbered(name: str, taken: Container[str], length: int = NAME_LENGTH) -> str:
    """The first of name-2, name-3 and so on whose key is not taken."""
    candidates = (f"{name[: length - len(str(number)) - 1]}-{number}" for number in count(2))
    return next(candidate for candidate in candidates if key_of(candidate) not in taken)


def _tidy(written: str) -> str:
    return " ".join(filter(None, _normalized("NFC", written.lstrip("\ufeff")).strip().split(" ")))


def _normalized(form: Literal["NFC", "NFKC"], text: str) -> str:
    return unicodedata.normalize(form, text) if len(text) <= LONGEST_NORMALIZED else text


def _is_plain(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"


def _checked(name: str, what: str, punctuation: str, length: int) -> str:
    allowed = f"Use up to {length} letters, digits, spaces or {punctuation.strip()}"
    if len(name) > length:
        raise Refused(f"the {what} is {len(name)} characters long. {allowed}")
    if bad := next((c for c in name if not _is_plain(c) and c not in punctuation), None):
        raise Refused(f"the {what} {name!r} contains {bad!r}. {allowed}")
    if not any(map(_is_plain, name)):
        raise Refused(f"the {what} {name!r} has no letter or digit. {allowed}")
    return name
