"""Which language a command is in. Codex calls its tool `Bash` whatever the shell is, so often only the text tells."""

import os
import re
from collections.abc import Iterable
from enum import Enum
from itertools import islice, takewhile
from pathlib import Path

from claims.shell.powershell import syntax
from claims.shell.powershell.cmdlets import CHANGING, CMDLETS
from claims.shell.view import View


class Language(Enum):
    BASH = "bash"
    POWERSHELL = "powershell"


def _one_of(names: Iterable[str]) -> str:
    return rf"(?:{'|'.join(names)})(?![\w.-])"


# Aliases that a script in bash would hardly use: those that change files, and others.
ALIASES = ["sc", "ac", "clc", "ni", "ri", "del", "erase", "rd", "mi", "move", "cpi", "copy", "rni", "ren"]
OTHER_ALIASES = ["iwr", "irm", "iex", "gci", "sl", r"cd\.\."]
STATEMENT = r"(?im)(?:^|(?<=[;|&{]))[ \t]{0,20}"
# The grammar is loaded only for a text with one of these signs.
CMDLET = re.compile(rf"(?i:{_one_of(name for name in CMDLETS if '-' in name)})|(?:[A-Z][a-z]{{1,12}}){{1,2}}-[A-Z]\w++")
FULL_NAME = re.compile(rf"\b(?:{CMDLET.pattern})|\]::|(?i:\[(?:system\.)?io\.|\s-whatif\b)")
SHORT_FORM = re.compile(rf"{STATEMENT}(?:{_one_of(ALIASES + OTHER_ALIASES)}|\$[\w:]{{1,50}} ?=)|\A\s*+[&@']")
# The start of `src\api.py`. In bash that backslash would stand for nothing. `src\.api` is a regular expression.
FIRST_FOLDER = re.compile(r"""(?<![^\s'">,])([\w.-]{1,100}|/[\w./-]{1,500})\\(?![nt]\b|(?<=\w\\)\.\w)(?:[\w.*]|\Z)""")
MAX_FOLDERS = 20  # Each costs a look at the disk.
# Whichever comes first holds the other as text.
LONG_TEXT = re.compile(r"""@['"]\r?\n|(?<!<)<<-?[ \t]{0,9}['"\\]?(?P<delimiter>\w[\w.-]{0,49})""")
MAX_DELIMITERS = 20  # Each costs a search of the whole text. A shift such as `1<<2` looks like one too.
QUOTED_IN_BASH = re.compile(r"""(?s)\\['"]|'[^']*+'|"(?:\\.|[^"\\])*+"|(?<!\S)#[^\n]*+""")
HERE_STRING = re.compile(r"""(?<![^\s=(])@['"]\r?\n""")
OWN_KINDS = ("cast_expression", "verbatim_here_string_characters", "expandable_here_string_literal")
MAX_SAMPLE = 20_000  # The signs are looked for this far into a command.
CHANGING_NAME = _one_of(name for name in CHANGING if "-" in name)
CHANGES = re.compile(rf"{STATEMENT}{_one_of(ALIASES)}|\b{CHANGING_NAME}|\]::(?:write|append|delete|move)")


def of(command: str, said: Language | None, cwd: Path | None, view: View) -> list[Language]:
    """Both, if it could be either. `said` is what the client says, where it does."""
    if said is Language.POWERSHELL:
        return [said]
    if has_here_document(command):
        return [Language.BASH]
    start = command[:MAX_SAMPLE]
    unquoted = QUOTED_IN_BASH.sub("''", start)
    may_be_either = said is None and (
        os.name == "nt" or SHORT_FORM.search(unquoted) or has_backslashes(start, cwd, view)
    )
    has_signs = FULL_NAME.search(unquoted) or HERE_STRING.search(start)
    if not (may_be_either or has_signs):
        return [Language.BASH]
    script = syntax.parse(command, view.spend)
    if has_signs and has_own_words(script.root):
        return [Language.POWERSHELL] if script.is_valid and said is None else list(Language)
    return list(Language) if script.is_valid and may_be_either else [Language.BASH]


def roughly_bash(command: str) -> str:
    """For a rough look at a command in either language, in which any cmdlet that changes files counts as `rm`."""
    command = re.sub(r"(?i)\b(?:set|push)-location(?: -\w+)?", "cd", CHANGES.sub(" rm ", command))
    return re.sub(r"\\(?=[\w.*$])", "/", command).replace("git.exe", "git")


def has_here_document(command: str) -> bool:
    delimiters = takewhile(bool, (found["delimiter"] for found in islice(LONG_TEXT.finditer(command), MAX_DELIMITERS)))
    return any(re.search(rf"\n\t*+{re.escape(each)}(?:\r?\n|\Z)", command) for each in delimiters)


def has_backslashes(command: str, cwd: Path | None, view: View) -> bool:
    folders = (found[1] for found in islice(FIRST_FOLDER.finditer(command), MAX_FOLDERS))
    return cwd is not None and any(view.disk.is_folder(cwd / name) for name in folders)


def has_own_words(node: syntax.Node) -> bool:
    """Whether it calls a cmdlet by its full name, or .NET, or has something else that bash lacks."""
    if node.kind == "command_name":
        return bool(CMDLET.fullmatch(node.text.rpartition("\\")[2]))
    if node.kind == "command_parameter":
        return node.spelling == "-whatif"
    return "::" in node.signs or node.kind in OWN_KINDS or any(map(has_own_words, node.parts))
