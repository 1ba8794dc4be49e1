"""Reading config.toml, and saying on which line and why it cannot be read."""

import re
import tomllib
from pathlib import Path
from typing import Any

from rooms.home.refused import Refused
from rooms.home.values import ODD_SPACES

# Copied from a web page, a line has these where it shows spaces. Between quotes they are part of the value.
SPACE_OUTSIDE_QUOTES = re.compile(rf"""("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#.*)|[{ODD_SPACES}\u200b\ufeff]""")
# What people write, by how its line looks. The first that fits is said.
MISTAKES = {
    r"^\s*(//|;|/\*)": "a comment must start with #",
    r"[\u2018-\u201e]": 'it has curly quotes, where straight ones (") belong',
    r"^\s*(export\s+)?MEATPROXY_": "that is a variable's name. Here, write the key alone, such as max_turns = 20",
    r"^\s*[^=\[]*$|^\s*[\w-]+\s*:": "a setting is written as key = value",
    r"=\s*(#.*)?$": "the key has no value",
    r'"[^"]*\\[^"\\]': "a backslash between double quotes starts an escape. Use single quotes, as in 'C:\\Tools'",
    r"=\s*(True|False|TRUE|FALSE)\b": "true and false are written in lower case",
    r"""=\s*\[?\s*[^\s\d"'\[{]""": 'text must stand in quotes, such as "talk"',
    r"""^[^"']*(("[^"]*"|'[^']*')[^"']*)*("[^"]*|'[^']*)$""": "a quote is not closed",
    r"\[[^]]*$": "a [ is not closed",
    r"=\s*\d": "a number must be plain digits, with no unit, and anything else must stand in quotes",
}


class SettingsFile:
    def __init__(self, file: Path) -> None:
        self.file = file
        try:
            text = file.read_text(encoding="utf-8-sig")
        except OSError as error:
            raise Refused(f"{file} cannot be read: {error.strerror}. Correct it or remove it.") from None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise Refused(f"{file}, line {line}, is not UTF-8. Save the file as UTF-8.") from None
        text = SPACE_OUTSIDE_QUOTES.sub(lambda found: found[1] or " ", text)
        self.lines = text.rstrip().split("\n")
        try:
            self.table: dict[str, Any] = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            line, cause = mistake_in(text, str(error))
            raise Refused(
                f"{file} cannot be read as UTF-8 TOML, at line {line}: {cause}. Correct it or remove it."
            ) from None

    def place_of(self, key: str) -> str:
        starts = re.compile(rf"""\s*\[*\s*["']?{re.escape(key)}["']?\s*[]=.]""")
        line = next((number for number, text in enumerate(self.lines, 1) if starts.match(text)), None)
        return f"line {line} of {self.file}" if line else str(self.file)


def mistake_in(text: str, complaint: str) -> tuple[int, str]:
    """The line and the cause of the parser's complaint. The line is not quoted, because it may hold a password."""
    lines = text.rstrip().split("\n")
    at = re.search(r"at line (\d+)", complaint)
    line = min(int(at[1]), len(lines)) if at else len(lines)
    if "overwrite" in complaint or "twice" in complaint:
        return line, "its key is already set"
    causes = (cause for looks, cause in MISTAKES.items() if re.search(looks, lines[line - 1][:1000]))
    return line, next(causes, complaint.partition(" (at")[0])
