"""Claude Code."""

from typing import TYPE_CHECKING

from bridge.clients.shell import Shell

SHELL = Shell(session_variable="CLAUDE_CODE_SESSION_ID", pid_variable="CLAUDE_PID")

if TYPE_CHECKING:  # So that mypy holds each capability to its protocol.
    from bridge.clients import capabilities
    from bridge.clients.claude import (
        desktop,
        dialogs,
        installing,
        lineage,
        steering,
        steps,
        transcripts,
        troubles,
        waking,
    )

    _steps: capabilities.Steps = steps
    _lineage: capabilities.Lineage = lineage
    _installing: capabilities.Installing = installing
    _dialogs: capabilities.Dialogs = dialogs
    _waking: capabilities.WakingByWaiter = waking
    _troubles: capabilities.Troubles = troubles
    _transcripts: capabilities.TranscriptsByLine = transcripts
    _steering: capabilities.Steering = steering
    _desktop: capabilities.Desktop = desktop
