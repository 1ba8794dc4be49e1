"""Installs and removes the commit-msg hook, for one repository or for all, and keeps the other hooks running."""

import os
import re
from contextlib import suppress
from pathlib import Path

from rooms.home import command_lines
from rooms.home.refused import Refused
from rooms.repositories import git
from rooms.storage import disk
from secrets_gate.programs import hook_scripts

SECTION = "hook.meat-proxy-review"
CONFIGURED_HOOKS_SINCE = (2, 54)  # From this version, git's settings can add a hook to those of every repository.


def install(repository: Path | None, in_a_chat: str) -> Path:
    """With no repository, for all of this user's. Returns the hook's file."""
    if repository is None and takes_configured_hooks():
        with suppress(Refused):
            remove(None)
        _write(hook := _configured_hook(), hook_scripts.configured(in_a_chat))
        _git(None, "config", "--global", f"{SECTION}.event", "commit-msg", check=True)
        _git(None, "config", "--global", f"{SECTION}.command", command_lines.for_sh([str(hook)]), check=True)
        return hook
    hook = _hooks_folder(repository) / "commit-msg"
    if hook.parent == _own_folder():
        _write_forwarders(in_a_chat)
        _git(None, "config", "--global", "core.hooksPath", hook.parent.as_posix(), check=True)
        return hook
    if os.path.lexists(hook) and not _is_ours(hook):
        _set_aside(hook)
    _write(hook, hook_scripts.in_place_of(_kept(hook).parent.name, in_a_chat))
    return hook


def upgrade(in_a_chat: str = "") -> None:
    """Rewrites the hooks that an earlier version installed for all repositories. The review needs `in_a_chat`."""
    with suppress(OSError):  # A sandbox may have made the home read-only.
        hook = _own_folder() / ("commit-msg" if in_a_chat else "update")
        if _is_ours(hook) and hook.read_text(encoding="utf-8") != hook_scripts.forwarding(hook.name, in_a_chat):
            _write_forwarders(in_a_chat)


def remove(repository: Path | None) -> Path | None:
    """Puts back what was there before. Returns the hook's file, if ours was installed."""
    if repository is None and _is_ours(configured := _configured_hook()):
        _git(None, "config", "--global", "--remove-section", SECTION)
        configured.unlink()
        with suppress(Refused):
            remove(None)  # An older git may have been given its own as well.
        return configured
    hook = _hooks_folder(repository) / "commit-msg"
    if not _is_ours(hook):
        return None
    if hook.parent == _own_folder():
        _git(None, "config", "--global", "--unset", "core.hooksPath")
        for file in list(hook.parent.iterdir()):
            if _is_ours(file) or _is_from_lfs(file):
                file.unlink()
        with suppress(OSError):  # Another tool has put a hook of its own there.
            hook.parent.rmdir()
        return hook
    hook.unlink()
    if os.path.lexists(kept := _kept(hook)):
        kept.rename(hook)
        for link in filter(Path.is_symlink, list(kept.parent.iterdir())):
            link.unlink()
        with suppress(OSError):
            kept.parent.rmdir()
    return hook


def takes_configured_hooks() -> bool:
    return tuple(map(int, re.findall(r"\d+", _git(None, "version"))[:2])) >= CONFIGURED_HOOKS_SINCE


def _write_forwarders(in_a_chat: str) -> None:
    for name in hook_scripts.NAMES:
        hook = _own_folder() / name
        is_free = not os.path.lexists(hook) or _is_ours(hook) or _is_from_lfs(hook)
        if is_free and (in_a_chat or name != "commit-msg"):
            _write(hook, hook_scripts.forwarding(name, in_a_chat))


def _hooks_folder(repository: Path | None) -> Path:
    if repository is None:
        chosen = _git(None, "config", "--global", "--includes", "--type=path", "core.hooksPath")
        chosen = chosen or _git(None, "config", "--system", "--includes", "--type=path", "core.hooksPath")
        if chosen and not Path(chosen).is_absolute():
            raise Refused(f"the global core.hooksPath is {chosen}, a folder in each repository. Nothing was changed.")
        return Path(chosen).resolve() if chosen else _own_folder()
    own = Path(_git(repository, "rev-parse", "--path-format=absolute", "--git-common-dir", check=True))
    folder = Path(_git(repository, "rev-parse", "--path-format=absolute", "--git-path", "hooks", check=True)).resolve()
    if not folder.is_relative_to(own.resolve()):
        raise Refused(
            f"git takes this repository's hooks from {folder}, which may be shared or tracked, so nothing was "
            "installed or removed and this command has not put its commits under review. If that is your global "
            "hooks folder, pass --global. Otherwise call meatproxy-edit from the commit-msg hook there."
        )
    return folder


def _own_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git", "meat-proxy-hooks").resolve()


def _configured_hook() -> Path:
    return _own_folder().with_name("meat-proxy-review")


def _kept(hook: Path) -> Path:
    return hook.parent.with_name(f"{hook.parent.name}.before-review") / hook.name


def _set_aside(hook: Path) -> None:
    """Hooks look at their own name and for files beside them, so it keeps its name, its depth and its neighbours."""
    kept = _kept(hook)
    if os.path.lexists(kept):
        raise Refused(f"{hook} and {kept} are both hooks of yours. Remove the one that you no longer want.")
    kept.parent.mkdir(exist_ok=True)
    for neighbour in hook.parent.iterdir():
        if neighbour != hook and not os.path.lexists(link := kept.with_name(neighbour.name)):
            link.symlink_to(Path("..", hook.parent.name, neighbour.name))
    hook.rename(kept)


def _is_ours(hook: Path) -> bool:
    return hook.is_file() and hook_scripts.SIGNATURE.encode() in hook.read_bytes()


def _is_from_lfs(hook: Path) -> bool:
    return hook.is_file() and bool(re.fullmatch(rb"#!/bin/sh\ncommand -v git-lfs .*\ngit lfs .*\n", hook.read_bytes()))


def _write(hook: Path, script: str) -> None:
    """By a rename, because a shell may be part of the way through the old script."""
    hook.parent.mkdir(parents=True, exist_ok=True)
    with disk.replacing(hook, 0o755) as stream:
        stream.write(script.encode())


def _git(repository: Path | None, *arguments: str, check: bool = False) -> str:
    try:
        printed, complaint = git.run(repository or "/", arguments)
    except git.NoAnswer as error:
        raise Refused(f"{error}. Install git, or put it on the PATH.") from None
    if check and complaint:
        raise Refused(f"git says: {complaint}. Name a repository, or pass --global.")
    return printed.removesuffix("\n")
