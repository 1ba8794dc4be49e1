"""Installing and uninstalling, step by step, with a line for the person about each."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from bridge import hook_program
from bridge.installing import choices, files, joining, kept_settings, parts, running, services
from bridge.installing.choices import Choices
from bridge.installing.clients import CLIENTS, Client, is_on_this_machine
from bridge.installing.files import Change
from bridge.installing.services.contract import Manager
from rooms.home import credentials, launching
from rooms.home.config import config
from rooms.refused import Refused

_SECRET = re.compile(r"(?<=Bearer )[^\s\"'<]+|(?<=://)[^/@\s\"]*:[^/@\s\"]+(?=@)")


@dataclass
class Run:
    """One install or uninstall. A step that fails is reported, and the others go on."""

    say: Callable[[str], None]
    dry: bool = False
    failures: list[str] = field(default_factory=list)

    def tell(self, done: str, planned: str = "") -> None:
        self.say(f"  {planned or done if self.dry else done}")

    @contextmanager
    def step(self, title: str) -> Iterator[None]:
        self.say(title)
        try:
            yield
        except Refused as refusal:
            self.tell("FAILED, for the reason below")
            self.failures.append(refusal.reason)

    def make(self, changes: Iterable[Change], done: str, planned: str) -> bool:
        """All of them, or none if one cannot be worked out or may not be written. False if none was needed."""
        changes = list(changes)
        any_needed = any(change.is_needed for change in changes)
        for change in () if self.dry else changes:
            change.refuse_if_read_only()
        for change in changes:
            place = f"{change.what}: {change.file}"
            if not change.is_needed:
                self.tell(f"unchanged {place}")
                continue
            backup = f" (backup: {files.backup_of(change.file).name})" if change.makes_backup else ""
            if not self.dry:
                change.apply()
            self.tell(f"{done:<9} {place}{backup}", f"would {planned} {place}{backup}")
            if change.private and change.file.is_symlink():
                self.tell(f"It is a link to {change.file.resolve()}, so keep the token in it out of your commits.")
            for line in change.diff() if self.dry else ():
                self.tell(f"  {_SECRET.sub('<hidden>', line)}")
        return any_needed

    def finish(self) -> None:
        if self.dry:
            self.say("\nThis was a dry run: nothing was changed.")
        if self.failures:
            raise Refused("\n".join(self.failures))


def install(run: Run, names: list[str], service: bool, dialogs: bool | None, server: str | None) -> None:
    """For the named clients, or else for all that are on this machine."""
    token = "" if server is None else joining.choose(server)
    if remote := config().server_url and joining.describe(token):
        if dialogs:
            raise Refused("the clients' dialogs can be answered only on the server's own machine. Leave out --dialogs.")
    elif service:
        running.refuse_if_port_is_taken()
    chosen = [
        client for client in CLIENTS.values() if client.NAME in names or (not names and is_on_this_machine(client))
    ]
    run.say("Home")
    _prepare_home(run, Choices(service, _left_out(chosen) if names else ()), token)
    with run.step("Server"):
        if remote:
            _stop_own_server(run)
            run.tell("\n  ".join(joining.remarks(remote)))
        else:
            _start_server(run) if service else _leave_server(run)
    changed = []
    for client in CLIENTS.values():
        with run.step(client.TITLE):
            if client in chosen:
                if run.make(map(parts.adding, parts.by_file(client.parts(dialogs))), "wrote", "write"):
                    changed.append(client)
            else:
                run.tell("skipped: not asked for" if names else "skipped: it is not on this machine")
    if not run.dry:
        run.say("\nNext")
        for client in changed:
            run.tell(f"{client.TITLE}: {client.NEXT_STEP}")
        if not chosen:
            run.tell("Install Claude Code or Codex and run this again, or see `meat-proxy config` for other clients.")
        run.tell("`meat-proxy open` shows the board, and `meat-proxy status` checks all of this.")
    run.finish()


def uninstall(run: Run, names: list[str]) -> None:
    """From the named clients only, or else from all, along with the service."""
    for client in CLIENTS.values():
        if not names or client.NAME in names:
            with run.step(client.TITLE):
                _unwire(run, client)
    if not names:
        with run.step("Server"):
            _remove_server(run)
        run.say(f"\nYour history and settings stay in {config().home}. Delete that folder to be rid of them.")
    if not run.dry and config().home.is_dir():
        before = choices.recalled()
        choices.remember(before._replace(left_out=tuple(sorted({*before.left_out, *names}))) if names else Choices())
    run.finish()


def _left_out(chosen: list[Client]) -> tuple[str, ...]:
    def is_wired(client: Client) -> bool:
        with suppress(Refused):
            return any(part.is_present() for part in client.parts())
        return False

    return tuple(name for name, client in CLIENTS.items() if client not in chosen and not is_wired(client))


def _prepare_home(run: Run, chosen: Choices, token: str) -> None:
    if not run.dry:
        credentials.create_home()
        if token:
            joining.keep(token)
        hook_program.place()
        choices.remember(chosen)
    run.tell(f"{config().home} holds the token, the hook program and the history")
    if (settings := parts.adding([kept_settings.part()])).is_needed:
        run.make([settings], "kept", "keep")


def _leave_server(run: Run) -> None:
    if not running.processes():
        run.tell("not started, as you asked. Start it with `meat-proxy serve`.")
    elif running.is_current():
        run.tell(f"already running at {config().url}")
    else:
        run.tell("left running, as you asked, but it is older than this install. Restart it.")


def _start_server(run: Run) -> None:
    manager = services.manager()
    if manager:
        unit = Change(manager.TITLE, manager.file(), files.read(manager.file()), manager.definition())
        run.make([unit], "wrote", "write")
    else:
        run.tell("There is no service manager here, so after a reboot run `meat-proxy install` or `meat-proxy serve`.")
    if running.is_current() and (not manager or (not unit.is_needed and manager.is_enabled() and manager.is_running())):
        run.tell(f"already running at {config().url}")
        return
    again = "re" if running.processes() else ""
    if not run.dry:
        _restart(manager)
    at_login = ", and at every login" if manager else ""
    run.tell(f"{again}started at {config().url}{at_login}", f"would {again}start it at {config().url}{at_login}")


def _restart(manager: Manager | None) -> None:
    if manager:
        manager.stop()
    running.stop()
    if not manager:
        launching.ensure_server()
        return
    (config().home / launching.START_LOG).unlink(missing_ok=True)
    try:
        manager.start()
    except Refused as refusal:
        launching.ensure_server()
        raise Refused(f"{refusal.reason} The server is running for now, but will not start at login.") from None
    running.wait_until_up()


def _unwire(run: Run, client: Client) -> None:
    changes = map(parts.removing, parts.by_file([*client.parts(), *client.leftovers()]))
    needed = [change for change in changes if change.is_needed]
    run.make(needed, "removed", "remove")
    if not needed:
        run.tell("nothing of ours is there")
    for change in () if run.dry else needed:
        _tidy_beside(run, change.file, client.settings_folder())


def _tidy_beside(run: Run, file: Path, settings_folder: Path) -> None:
    backup = files.backup_of(file)
    if backup.exists() and files.read(backup) == files.read(file):
        backup.unlink()
    elif backup.exists():
        run.tell(f"kept      the file as it was before the first install: {backup}")
    with suppress(OSError):  # It stops at the first folder that is not empty.
        for folder in file.parents:
            if settings_folder in folder.parents:
                folder.rmdir()


def _remove_server(run: Run) -> None:
    if config().server_url:
        run.make(joining.leaving(), "removed", "remove")
    elif not _stop_own_server(run):
        run.tell("was not running")
    # An open chat may keep its hooks until it restarts. Without these files they do nothing.
    for name in () if run.dry else ("hook.py", "address"):
        (config().home / name).unlink(missing_ok=True)


def _stop_own_server(run: Run) -> bool:
    was_running = bool(running.processes())
    for manager in services.MANAGERS:
        if (before := files.read(manager.file())) is not None:
            if not run.dry and manager.is_available():
                manager.stop()
            run.make([Change(manager.TITLE, manager.file(), before, None)], "removed", "remove")
    if not run.dry:
        running.stop()
    if was_running:
        run.tell("stopped this machine's server", "would stop this machine's server")
    return was_running
