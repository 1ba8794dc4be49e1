"""Rules for the programs that run Windows' two languages: PowerShell and cmd."""

import re
from base64 import b64decode
from contextlib import suppress

from claims.shell.call import Call
from claims.shell.effects import Output
from claims.shell.powershell.script import run_script

# It takes the start of a name for the whole.
VALUED = re.compile(r"ex\w*|ep|w|wi\w*|inp\w*|if|o|ou\w*|of|config\w*|settings\w*|v|version")
CMD_WORD = re.compile(r'"[^"]*"|\d?>&\d|\d?>>?|&&|\|\||[&|]|[^\s"&|>]+')
CMD_SWITCH = re.compile(r"(?i)/[a-z](?::\S*)?|/-y")


def powershell(call: Call) -> Output | None:
    words = list(call.words)
    while words and re.fullmatch(r"--?\w+|/\w+", words[0]):
        name, value = words.pop(0).lstrip("-/").lower(), "".join(words[:1])
        if "command".startswith(name):
            break
        if name == "ec" or "encodedcommand".startswith(name):
            with suppress(ValueError):
                return run_script(call, b64decode(value).decode("utf-16-le"))
        elif "file".startswith(name) and value != "-":
            call.may_write_more()
            is_spelled_out = call.path(value) in call.earlier.written
            return run_script(call, call.contents(value)()) if is_spelled_out else None
        elif name in ("wd", "workingdirectory"):
            call, words = call.inside(value), words[1:]
        elif VALUED.fullmatch(name):
            words = words[1:]
    text = call.stdin() if words in ([], ["-"]) else " ".join(words)
    return run_script(call, f"& {text}" if text.startswith("{") else text)


def cmd(call: Call) -> Output | None:
    """Its `del`, `copy`, `move` and `cd` are PowerShell's aliases too, so the line is put into those words."""
    call.may_write_more()
    start = next((at + 1 for at, word in enumerate(call.words) if word.lower() in ("/c", "/k", "//c")), None)
    given = call.words[start:] if start else []
    line = given[0] if len(given) == 1 else " ".join(f'"{word}"' if " " in word else word for word in given)
    text, is_first = "", True
    for word in CMD_WORD.findall(line):
        if word in ("&", "&&", "||", "|") or ">" in word[:2]:
            text += ";" if word == "&" else f" {word}"
        elif not CMD_SWITCH.fullmatch(word):
            text += " &" * is_first + " '{}'".format(word.strip('"').replace("'", "''"))
        is_first = word in ("&", "&&", "||", "|")
    return run_script(call, text)
