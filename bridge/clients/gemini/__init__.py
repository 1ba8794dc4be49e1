"""Gemini CLI."""

from typing import TYPE_CHECKING

from bridge.clients.shell import Shell
from bridge.hook import PARENT_PID

SHELL = Shell(
    pid_variable=PARENT_PID,
    unnamed_chat_variables=("GEMINI_CLI_IN_SHELL", "GEMINI_SESSION_ID", "GEMINI_PROJECT_DIR", "GEMINI_CWD"),
)
SHELL_VARIABLE = "GEMINI_CLI"

if TYPE_CHECKING:  # So that mypy holds each capability to its protocol.
    from bridge.clients import capabilities
    from bridge.clients.gemini import installing, launching, steps, transcripts, troubles, waking, waking_setting

    _steps: capabilities.Steps = steps
    _installing: capabilities.Installing = installing
    _waking: capabilities.WakingByWaiter = waking
    _waking_setting: capabilities.WakingSetting = waking_setting
    _transcripts: capabilities.Transcripts = transcripts
    _troubles: capabilities.Troubles = troubles
    _launching: capabilities.Launching = launching
