"""The one place where a command is quoted for a shell: a client's, git's, or the one that a person types into."""

import re
import shlex
import sys
from collections.abc import Iterable, Mapping

ON_WINDOWS = sys.platform == "win32"
# PowerShell would split `-a.b`, and takes a word that starts with a digit for a number.
_PLAIN_IN_POWERSHELL = re.compile(r"-{0,2}[A-Za-z][\w-]*|[A-Za-z/][\w./:-]*", re.ASCII)
# It takes the typographic apostrophes for quotes too.
_POWERSHELL_QUOTE = re.compile("['\u2018-\u201b]")
# cmd has no escape for the % of a %NAME%. An empty slice of a variable that is always set keeps it from being one.
_PERCENT_IN_CMD = "%%cd:~,%"


def for_sh(words: Iterable[str]) -> str:
    """Also for zsh, and on Windows for Git Bash."""
    return shlex.join(map(_with_slashes, words))


def for_powershell(words: Iterable[str]) -> str:
    line = " ".join(
        word if _PLAIN_IN_POWERSHELL.fullmatch(word) else _literal(word) for word in map(_with_slashes, words)
    )
    # Without `&`, a quoted program is only a string.
    return f"& {line}" if line.startswith("'") else line


def words_in_powershell(arguments: str) -> list[str]:
    """Reads back the arguments that `for_powershell` wrote."""
    found = re.findall(r"'((?:[^']|'')*)'|(\S+)", arguments)
    return [plain or re.sub(rf"({_POWERSHELL_QUOTE.pattern})\1", r"\1", quoted) for quoted, plain in found]


def for_cmd(words: Iterable[str]) -> str:
    """No word may hold a double quote, which no path on Windows can."""
    quoted = (word if re.fullmatch(r"[\w.-]+", word) else f'"{word}"' for word in map(_with_slashes, words))
    return " ".join(quoted).replace("%", _PERCENT_IN_CMD)


def for_system_shell(words: Iterable[str]) -> str:
    """For a program that leaves the choice of shell to the system, as `shell=True` does."""
    return for_cmd(words) if ON_WINDOWS else for_sh(words)


def for_typing(words: Iterable[str], variables: Mapping[str, str] = {}) -> str:
    """For a person's terminal. Where nothing needs quotes, the words suit any shell."""
    if ON_WINDOWS:
        settings = "".join(f"$env:{name} = {_literal(value)}; " for name, value in variables.items())
        return settings + for_powershell(words)
    return "".join(f"{name}={shlex.quote(value)} " for name, value in variables.items()) + for_sh(words)


def in_powershell_or_cmd(powershell: str, cmd: str) -> str:
    """One line, of which each of the two shells runs its own part.

    To PowerShell the first double quote is escaped, and a comment follows its part. To cmd that part is quoted text.
    """
    return f'echo `" >$null; {powershell} # " >nul & {cmd}'


def _literal(text: str) -> str:
    return "'" + _POWERSHELL_QUOTE.sub(r"\g<0>\g<0>", text) + "'"


def _with_slashes(word: str) -> str:
    """Windows takes either kind, and no shell there gives this kind a meaning."""
    return word.replace("\\", "/") if ON_WINDOWS else word
