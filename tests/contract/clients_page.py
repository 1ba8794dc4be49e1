"""The table of clients against capabilities, from the registry and the tests' drivers."""

from pathlib import Path

from bridge.clients import capabilities, registry
from tests.support.clients.rig import driver_of

DOCS = Path(__file__).parents[2] / "docs" / "reference"
INTRODUCTION = """
`meat-proxy install` wires each of these that it finds. [Any other MCP client](other-clients.md) can talk and claim.

**run** means that the tests do it with the real client, on Linux, with a scripted model. **yes** means they use only
its recorded payloads, its files or a stand-in. Another version than the one tested gets a note in `meat-proxy status`.
"""
# What the contract asks of every client. The journey in tests/journeys/clients/test_every_client.py runs each.
REQUIRED = (
    "[Talks](talking.md), and is known by its chat",
    "Is denied [claimed files](claims.md), in edits and the shell",
    "Can be [paused](pause.md)",
    "Is [held](waking.md#routes) for mail when headless",
)
OPTIONAL = {
    capabilities.INSTALLING: "Is [wired](install.md) by `install`",
    capabilities.WAKING: "Is [woken](waking.md) when idle",
    capabilities.TROUBLES: "Shows its trouble",
    capabilities.TRANSCRIPTS: "Can be [read](steering.md)",
    capabilities.STEERING: "Can be steered",
    capabilities.LAUNCHING: "Can be launched",
    capabilities.DIALOGS: "Has its [dialogs](work-list.md#native-dialogs) on the board",
    capabilities.DESKTOP: "Has its [desktop app](desktop.md) driven",
    capabilities.GOALS: "Has goals",
    capabilities.IMAGES: "Makes images",
}
IN_SHARED_JOURNEY = (capabilities.INSTALLING, capabilities.WAKING, capabilities.TRANSCRIPTS)


def table():
    """Its head, and its rows."""
    clients = list(registry.CLIENTS.values())
    rows = [("Version tested", *(client.tested_version for client in clients))]
    rows += [(words, *["run"] * len(clients)) for words in REQUIRED]
    rows += [(words, *(_cell(each, client.name) for client in clients)) for each, words in OPTIONAL.items()]
    return ("", *map(_heading, clients)), rows


def _heading(client):
    return f"[{client.title}]({client.name}.md)" if (DOCS / f"{client.name}.md").exists() else client.title


def _cell(capability, name):
    has_own_journey = capability.module in driver_of(name).run_for_real
    # A client whose hooks report all its trouble needs no module for that.
    if not (capability.of(name) or has_own_journey):
        return "no"
    word = "run" if capability in IN_SHARED_JOURNEY or has_own_journey else "yes"
    needs_setting = capability is capabilities.WAKING and capabilities.WAKING_SETTING.of(name)
    return f"{word}, with `install --waking`" if needs_setting else word
