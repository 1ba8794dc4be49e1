"""Calls that only a person may make."""

import os
from collections.abc import Mapping
from typing import Any

from bridge.clients.dialects import chats_in
from rooms.home import client, credentials
from rooms.home.config import config
from rooms.home.refused import Refused


def refuse_in_an_agents_shell(verb: str) -> None:
    if chats_in(os.environ):
        raise Refused(f"`meat-proxy {verb}` acts as the human, and this is an agent's shell. Ask your user to run it.")


def call(verb: str, route: str, payload: Mapping[str, Any] | None = None) -> Any:
    refuse_in_an_agents_shell(verb)
    if config().server_url:
        raise Refused(f"`meat-proxy {verb}` works only on the server's own machine. Use the board at {config().url}.")
    return client.call(route, payload, token=credentials.read(credentials.HUMAN_TOKEN))
