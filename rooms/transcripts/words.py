"""What counts as a word in a search. It is decided here, so that both databases find the same.

The index holds what `indexed` returned when a message was posted: a change here needs a migration that runs it again.
"""

import re
import unicodedata
from functools import lru_cache

# Scripts in which one word runs into the next: Thai, Lao, Tibetan, Myanmar, Khmer, Hangul, kana, Bopomofo, Han and Yi.
UNSPACED = (
    "\u0e00-\u109f\u1100-\u11ff\u1780-\u17ff\u3005-\u31ff\u3400-\ua4cf\uac00-\ud7ff\uf900-\ufaff\U00020000-\U0003ffff"
)
_RUN = re.compile(f"(?P<unspaced>[{UNSPACED}]+)|[^ {UNSPACED}]+")
# Accents, the vowel points that Hebrew and Arabic mostly go without, and what only picks a letter's shape.
OPTIONAL = (
    "\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\u0670"
    "\u00ad\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef"
)
_OPTIONAL = re.compile(f"[{OPTIONAL}]")
# In unspaced text a word may start at any character, so the index holds this many from each one on.
PIECE = 3
# PostgreSQL refuses a very long word, and the start of one is enough to find it.
LONGEST = 100


def of(text: str) -> list[str]:
    """Without case or accents. A run of unspaced text is one word."""
    return [run[0] for run in _runs(text)]


def indexed(text: str) -> str:
    """What the index holds in place of the text. Nothing for ASCII, which the databases split alike."""
    return "" if text.isascii() else " ".join(_terms(text, to_the_end=True))


def spaced(text: str) -> str:
    """For a table with no index of words. Each follows a space, so that its start can be looked for."""
    return "".join(f" {term}" for term in _terms(text, to_the_end=True))


def sought(query: str) -> list[str]:
    """A message matches if each of these starts one of its indexed words."""
    return _terms(query, to_the_end=False)


def _terms(text: str, *, to_the_end: bool) -> list[str]:
    terms = []
    for run in _runs(text):
        if unspaced := run["unspaced"]:
            starts = len(unspaced) if to_the_end else max(1, len(unspaced) - PIECE + 1)
            terms += [unspaced[start : start + PIECE] for start in range(starts)]
        else:
            terms.append(run[0][:LONGEST])
    return list(dict.fromkeys(terms))


def _runs(text: str) -> list[re.Match[str]]:
    # Symbols go first, or the letters of ™ would join the word before it.
    letters = _OPTIONAL.sub("", unicodedata.normalize("NFKD", "".join(map(_or_space, text))).casefold())
    return list(_RUN.finditer("".join(map(_or_space, unicodedata.normalize("NFC", letters)))))


@lru_cache(maxsize=8192)
def _or_space(character: str) -> str:
    """Marks belong to a word: in Devanagari and its kin they are the vowels."""
    return character if unicodedata.category(character)[0] in "LMN" or _OPTIONAL.match(character) else " "
