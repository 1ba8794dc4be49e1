"""Only an extension can start a turn in an idle Copilot CLI, which counts extensions among its experiments."""

import json
from pathlib import Path

from bridge import hook
from bridge.clients.copilot import folders
from bridge.clients.copilot.client import CLIENT, WAITER
from bridge.hooks import program
from bridge.installing.entries import own_files
from bridge.installing.entries.connection import SERVER_NAME
from bridge.installing.settings_files.parts import Part

VALUES: dict[str, object] = {"experimental": True}
EFFECT = "That turns on all of its experimental features, and starts any other extensions that you have."
WORKS_ON_WINDOWS = True


def file() -> Path:
    return folders.own_settings()


def parts() -> list[Part]:
    extension = folders.settings_folder() / "extensions" / SERVER_NAME / "extension.mjs"
    return [own_files.part("extension", extension, _source, "// {}")]


def _source() -> str:
    waiter = {
        "command": program.words(CLIENT.name, WAITER),
        "pidVariable": CLIENT.shell.pid_variable,
        "wakes": hook.WAKE,
    }
    source = Path(__file__).with_name("extension.mjs").read_text(encoding="utf-8")
    return source.replace("const WAITER = {};", f"const WAITER = {json.dumps(waiter)};")
