"""Codex."""

from typing import TYPE_CHECKING

from bridge.clients.shell import Shell

SHELL = Shell(session_variable="CODEX_SESSION_ID")

if TYPE_CHECKING:  # So that mypy holds each capability to its protocol.
    from bridge.clients import capabilities
    from bridge.clients.codex import (
        desktop,
        dialogs,
        goals,
        images,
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
    _waking: capabilities.Waking = waking
    _troubles: capabilities.Troubles = troubles
    _transcripts: capabilities.TranscriptsByLine = transcripts
    _steering: capabilities.Steering = steering
    _desktop: capabilities.Desktop = desktop
    _goals: capabilities.Goals = goals
    _images: capabilities.Images = images
