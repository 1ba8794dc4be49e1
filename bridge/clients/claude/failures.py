"""Why a turn failed, by what the hook and the transcript both have: a code, and a line for the person."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from rooms.home.trouble import Trouble, TroubleKind

# A 429 that is not about the plan has the same code as one that is, and passes in a moment.
ORDINARY = "API Error"
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# As in "resets 4:04am (UTC)" and "resets Jan 2, 4pm (Europe/Oslo)".
RESETS = re.compile(
    rf"resets (?:(?P<month>{'|'.join(MONTHS)}) (?P<day>\d\d?)(?:,| at) )?"
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d))?\s?(?P<half>[ap])m \((?P<zone>[\w/+-]{1,64})\)",
    re.IGNORECASE,
)


def trouble_of(code: str, line: str, resets_at: datetime | None = None) -> Trouble:
    detail = line or f"Claude Code reports {code or 'no reason'}."
    if resets_at or code == "billing_error" or (code == "rate_limit" and not line.startswith(ORDINARY)):
        return Trouble(TroubleKind.LIMIT, detail, resets_at or _reset_in(line))
    return Trouble(TroubleKind.ERROR, detail)


def _reset_in(line: str) -> datetime | None:
    """The end of the minute that the line names, when that next comes. It is all that another machine's hook says."""
    if not (found := RESETS.search(line)):
        return None
    hour = int(found["hour"]) % 12 + 12 * (found["half"].lower() == "p")
    try:
        now = datetime.now(UTC if found["zone"] == "UTC" else ZoneInfo(found["zone"]))
        reset = now.replace(hour=hour, minute=int(found["minute"] or 0), second=59, microsecond=0)
        if found["month"]:
            month = MONTHS.index(found["month"].lower()) + 1
            return reset.replace(now.year + (month < now.month), month, int(found["day"])).astimezone(UTC)
    except (KeyError, ValueError, OSError):  # No such zone here, or no such time.
        return None
    return (reset if reset > now else reset + timedelta(days=1)).astimezone(UTC)
