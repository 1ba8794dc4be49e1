"""What OpenCode says when its model's provider fails."""

import re
import time
from datetime import UTC, datetime

from bridge.clients.contract import Json, table_in, text_in
from rooms.home.trouble import Trouble, TroubleKind

LIMIT_STATUSES = (402, 429)
# Each provider has its own words, and a retry comes with no status.
LIMIT = re.compile(r"limit|quota|credit|balance|too many requests|exhausted", re.IGNORECASE)
# Its pauses double up to 30 s, unless the provider names a longer one. A shorter one is only a hiccup.
LONG_PAUSE_S = 20
# No plan's window is longer.
LONGEST_PAUSE_S = 366 * 24 * 3600


def of_error(error: Json) -> Trouble | None:
    """It has given the turn up."""
    if not error:
        return None
    facts = table_in(error, "data")
    words = text_in(facts, "message") or text_in(error, "name") or "Its client gave no reason."
    is_limit = facts.get("statusCode") in LIMIT_STATUSES or (facts.get("statusCode") and LIMIT.search(words))
    return Trouble(TroubleKind.LIMIT if is_limit else TroubleKind.ERROR, words)


def of_retry(status: Json) -> Trouble | None:
    """It stays in its turn, and tries again by itself."""
    at, words, now = status.get("next"), text_in(status, "message"), time.time()
    if not (isinstance(at, int | float) and (now + LONG_PAUSE_S) * 1000 < at < (now + LONGEST_PAUSE_S) * 1000):
        return None
    if LIMIT.search(words):
        return Trouble(TroubleKind.LIMIT, words, datetime.fromtimestamp(at / 1000, UTC))
    return Trouble(TroubleKind.ERROR, f"It keeps trying again: {words}")
