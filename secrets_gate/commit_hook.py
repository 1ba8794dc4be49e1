"""Installs and removes the commit-msg hook, for one repository or for all, and keeps the other hooks running."""

import os
import shlex
import subprocess
from contextlib import suppress
from pathlib import Path

from rooms.home import interpreter
from rooms.refused import Refused
from secrets_gate.commit_review import ABORT

SIGNATURE = "# Written by `meat-proxy review`."

REVIEW = f"""\
if [ "$CLAUDECODE" = 1 ] || [ -n "$CODEX_THREAD_ID" ] || [ "$HERMES_AGENT" = true ]; then
    if [ -z "$COMMIT_REVIEWED" ]; then
        {{program}} "$1"
        [ $? != {ABORT} ] || exit 1
        export COMMIT_REVIEWED=1
    fi
fi
"""
FORWARD = 'next={folder}/{name}\n[ ! -x "$next" ] || exec "$next" "$@"\n'
REPOSITORY_HOOKS = '"$(git rev-parse --git-common-dir)"/hooks'

# Not push-to-checkout or proc-receive: git leaves its own work undone wherever one of those exists.
FORWARDED = (
    *("applypatch-msg", "pre-applypatch", "post-applypatch", "pre-commit", "pre-merge-commit", "prepare-commit-msg"),
    *("post-commit", "pre-rebase", "post-checkout", "post-merge", "pre-push", "post-rewrite", "pre-auto-gc"),
    *("pre-receive", "update", "post-receive", "post-update", "reference-transaction", "post-index-change"),
    *("sendemail-validate", "p4-changelist", "p4-prepare-changelist", "p4-post-changelist", "p4-pre-submit"),
)


def install(repository: Path | None) -> Path:
    """With no repository, for all of this user's. Returns the hook's file."""
    folder = _hooks_folder(repository)
    folder.mkdir(parents=True, exist_ok=True)
    hook = folder / "commit-msg"
    review = REVIEW.format(program=shlex.join(interpreter.running("secrets_gate.commit_review")))
    if folder == _own_folder():
        # core.hooksPath replaces each repository's own folder, so every hook is passed on to it.
        for name in FORWARDED:
            _write(folder / name, FORWARD.format(folder=REPOSITORY_HOOKS, name=name))
        _write(hook, review + FORWARD.format(folder=REPOSITORY_HOOKS, name=hook.name))
        _git(None, "config", "--global", "core.hooksPath", str(folder), check=True)
        return hook
    if os.path.lexists(hook) and not _is_ours(hook):
        _set_aside(hook)
    beside = f'"$(dirname "$0")"/../{shlex.quote(_kept(hook).parent.name)}'
    _write(hook, review + FORWARD.format(folder=beside, name=hook.name))
    return hook


def remove(repository: Path | None) -> Path | None:
    """Puts back what was there before. Returns the hook's file, if ours was installed."""
    hook = _hooks_folder(repository) / "commit-msg"
    if not _is_ours(hook):
        return None
    if hook.parent == _own_folder():
        _git(None, "config", "--global", "--unset", "core.hooksPath")
        for file in filter(_is_ours, list(hook.parent.iterdir())):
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
    return hook.is_file() and SIGNATURE.encode() in hook.read_bytes()


def _write(hook: Path, script: str) -> None:
    if not os.path.lexists(hook) or _is_ours(hook):
        hook.write_text(f"#!/bin/sh\n{SIGNATURE}\n{script}", encoding="utf-8")
        hook.chmod(0o755)


def _git(repository: Path | None, *arguments: str, check: bool = False) -> str:
    done = subprocess.run(["git", "-C", repository or "/", *arguments], capture_output=True)
    if check and done.returncode:
        raise Refused(f"git says: {os.fsdecode(done.stderr).strip()}. Name a repository, or pass --global.")
    return os.fsdecode(done.stdout).removesuffix("\n")
