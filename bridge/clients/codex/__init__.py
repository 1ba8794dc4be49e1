"""Codex."""

from typing import TYPE_CHECKING

from bridge.clients.contract import Client

CLIENT = Client("codex", "Codex")

if TYPE_CHECKING:  # So that mypy holds each capability to its protocol.
    from bridge.clients import capabilities
    from bridge.clients.codex import waking

    _waking: capabilities.Waking = waking
