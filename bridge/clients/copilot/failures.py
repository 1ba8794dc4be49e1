"""Why a model call failed, from an error in a hook or in the transcript."""

import json
import re
from contextlib import suppress

from bridge.clients.contract import Json, text_in
from rooms.home.trouble import Trouble, TroubleKind

LIMIT_TYPES = ("quota", "rate_limit")
LIMIT_WORDS = re.compile(r"quota|usage limit", re.IGNORECASE)


def trouble_in(error: Json) -> Trouble:
    message = text_in(error, "message")
    is_limit = text_in(error, "errorType") in LIMIT_TYPES or LIMIT_WORDS.search(message)
    with suppress(ValueError, TypeError, RecursionError):  # A hook has the provider's whole answer.
        message = text_in(dict(json.loads(message)), "message") or message
    return Trouble(TroubleKind.LIMIT if is_limit else TroubleKind.ERROR, message or "Its client gave no reason.")
