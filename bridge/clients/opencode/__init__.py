"""OpenCode."""

from typing import TYPE_CHECKING

from bridge.clients.shell import Shell

# The plugin sets the first.
SHELL = Shell(session_variable="OPENCODE_SESSION_ID", pid_variable="OPENCODE_PID")
SHELL_VARIABLE = "OPENCODE"

if TYPE_CHECKING:  # So that mypy holds each capability to its protocol.
    from bridge.clients import capabilities
    from bridge.clients.opencode import installing, launching, steps, transcripts, waking

    _steps: capabilities.Steps = steps
    _installing: capabilities.Installing = installing
    _waking: capabilities.WakingByWaiter = waking
    _transcripts: capabilities.Transcripts = transcripts
    _launching: capabilities.Launching = launching
