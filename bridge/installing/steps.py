"""Installing and uninstalling, step by step."""

from contextlib import suppress
from pathlib import Path

from bridge.clients.capabilities import DIALOGS, INSTALLING
from bridge.clients.contract import Client
from bridge.hooks import program
from bridge.installing import choices, offers, profiles, wiring
from bridge.installing.choices import Choices
from bridge.installing.progress import Run
from bridge.installing.server import own_server, remote_server, running
from bridge.installing.settings_files import files, parts
from rooms.home import credentials
from rooms.home.config import config
from rooms.home.refused import Refused


def install(
    run: Run, names: list[str], service: bool, dialogs: bool | None, waking: bool | None, server: str | None
) -> None:
    """For the named clients, or else for all that are on this machine."""
    named = _named(names)
    token = "" if server is None else remote_server.choose(server)
    if remote := config().server_url and remote_server.describe(token):
        if dialogs:
            raise Refused("the clients' dialogs can be answered only on the server's own machine. Leave out --dialogs.")
    elif service:
        running.refuse_if_port_is_taken()
    chosen = [client for client in named if names or wiring.is_on_this_machine(client)]
    run.say("Home")
    _prepare_home(run, choices.recalled()._replace(service=service, left_out=_left_out(chosen) if names else ()), token)
    with run.step("Server"):
        if remote:
            own_server.stop(run)
            run.tell("\n  ".join(remote_server.remarks(remote)))
        elif service:
            own_server.start(run)
        else:
            own_server.leave_alone(run)
    changed = []
    for client in wiring.wirable():
        others = profiles.others(client) if client in named else []
        with run.step(client.title):
            if client in chosen:
                if not run.dry:
                    profiles.record(client, [profiles.current(client), *others])
                if _wire(run, client, dialogs, offers.is_wanted(run, client, waking)):
                    changed.append(client)
                if dialogs and not DIALOGS.of(client.name):
                    run.tell(DIALOGS.why_absent(client.name))
            else:
                run.tell("skipped: not asked for" if names else "skipped: it is not on this machine")
        for profile in others:
            with profiles.using(client, profile) as title, run.step(title):
                _wire(run, client, dialogs=None, with_waking=offers.is_taken(client))
    if not run.dry:
        run.say("\nNext")
        for client in changed:
            run.tell(f"{client.title}: {INSTALLING.require(client.name).NEXT_STEP}")
        if not chosen:
            titles = " or ".join(client.title for client in named)
            run.tell(f"Install {titles} and run this again, or see `meat-proxy config` for other clients.")
        if chosen:
            run.tell("In a git repository, `meat-proxy launch NAME --client CLIENT` starts a worker in the background.")
        run.tell("`meat-proxy open` shows the board, and `meat-proxy status` checks all of this.")
    run.finish()


def uninstall(run: Run, names: list[str]) -> None:
    """From the named clients only, or else from all, along with the service."""
    for client in _named(names):
        _unwire_profiles(run, client)
    if not names:
        with run.step("Server"):
            _remove_server(run)
        run.say(f"\nYour history and settings stay in {config().home}. Delete that folder to be rid of them.")
    if not run.dry and config().home.is_dir():
        before = choices.recalled()
        left_out = tuple(sorted({*before.left_out, *names}))
        still_to_undo = Choices(profiles=before.profiles, replaced=before.replaced)
        choices.remember(before._replace(left_out=left_out) if names else still_to_undo)
    run.finish()


def _named(names: list[str]) -> list[Client]:
    """Or, if none is named, all that can be wired."""
    for name in names:
        INSTALLING.require(name)
    return [client for client in wiring.wirable() if not names or client.name in names]


def _left_out(chosen: list[Client]) -> tuple[str, ...]:
    def is_wired(client: Client) -> bool:
        with suppress(Refused):
            return any(part.is_present() for part in INSTALLING.require(client.name).parts())
        return False

    return tuple(client.name for client in wiring.wirable() if client not in chosen and not is_wired(client))


def _prepare_home(run: Run, chosen: Choices, token: str) -> None:
    if not run.dry:
        credentials.create_home()
        if token:
            remote_server.keep(token)
        program.place()
        choices.remember(chosen)
    run.tell(f"{config().home} holds the token, the hook program and the history")
    if (settings := parts.adding([choices.settings_part()])).is_needed:
        run.make([settings], "kept", "keep")


def _wire(run: Run, client: Client, dialogs: bool | None, with_waking: bool) -> bool:
    wanted = [*INSTALLING.require(client.name).parts(dialogs), *(offers.parts(client) if with_waking else ())]
    changes = list(map(parts.adding, parts.by_file(wanted)))
    if with_waking and not run.dry:
        offers.note_what_is_replaced(client)
    has_changed = run.make(changes, "wrote", "write")
    return has_changed if with_waking else _take_out(run, client, []) or has_changed


def _unwire_profiles(run: Run, client: Client) -> None:
    """One that cannot be undone stays on record for the next try."""
    wired = [profiles.current(client), *profiles.others(client)]
    left = list(wired)
    for profile in wired:
        with profiles.using(client, profile) as title, run.step(client.title if profile == wired[0] else title):
            _unwire(run, client)
            left.remove(profile)
    if not run.dry and config().home.is_dir():
        profiles.record(client, left)


def _unwire(run: Run, client: Client) -> None:
    installing = INSTALLING.require(client.name)
    if not _take_out(run, client, [*installing.parts(), *installing.leftovers()]):
        run.tell("nothing of ours is there")


def _take_out(run: Run, client: Client, unwanted: list[parts.Part]) -> bool:
    """Those parts, and all that came with the offer of waking."""
    changes = map(parts.removing, parts.by_file([*unwanted, *offers.to_undo(client)]))
    needed = [change for change in changes if change.is_needed]
    run.make(needed, "removed", "remove")
    if not run.dry:
        offers.forget_what_was_replaced(client)
        for change in needed:
            _tidy_beside(run, change.file, INSTALLING.require(client.name).settings_folder())
    return bool(needed)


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
        run.make(remote_server.leaving(), "removed", "remove")
    elif not own_server.stop(run):
        run.tell("was not running")
    if not run.dry:
        program.remove()
