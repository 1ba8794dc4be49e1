"""Why a settings file cannot be parsed, in a person's words and with its line."""

import json
import re
import tomllib
import unicodedata

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_ODD = r"(?P<odd>[^\x00-\x7f])"
# Each passes over what the format allows, and names the first thing that it does not.
_IN_JSON = re.compile(
    rf"{_STRING}|(?P<comment>//|/\*|#)|(?P<comma>,(?=\s*[}}\]]))|(?P<quote>')|{_ODD}|(?P<bare>\b[A-Za-z_]\w*(?=\s*:))"
)
_IN_TOML = re.compile(rf"{_STRING}|'[^'\n]*'|#.*|(?P<slashes>(?<!:)//|/\*|^\s*;)|{_ODD}")
_CAUSES = {
    "comment": "has a comment, which JSON does not allow",
    "comma": "has a comma after the last item, which JSON does not allow",
    "quote": "has single quotes, where JSON takes double ones",
    "bare": "has a key without double quotes",
    "slashes": "has a comment that does not start with #",
}
_BACKSLASH = "has a lone backslash in a string, where a path needs two"


def explain(text: str, error: json.JSONDecodeError | tomllib.TOMLDecodeError) -> str:
    if isinstance(error, json.JSONDecodeError):
        number, said = error.lineno, error.msg.removesuffix(" at").removesuffix(" starting")
        line_end = error.pos + len(text[error.pos :].partition("\n")[0])
        # From the top, because a comma is found to be one too many only on a later line.
        found = next((match for match in _IN_JSON.finditer(text, 0, line_end) if match.lastgroup), None)
        at_end = not text[error.pos :].strip()
        if found and found.start() <= error.pos:
            return f"line {text.count(chr(10), 0, found.start()) + 1} {_cause(found)}"
    else:
        said, _, place = str(error).rpartition(" (at ")
        at_end = not (digits := re.search(r"\d+", place))
        number = int(digits[0]) if digits else text.count("\n") + 1
        if found := next((match for match in _IN_TOML.finditer(text.split("\n")[number - 1]) if match.lastgroup), None):
            return f"line {number} {_cause(found)}"
    if "\r" in text:
        return f"line {number} ends in a carriage return with no line feed"
    if text.lstrip().startswith("```"):
        return f"line {number} has a Markdown fence (```)"
    if re.search(r"escape|hex value", said):
        return f"line {number} {_BACKSLASH}"
    return f"line {number} {'ends too early' if at_end else 'cannot be read'} ({said})"


def _cause(found: re.Match[str]) -> str:
    if found.lastgroup != "odd":
        return _CAUSES[str(found.lastgroup)]
    name = unicodedata.name(found[0], "character").lower()
    return f"has a {name} (U+{ord(found[0]):04X}) outside a string, where only plain characters may stand"
