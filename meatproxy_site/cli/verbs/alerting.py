"""Checking that alerts arrive."""

from argparse import Namespace
from typing import Any

from meatproxy_site.cli import shell
from meatproxy_site.cli.output import as_json, show
from meatproxy_site.cli.parsers import JSON, argument, verb
from rooms.home import client
from rooms.home.refused import Refused
from rooms.needs.alerts import services

NONE_SET = (
    "no alerts are set up. Set MEATPROXY_ALERTS to Apprise URLs, such as ntfy://my-topic, and run `meat-proxy install`."
)
NOT_THE_SERVERS = "That was with this shell's setting, which no running server has. `meat-proxy install` applies it."


@verb(
    "meat-proxy alerts --test",
    argument("--test", action="store_true", help="send a test alert to each service now"),
    JSON,
)
def alerts(options: Namespace) -> int:
    """Show how the last alert to each service went, or send a test. Exits 1 if any failed."""
    if not options.test:
        checks = client.call("alerts")
        told = "\n".join(f"Alerts: {check['detail']}. {check['fix']}".strip() for check in checks)
        show(as_json({"checks": checks}) if options.json else told)
        return int(any(check["state"] == "fail" for check in checks))
    tried, note = _test()
    show(as_json({"alerts": tried}) if options.json else "\n".join([*map(_outcome, tried), *filter(None, [note])]))
    return int(any(each["failure"] for each in tried))


def _test() -> tuple[list[dict[str, Any]], str]:
    """By the server, which sends the real ones. A setting that it does not have yet is tried from here."""
    shell.refuse_in_an_agents_shell("alerts --test")
    own, tried = services.configured(), []
    if client.health():
        tried = shell.call_as_human("alerts --test", "alerts/test", {"marks": [service.mark for service in own]})
    if tried:
        return tried, ""
    if not own:
        raise Refused(NONE_SET)
    return [{"service": each.title, "failure": each.send(services.a_test()) or None} for each in own], NOT_THE_SERVERS


def _outcome(tried: dict[str, Any]) -> str:
    return f"{tried['service']} failed: {tried['failure']}." if tried["failure"] else f"Sent to {tried['service']}."
