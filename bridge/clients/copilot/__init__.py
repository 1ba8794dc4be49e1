"""Copilot CLI."""

from typing import TYPE_CHECKING

from bridge.clients.shell import Shell
from bridge.hook import PARENT_PID

# In a subagent's shell this holds an id that no hook has, so the process is looked for as well.
SESSION_VARIABLE = "COPILOT_AGENT_SESSION_ID"
SHELL = Shell(SESSION_VARIABLE, PARENT_PID, unnamed_chat_variables=(SESSION_VARIABLE,))
SHELL_VARIABLE = "COPILOT_CLI"

if TYPE_CHECKING:  # So that mypy holds each capability to its protocol.
    from bridge.clients import capabilities
    from bridge.clients.copilot import installing, launching, steps, transcripts, troubles, waking, waking_setting

    _steps: capabilities.Steps = steps
    _installing: capabilities.Installing = installing
    _waking: capabilities.WakingByWaiter = waking
    _waking_setting: capabilities.WakingSetting = waking_setting
    _transcripts: capabilities.Transcripts = transcripts
    _troubles: capabilities.Troubles = troubles
    _launching: capabilities.Launching = launching
