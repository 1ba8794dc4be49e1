"""Why a client's settings file cannot be parsed, in a person's words and with its line."""

import json
import re
import tomllib
import unicodedata

from rooms.home import settings_file

# It passes over strings, and names each thing that people write and JSON does not allow.
_IN_JSON = re.compile(
    r'"(?:[^"\\\n]|\\.)*"|(?P<comment>//|/\*|#)|(?P<comma>,(?=\s*[}\]]))|(?P<fence>```)'
    r"|(?P<quote>')|(?P<odd>[^\x00-\x7f])|(?P<bare>\b[A-Za-z_]\w*(?=\s*:))"
)
_CAUSES = {
    "comment": "has a comment, which JSON does not allow",
    "comma": "has a comma after the last item, which JSON does not allow",
    "fence": "has a Markdown fence (```)",
    "quote": "has single quotes, where JSON takes double ones",
    "bare": "has a key without double quotes",
}


def explain_json(text: str, error: json.JSONDecodeError) -> str:
    # From the top, because a comma is found to be one too many only on a later line.
    found = next((match for match in _IN_JSON.finditer(text) if match.lastgroup), None)
    if found and found.start() <= error.pos:
        return f"line {_line_at(text, found.start())} {_CAUSES.get(str(found.lastgroup)) or _has(found[0])}"
    if "escape" in error.msg:
        return f"line {error.lineno} has a lone backslash in a string, where a path needs two"
    cause = "cannot be read" if text[error.pos :].strip() else "ends too early"
    return f"line {error.lineno} {cause} ({error.msg.removesuffix(' at').removesuffix(' starting')})"


def explain_toml(text: str, error: tomllib.TOMLDecodeError) -> str:
    """Our own settings file may have odd spaces, but the client would not read its file with them."""
    if "\r" in text:
        return f"line {_line_at(text, text.index(chr(13)))} ends in a carriage return with no line feed"
    number, cause = settings_file.mistake_in(text, str(error))
    spaces = (
        found[0] for found in settings_file.SPACE_OUTSIDE_QUOTES.finditer(text.split("\n")[number - 1]) if not found[1]
    )
    return f"line {number} {_has(space)}" if (space := next(spaces, "")) else f"on line {number}, {cause}"


def _line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def _has(character: str) -> str:
    name = unicodedata.name(character, "character").lower()
    return f"has a {name} (U+{ord(character):04X}) outside a string, where only plain characters may stand"
