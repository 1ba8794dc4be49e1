"""Whether two names would be taken for each other, going by Unicode's list of confusable characters."""

import re
import unicodedata
from functools import lru_cache

# The letters and marks that show nothing. Other invisible characters are in no name to begin with.
INVISIBLE = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U00016fe4\U000e0100-\U000e01ef]"
)


def read_alike(name: str, other: str) -> bool:
    return not _readings(name).isdisjoint(_readings(other))


def spells(name: str, word: str) -> bool:
    """Stricter, for the reserved names: accents, small capitals and punctuation make no difference either."""
    return read_alike("".join(map(_bare, unicodedata.normalize("NFKD", name))), "".join(map(_bare, word)))


def _bare(character: str) -> str:
    if letter := re.fullmatch(r"LATIN .*\b([A-Z])( WITH .*)?", unicodedata.name(character, "")):
        return letter[1] if character.isupper() else letter[1].lower()
    # A modifier letter looks like a colon or an apostrophe.
    return character if character.isalnum() and unicodedata.category(character) != "Lm" else ""


@lru_cache(maxsize=4096)  # A newcomer is compared with every member.
def _readings(name: str) -> frozenset[str]:
    """Two, because case matters to the eye and not to a match: a capital I passes for an l, and stands for an i."""
    name = INVISIBLE.sub("", unicodedata.normalize("NFKD", name))
    return frozenset(_skeleton(form.casefold()).casefold() for form in (name, _skeleton(name)))


def _skeleton(text: str) -> str:
    return "".join(map(_prototype, text))


def _prototype(character: str) -> str:
    """Of a group of lookalikes, the one under which all the others are listed."""
    from confusable_homoglyphs.confusables import confusables_data as groups  # Most commands never need the table.

    alike: list[str] = [character, *(each["c"] for each in groups.get(character, ()))]
    return max(alike, key=lambda each: (len(groups.get(each, ())), each))
