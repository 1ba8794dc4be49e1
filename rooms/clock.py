from datetime import UTC, datetime, timedelta

from django.utils import timezone

# After this long without a sign of life, an exchange is over and an agent's name is open to a new chat.
SILENCE = timedelta(minutes=30)


def now() -> datetime:
    """The one source of the time, for field defaults too, so that a test can move it."""
    return timezone.now()


def brief(span: timedelta) -> str:
    """A length of time in its largest whole unit, such as `14m`."""
    seconds = max(0, round(span.total_seconds()))
    for unit, size, shown_from in (("d", 86400, 2 * 86400), ("h", 3600, 5 * 3600), ("m", 60, 60)):
        if seconds >= shown_from:
            return f"{round(seconds / size)}{unit}"
    return f"{seconds}s"


def age(moment: datetime) -> str:
    return brief(now() - moment)


def time_of_day(moment: datetime) -> str:
    """In UTC, and with the date unless that is today's."""
    return f"{moment:%H:%M}" if moment.date() == now().date() else f"{moment:%Y-%m-%d %H:%M}"


def parse(written: str) -> datetime:
    """An ISO date or time, in UTC unless it says otherwise. Raises ValueError or OverflowError."""
    moment = datetime.fromisoformat(written.strip().upper())
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
