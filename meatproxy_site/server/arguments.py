"""Checking JSON arguments against a function's signature, for tools and API routes alike."""

import json
from typing import Any

from pydantic import BaseModel, ValidationError

from rooms.home.refused import Refused


def checked(model: type[BaseModel], given: object, name: str) -> dict[str, Any]:
    """Keyword arguments for the function. A null counts as left out, and a misspelt name is never ignored."""
    if not isinstance(given, dict | None):
        raise Refused(f"the arguments of {name} must be a JSON object.")
    arguments = {key: value for key, value in (given or {}).items() if value is not None}
    _refuse_unstorable(arguments)
    known = {field.alias or key: key for key, field in model.model_fields.items()}
    if unknown := arguments.keys() - known:
        raise Refused(f"{name} has no argument {min(unknown)[:60]!r}. It takes: {', '.join(known) or 'none'}.")
    try:
        parsed = model.model_validate(arguments)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])
        raise Refused(f"{name} cannot use its arguments ({'; '.join(faults)}). Correct them and call again.") from None
    return {alias: getattr(parsed, key) for alias, key in known.items()}


def _refuse_unstorable(arguments: dict[str, Any]) -> None:
    for key, value in arguments.items():
        try:
            text = json.dumps([key, value], ensure_ascii=False, allow_nan=False).encode()
        except (ValueError, RecursionError):
            raise Refused(f"{key[:60]!a} holds broken Unicode or a number that is not finite. Correct it.") from None
        if b"\\u0000" in text.replace(b"\\\\", b""):
            raise Refused(f"{key[:60]!a} contains a NUL character. Remove it.")
