"""Only the end of a background command starts a turn in an idle Gemini CLI, and only with two settings."""

from collections.abc import Mapping
from os import environ as own_environ
from pathlib import Path

from bridge import hook
from bridge.clients.gemini import folders, installing
from bridge.clients.gemini.client import CLIENT, SHELL_TOOL, WAITER
from bridge.hooks import program
from bridge.installing.entries import obstacles, own_files
from bridge.installing.entries.connection import SERVER_NAME
from bridge.installing.settings_files.formats import COMMENTED_JSON, look_up
from bridge.installing.settings_files.parts import Part
from rooms.home import command_lines

VALUES: dict[str, object] = {"experimental.modelSteering": True, "tools.shell.backgroundCompletionBehavior": "inject"}
EFFECT = "Then any background command that ends starts a turn, and what you type during a turn steers that turn."
# The waiter needs sh, and Gemini's shell there is PowerShell.
WORKS_ON_WINDOWS = False
SCRIPT = """\
# Gemini CLI runs this in the background, with its pid. It wakes the chat by ending, so it ends only when there is news.
while kill -0 "$1" 2>/dev/null; do
    echo '{{"hook_event_name": "Waiter", "session_id": "any"}}' |
        {pid_variable}="$1" {hook} 2>/dev/null
    [ $? != {wake} ] || exit 0
    sleep 2
done
"""


def file() -> Path:
    return folders.own_settings()


def parts() -> list[Part]:
    def script() -> str:
        asking = program.invocation(CLIENT.name, WAITER)
        return SCRIPT.format(pid_variable=CLIENT.shell.pid_variable, hook=asking, wake=hook.WAKE)

    return [
        own_files.part("waiter", _script(own_environ), script),
        own_files.part(
            "waiter's approval", policy(), lambda: installing.allowing(toolName=SHELL_TOOL, commandPrefix=command())
        ),
    ]


def policy(environ: Mapping[str, str] = own_environ) -> Path:
    return folders.settings_folder(environ) / "policies" / f"{SERVER_NAME}-waiter.toml"


def command(environ: Mapping[str, str] = own_environ) -> str:
    """It takes the pid of Gemini's process."""
    return command_lines.for_sh(["sh", _script(environ).as_posix()])


def holds_in(project: Path, environ: Mapping[str, str]) -> bool:
    """Whether a chat there has the settings, and the shell."""
    layers = obstacles.read(folders.settings_files(project, environ), COMMENTED_JSON)[0]

    def value(dotted: str) -> object:
        return obstacles.deciding(layers, lambda settings: look_up(settings, *dotted.split(".")))[1]

    has_shell = SHELL_TOOL not in obstacles.listed(value("tools.exclude")) and (
        value("tools.core") is None or SHELL_TOOL in obstacles.listed(value("tools.core"))
    )
    return has_shell and all(value(dotted) == wanted for dotted, wanted in VALUES.items())


def _script(environ: Mapping[str, str]) -> Path:
    return folders.extension(environ) / "waiter.sh"
