"""Turns a tool's arguments into the question for the human, with the exact command that will run."""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rooms.home.refused import Refused
from secrets_gate.commands import hazards, hosts
from secrets_gate.question import Question, quoted
from secrets_gate.runwindows.processes import own_program

# Where sudo looks. Searched first, so that a program of the project cannot stand in for a system one.
ROOT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

# These choose what code runs, or are printed in error messages, so the window would no longer tell the truth.
STEERING_VARIABLES = re.compile(
    r"(LD|DYLD|BASH_FUNC|GIT_CONFIG|LC)_.*|PYTHON[A-Z]*|PERL5?(LIB|OPT)|RUBY(LIB|OPT)|NODE_(OPTIONS|PATH)"
    r"|_?JAVA_(TOOL_)?OPTIONS|CLASSPATH|GCONV_PATH|GIT_(SSH|SSH_COMMAND|EXEC_PATH)|(GIT|SSH|SUDO)_ASKPASS"
    r"|(GIT_)?(EDITOR|PAGER)|VISUAL|PATH|HOME|SHELL|IFS|ENV|BASH_ENV|SHELLOPTS|BASHOPTS|PS[0-4]|PROMPT_COMMAND"
    r"|CDPATH|ZDOTDIR|TMPDIR|LANG"
    r"|COMSPEC|PATHEXT|SYSTEM(ROOT|DRIVE)|WINDIR|TE?MP|USERPROFILE|HOME(DRIVE|PATH)|(LOCAL)?APPDATA|PROGRAM(DATA|FILES)"
    r"|PROMPT|PSMODULEPATH|PSEXECUTIONPOLICYPREFERENCE|__COMPAT_LAYER|DOTNET_STARTUP_HOOKS|COR(ECLR)?_PROFILER.*",
    re.IGNORECASE,
)
# Windows runs a batch file, such as npm.cmd, through cmd, which acts on these however an argument is quoted.
SPECIAL_TO_CMD = re.compile(r'[&|<>^%!"\r\n]')


class Asker(NamedTuple):
    """Who asks, and where they stand. `cwd` and `path` are empty when that is not known."""

    name: str
    cwd: str = ""
    path: str = ""


def with_secret(
    asker: Asker, purpose: str, argv: Sequence[str], via: str, env_name: str | None, cwd: str | None
) -> Question:
    via, env_name = via.strip().lower(), (env_name or "").strip()
    if via not in ("stdin", "env"):
        raise Refused(f'via must be "stdin" or "env", not {via[:40]!r}. Prefer stdin.')
    if via == "stdin" and env_name:
        raise Refused('env_name was given with via="stdin". Pass via="env", or leave env_name out.')
    if via == "env" and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,127}", env_name):
        raise Refused('via="env" needs env_name: letters, digits and underscores, such as NODE_AUTH_TOKEN.')
    if STEERING_VARIABLES.fullmatch(env_name):
        raise Refused(f"{env_name} changes what a program runs. Name the variable that it reads its secret from.")
    question = Question("secret", asker.name, _stated(purpose), _words(argv), via=via, env_name=env_name)
    return _on_this_machine(question.checked(), asker, cwd, asker.path or os.environ.get("PATH", os.defpath))


def with_sudo(asker: Asker, argv: Sequence[str], server: str | None, cwd: str | None) -> Question:
    question = Question("secret", asker.name, "", _words(argv), via="sudo", facts={"Runs as": "root"}).checked()
    if Path(argv[0]).name == "sudo" or argv[0].startswith("-"):
        raise Refused("argv is the command alone, without sudo or its options. It runs as root.")
    if server and server.strip():
        if cwd and not (cwd.startswith("/") and cwd.isprintable()):
            raise Refused("cwd on another host must be an absolute path. Leave it out for the login's home.")
        facts = {**question.facts, **({} if cwd else {"Folder": "the login's home"})}
        host = hosts.find(server.strip())
        return question._replace(host=host, cwd=cwd or "", facts=facts, warnings=hazards.warnings(argv)).checked()
    if sys.platform == "win32":
        raise Refused("run_with_sudo cannot elevate on Windows. Name a `server`, or ask the human to run the command.")
    own_program("sudo")
    facts = {"Host": "this machine", "Login": _login(), **question.facts}
    path = os.pathsep.join(filter(None, [ROOT_PATH, asker.path]))
    return _on_this_machine(question._replace(facts=facts), asker, cwd, path)


def draft(asker: Asker, purpose: str, text: str) -> Question:
    return Question("text", asker.name, _stated(purpose), draft=text.replace("\r\n", "\n")).checked()


def _stated(purpose: str) -> str:
    if not purpose.strip():
        raise Refused("purpose is empty. Say in one line what this is for: the human decides by it.")
    return purpose.strip()


def _login() -> str:
    import pwd

    return pwd.getpwuid(os.getuid()).pw_name


def _words(argv: Sequence[str]) -> list[str]:
    if not argv or not argv[0].strip():
        raise Refused('argv is empty. Pass the program and its arguments, such as ["gh", "auth", "login"].')
    if any(re.search("[\0\ud800-\udfff]", word) for word in argv):
        raise Refused("argv holds a NUL or a broken character, which no program can be given. Remove it.")
    return list(argv)


def _on_this_machine(question: Question, asker: Asker, cwd: str | None, path: str) -> Question:
    folder = _folder(asker, cwd)
    program = _program(question.argv[0], folder, path)
    argv = [str(program), *question.argv[1:]]
    is_batch_file = sys.platform == "win32" and program.suffix.lower() in (".bat", ".cmd")
    if is_batch_file and (special := SPECIAL_TO_CMD.search(" ".join(argv[1:]))):
        raise Refused(
            f"{program.name} is a batch file, so cmd would act on the {special[0]!r} in its arguments, and the window "
            "would not show what runs. Leave that out, or name the program that the file starts."
        )
    warnings = hazards.warnings([program.name, *argv[1:]])
    projects = {Path(place).resolve() for place in (folder, asker.cwd) if place} - {Path(folder.anchor)}
    if any(file.is_relative_to(project) for project in projects for file in (program, program.resolve())):
        warnings.append("the program lies in the agent's project, where the agent can rewrite it.")
    return question._replace(argv=argv, cwd=str(folder), warnings=warnings).checked()


def _folder(asker: Asker, cwd: str | None) -> Path:
    folder = Path(asker.cwd, os.path.expanduser(cwd or ""))  # noqa: PTH111 - Path's raises on an unknown user
    if not folder.is_absolute():
        raise Refused("the folder of this chat is not known. Pass cwd as an absolute path.")
    if not os.path.isdir(folder):  # noqa: PTH112 - Path's raises on a name that is too long
        raise Refused(f"cwd {quoted(str(folder)[:300])} is not a folder. Pass one that exists.")
    return folder.resolve()


def _program(name: str, folder: Path, path: str) -> Path:
    if Path(name).name == name:
        found = shutil.which(name, path=os.pathsep.join(str(folder / entry) for entry in path.split(os.pathsep)))
    else:
        found = shutil.which(folder / name)
    if not found:
        raise Refused(
            f"no program {quoted(name)} was found. argv[0] is one program on the chat's PATH, or the path of one; "
            'for a shell line, pass ["sh", "-c", "..."].'
        )
    # The last link is kept: a virtualenv's python and busybox act by the name that they were started under.
    return Path(found).parent.resolve() / Path(found).name
