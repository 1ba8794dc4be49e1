"""What `install` and `uninstall` do to this machine's server and its service."""

from bridge.clients.registry import chat_variables
from bridge.installing import services
from bridge.installing.progress import Run
from bridge.installing.server import running
from bridge.installing.services.contract import Manager
from bridge.installing.settings_files import files
from bridge.installing.settings_files.files import Change
from rooms.home import starting
from rooms.home.config import config
from rooms.home.refused import Refused


def start(run: Run) -> None:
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
        restart(manager)
    at_login = ", and at every login" if manager else ""
    run.tell(f"{again}started at {config().url}{at_login}", f"would {again}start it at {config().url}{at_login}")


def leave_alone(run: Run) -> None:
    if not running.processes():
        run.tell("not started, as you asked. Start it with `meat-proxy serve`.")
    elif running.is_current():
        run.tell(f"already running at {config().url}")
    else:
        run.tell("left running, as you asked, but it is older than this install. Restart it.")


def stop(run: Run) -> bool:
    """And take its service out. True if it was running."""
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


def restart(manager: Manager | None) -> None:
    if manager:
        manager.stop()
    running.stop()
    if not manager:
        starting.ensure_server(chat_variables())
        return
    (config().home / starting.START_LOG).unlink(missing_ok=True)
    try:
        manager.start()
    except Refused as refusal:
        starting.ensure_server(chat_variables())
        raise Refused(f"{refusal.reason} The server is running for now, but will not start at login.") from None
    running.wait_until_up()
