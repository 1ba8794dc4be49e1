"""Every check of `meat-proxy status`, by section."""

import os
import shutil
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from importlib.metadata import version
from typing import Any

from bridge.clients.capabilities import INSTALLING
from bridge.clients.contract import Client
from bridge.clients.registry import CLIENTS
from bridge.hooks import program as hook_program
from bridge.installing import choices, offers, profiles, services, versions, wiring
from bridge.installing.checks import Check, failed, noted, passed
from bridge.installing.entries import trials
from bridge.installing.server import remote_server, running
from bridge.installing.settings_files import files
from meatproxy_site.database import engines
from rooms import clock
from rooms.home import client, credentials, faults
from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.home.starting import own_file
from rooms.needs.alerts import services as alert_services
from rooms.storage import damage
from secrets_gate import windows

Facts = dict[str, Any]


def sections() -> dict[str, list[Check]]:
    facts, server = _remote_server() if config().server_url else _own_server()
    found = {"Server": [*server, _token(), _hook_program()]}
    version_checks = versions.check_all(wiring.expected())
    for each in CLIENTS.values():
        if not INSTALLING.of(each.name):
            found[each.title] = [noted("client", INSTALLING.why_absent(each.name))]
            continue
        found[each.title] = [*_client(each, facts), *version_checks.get(each.name, ())]
        for profile in profiles.others(each):
            with profiles.using(each, profile) as title:
                found[title] = list(_client(each, {}))  # The server does not know whose hooks it has heard.
    has_windows = "human" in config().tools and not config().server_url
    return found | ({"Windows for secrets and drafts": list(_windows())} if has_windows else {})


def _remote_server() -> tuple[Facts, list[Check]]:
    try:
        facts = remote_server.describe()
    except Refused as refusal:
        cause, _, fix = refusal.reason.partition(". ")
        return {}, [failed("server", cause, fix)]
    using, *cautions = remote_server.remarks(facts)
    return facts, [passed("server", using), *(noted("server", caution) for caution in cautions)]


def _own_server() -> tuple[Facts, list[Check]]:
    try:
        facts = running.describe()
        server = [passed("server", f"running at {config().url}, pid {facts['pid']}"), _version(facts)]
        with nullcontext() if server[-1].state == "ok" else suppress(Refused):  # An older one lacks some routes.
            server += [Check(**row) for route in ("waking", "alerts") for row in client.call(route)]
    except Refused as refusal:
        facts, server = {}, [_why_no_server(refusal)]
    return facts, [*server, *_alerts_setting(), *_storage(), _service()]


def _alerts_setting() -> Iterator[Check]:
    """One that cannot be used keeps the next server from starting."""
    try:
        alert_services.configured()
    except Refused as refusal:
        cause, _, fix = refusal.reason.partition(". ")
        yield failed("alerts", cause, fix)


def _storage() -> Iterator[Check]:
    file = engines.sqlite()["NAME"]
    if fault := running.fault():
        yield failed("database", fault["cause"], fault["remedy"])
    elif not config().database_url and file.exists():
        found = damage.find(file)
        yield (
            failed("database", f"{file} is damaged: {found}", faults.RECOVER)
            if found
            else passed("database", str(file))
        )
    if config().home.is_dir():
        obstacle, free = faults.of_disk(), shutil.disk_usage(config().home).free
        yield failed("disk", obstacle.cause, obstacle.remedy) if obstacle else passed("disk", f"{free >> 20:,} MB free")


def _why_no_server(refusal: Refused) -> Check:
    if isinstance(refusal.__cause__, PermissionError):
        return failed("server", "this shell's sandbox blocks loopback", "Run `meat-proxy status` outside the sandbox.")
    if running.fault():
        return failed("server", f"running at {config().url}, but it cannot use its database", "See the next line.")
    if refusal.reason.startswith(faults.UNUSABLE):
        cause, _, fix = refusal.reason.partition("). ")
        return failed("server", f"running, but {cause})", fix)
    answers, ours = client.health(), running.processes()
    if answers and not ours:
        fix = "Stop it or set MEATPROXY_PORT, then run `meat-proxy install`."
        return failed("server", f"the one at {config().url} is not for {config().home}", fix)
    if answers:
        return failed("server", "running, but with an older token or version")
    if ours:
        return failed("server", f"pid {ours[0].pid} does not answer at {config().url}: it is stuck or on another port")
    fix = f"Run `meat-proxy install` or `meat-proxy serve`. If it stops again, read {own_file('log')}."
    return failed("server", f"not running at {config().url}", fix)


def _version(facts: Facts) -> Check:
    installed = version("meat-proxy")
    restart = "Run `meat-proxy install`, which restarts it."
    if facts["version"] != installed:
        return failed("version", f"the server runs {facts['version']}, but {installed} is installed", restart)
    if changed := running.outdated(facts):
        return failed("version", f"the {' and '.join(changed)} changed after the server started", restart)
    return passed("version", installed)


def _service() -> Check:
    manager = services.manager()
    if not manager:
        return noted("service", "there is no service manager here, so the server does not start at login")
    if manager.file().exists() and manager.is_enabled():
        return passed("service", f"starts at login ({manager.TITLE}: {manager.file()})")
    if not choices.recalled().service:
        return noted("service", "none, because you installed with --no-service")
    return failed("service", f"the {manager.TITLE} is {'switched off' if manager.file().exists() else 'missing'}")


def _token() -> Check:
    file = credentials.agents_file()
    if not file.exists():
        return failed("token", f"{file} does not exist")
    try:
        credentials.for_agents()
    except Refused:
        return failed("token", f"{file} is empty or unreadable", "Delete it, then run `meat-proxy install`.")
    return (
        failed("token", f"other users can read {file}") if files.others_can_read(file) else passed("token", str(file))
    )


def _hook_program() -> Check:
    program = config().home / "hook.py"
    if files.read(program) != hook_program.source():
        return failed("hook program", f"{program} is missing or out of date")
    if (address := files.text_of(files.read(config().home / "address")).strip()) != config().url:
        return failed("hook program", f"it calls {address or 'no address'}, not {config().url}")
    return passed("hook program", str(program))


def _client(each: Client, facts: Facts) -> Iterator[Check]:
    if each not in wiring.expected():
        detail = "left out" if wiring.is_on_this_machine(each) else "not on this machine"
        yield noted("client", detail, f"`meat-proxy install --client {each.name}` wires it.")
        return
    parts = list(wiring.checks(each))
    yield from parts
    try:
        if all(check.state == "ok" for check in (*parts, _token(), _hook_program())):
            yield from trials.checks(each, INSTALLING.require(each.name).parts())
        yield from INSTALLING.require(each.name).checks()
        yield from offers.check(each)
    except Refused as refusal:
        if all(check.state == "ok" for check in parts):  # Otherwise the file has been named above.
            yield wiring.unreadable("settings", refusal)
    if facts:
        yield _firings(each, facts)


def _firings(each: Client, facts: Facts) -> Check:
    name, last, fired = "hooks fired", facts["last_hook"].get(each.name), facts["fired"].get(each.name)
    if not last:
        return noted(name, "never", f"Send a prompt in a new {each.title} chat, then look again.")
    if not fired:
        return passed(name, f"{_ago(last)}, before the server last started")
    events = each.events
    return passed(name, ", ".join(f"{event} {_ago(fired[event]) if event in fired else 'not yet'}" for event in events))


def _ago(moment: str) -> str:
    return f"{clock.age(clock.parse(moment))} ago"


def _windows() -> Iterator[Check]:
    """As this terminal finds them. A window opens on the screen of the chat that asks for it."""
    obstacles = windows.availability(os.environ)
    for backend, obstacle in obstacles.items():
        yield noted(backend, obstacle) if obstacle else passed(backend, "can open")
    if all(obstacles.values()):
        fix = "Run your agents inside tmux or on a desktop, or set MEATPROXY_EXEC."
        yield noted("any window", "none can open from here, so the tools that ask you would be refused", fix)
