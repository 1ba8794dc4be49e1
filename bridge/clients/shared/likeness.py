"""Ids for the calls of a client that gives them none. A call is known by its tool and its arguments."""

import json
from hashlib import sha256

from bridge.clients.contract import Json


def of_call(tool: str, arguments: Json) -> str:
    return f"{_digest([tool, arguments])}:"


def call_id(session_id: str, tool: str, arguments: Json) -> str:
    """The same before and after the call, and another for the same call in another chat."""
    return of_call(tool, arguments) + _digest(session_id)


def _digest(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]
