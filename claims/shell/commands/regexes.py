"""The regular expression of `find -regex` as Python's, if it is sure to be quick. A match cannot be interrupted."""

import re

TOKEN = re.compile(r"\\.|\[\^?[\w./ -]+\]|.", re.DOTALL)
# Extended ones write these as Python does. The basic kind has a backslash before the first three.
OPERATORS = ("(", ")", "|", "*", "+", "?", ".", "^", "$")
# Each repeat multiplies the work by the length of the path, and each choice doubles it.
MAX_REPEATS, MAX_CHOICES, MAX_TEXT = 3, 6, 256


def matches(pattern: str, text: str, *, extended: bool, any_case: bool) -> bool | None:
    """None if only running it would tell."""
    if len(pattern) > MAX_TEXT or len(text) > MAX_TEXT:
        return None
    tokens = [_translated(token, extended) for token in TOKEN.findall(pattern)]
    whole = "".join(filter(None, tokens))
    repeats, choices = sum(map(tokens.count, "*+")), sum(map(tokens.count, "(?"))
    if None in tokens or repeats > MAX_REPEATS or choices > MAX_CHOICES or re.search(r"\)[*+]|\(\?", whole):
        return None
    try:
        return bool(re.fullmatch(whole, text, re.DOTALL | re.IGNORECASE * any_case))
    except re.error:
        return None


def _translated(token: str, extended: bool) -> str | None:
    character = token.removeprefix("\\")
    if not extended and character in ("(", ")", "|"):
        return re.escape(token) if token == character else character
    if token in OPERATORS or (token[0] == "[" and token[1:]):
        return token
    # Counts, named classes, and the likes of `\w` and `\+`, which differ from one `find` to the next.
    is_unsure = token != character and (character.isalnum() or (not extended and character in "+?"))
    return None if is_unsure or token in ("[", "{", "\\{") else re.escape(character)
