"""When two pieces of text on a screen say the same thing."""

import unicodedata


def squeezed(text: str) -> str:
    """Without white space: editors drop blank lines, and the tree splits a line wherever its style changes."""
    return "".join(unicodedata.normalize("NFC", text).split())


def same_words(one: str, other: str) -> bool:
    return squeezed(one) == squeezed(other)


def is_one_of(name: str, labels: tuple[str, ...]) -> bool:
    return any(same_words(name.casefold(), label.casefold()) for label in labels)
