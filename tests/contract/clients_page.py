"""The table of clients against capabilities, from the registry and the tests' drivers."""

from bridge.clients import capabilities, registry
from tests.support.clients.rig import driver_of

# What the contract asks of every client. The journey in tests/journeys/clients/test_every_client.py runs each.
REQUIRED = (
    "[Talks](talking.md), and is known by its chat",
    "Is denied [claimed files](claims.md), in edits and the shell",
    "Can be [paused](needs.md#pause)",
    "Is [held](waking.md#routes) for mail when headless",
)
OPTIONAL = {
    capabilities.INSTALLING: "Is [wired](install.md) by `install`",
    capabilities.WAKING: "Is [woken](waking.md) when idle",
    capabilities.TROUBLES: "Shows that it has [stopped](needs.md#stopped-chats)",
    capabilities.TRANSCRIPTS: "Can be [read](steering.md)",
    capabilities.STEERING: "Can be steered",
    capabilities.LAUNCHING: "Can be [launched](workers.md)",
    capabilities.DIALOGS: "Has its [dialogs](needs.md#native-dialogs) on the board",
    capabilities.DESKTOP: "Has its [desktop app](steering.md#the-desktop-driver) driven",
    capabilities.GOALS: "Has goals",
    capabilities.IMAGES: "Makes images",
}
IN_SHARED_JOURNEY = (capabilities.INSTALLING, capabilities.WAKING, capabilities.TRANSCRIPTS)


def table():
    """Its head, and its rows."""
    clients = list(registry.CLIENTS.values())
    rows = [(words, *["run"] * len(clients)) for words in REQUIRED]
    rows += [(words, *(_cell(each, client.name) for client in clients)) for each, words in OPTIONAL.items()]
    return ("", *(client.title for client in clients)), rows


def _cell(capability, name):
    has_own_journey = capability.module in driver_of(name).run_for_real
    # A client whose hooks report all its trouble needs no module for that.
    if not (capability.of(name) or has_own_journey):
        return "no"
    word = "run" if capability in IN_SHARED_JOURNEY or has_own_journey else "yes"
    needs_setting = capability is capabilities.WAKING and capabilities.WAKING_SETTING.of(name)
    return f"{word}, with `install --waking`" if needs_setting else word
