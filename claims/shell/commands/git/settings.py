"""Where a git command runs, and with which settings."""

from pathlib import Path

from claims.shell.call import Call, Options
from claims.shell.effects import Repository

SETTING = "git setting "  # Before the name of a `-c` among the variables. No real variable has a space.
FALSE = ("", "false", "no", "off", "0")


def repository(call: Call) -> Repository | None:
    """None if it is not known, or does not exist yet."""
    folder, disk = call.cwd, call.view.disk
    if not folder or any(map(folder.is_relative_to, call.earlier.new_repositories)):
        return None
    if not (disk.is_folder(folder) or folder in call.earlier.new_folders):
        return None
    if not (call.variables.get("GIT_DIR") or call.variables.get("GIT_WORK_TREE")):
        return Repository(folder, disk.checkout(folder).root)
    own = disk.checkout(folder).root
    git_folder = call.path(call.variables.get("GIT_DIR") or str(own / ".git"))
    top = call.path(call.variables.get("GIT_WORK_TREE") or ".")
    if not (git_folder and top and disk.exists(git_folder) and disk.is_folder(top)):
        return None
    options = (f"--git-dir={git_folder}", f"--work-tree={top}")
    return Repository(folder if folder.is_relative_to(top) else top, top, options)


def ask(call: Call, *arguments: str) -> str:
    """What git prints there, or nothing if it fails."""
    where = repository(call)
    return (where and call.view.git(where.folder, (*where.options, *arguments))[0]) or ""


def setting(call: Call, name: str) -> str:
    """From the command line, the environment, an earlier `git config` or git's own files, in that order."""
    name, variables = name.lower(), call.variables
    if SETTING + name in variables:
        return variables[SETTING + name]
    for variable, key in variables.items():
        if variable.startswith("GIT_CONFIG_KEY_") and key.lower() == name:
            return variables.get(variable.replace("KEY", "VALUE"), "")
    if name in call.earlier.git_settings:
        return call.earlier.git_settings[name]
    entries = (entry.partition("\n") for entry in ask(call, "config", "-z", "--list").split("\0"))
    return {key.lower(): value if has_value else "true" for key, has_value, value in entries}.get(name, "")


def is_set(call: Call, name: str) -> bool:
    return setting(call, name).lower() not in FALSE


def chosen(call: Call, options: Options, flag: str, *settings: str) -> bool:
    """Whether `--flag` holds: as given, or else as the first of the settings that has a value says."""
    given = [name for name in options.values if name in (f"--{flag}", f"--no-{flag}")]
    if given:
        return given[-1] == f"--{flag}" and options.last(given[-1]) not in FALSE[1:]
    return next((is_set(call, name) for name in settings if setting(call, name)), False)


def config(call: Call) -> None:
    options = call.options("-f --file --type --default --comment")
    words = options.operands[options.operands[:1] == ["set"] :]
    if len(words) > 1 and words[0] not in ("get", "unset") and not any("get" in name for name in options.values):
        call.writes(options.all("-f --file"))
        call.earlier.git_settings[words[0].lower()] = words[1]


def submodules(call: Call, top: Path, *, recursive: bool = True) -> list[Path]:
    """Those of the checkout that are there, with a claim in them or around them."""
    if not call.view.disk.exists(top / ".gitmodules"):
        return []
    listed, _ = call.view.git(top, ("config", "-z", "-f", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"))
    folders = (top / entry.partition("\n")[2] for entry in listed.split("\0") if entry)
    found = [each for each in folders if call.view.disk.exists(each / ".git") and call.view.claimed.touches(each)]
    return found + [inner for each in found if recursive and each != top for inner in submodules(call, each)]
