"""Finding past messages, the latest or by their words on the database's own index, and tasks. It consumes nothing."""

from django.db import connection
from django.db.models import Exists, OuterRef

from rooms.home import limits
from rooms.home.refused import Refused
from rooms.models import Message, Room, Task, TaskEvent
from rooms.transcripts import words

MAX_QUERY = 500
# They are listed above the messages that were found. More words narrow them down.
MOST_TASKS = 20
# The query, how it writes one word, and how it joins them.
_QUERIES = {
    "sqlite": (
        """SELECT search.rowid FROM rooms_search search JOIN rooms_message message ON message.id = search.rowid
           WHERE rooms_search MATCH %s AND search.rowid < %s AND message.room_id = COALESCE(%s, message.room_id)
             AND (%s OR message.kind NOT IN (%s, %s))
           ORDER BY search.rowid DESC LIMIT %s""",
        '"{}"*',
        " ",
    ),
    "postgresql": (
        """SELECT id FROM rooms_message
           WHERE rooms_words(words, text) @@ %s::tsquery AND id < %s
             AND room_id = COALESCE(%s, room_id) AND (%s OR kind NOT IN (%s, %s))
           ORDER BY id DESC LIMIT %s""",
        "'{}':*",
        " & ",
    ),
}


def words_of(query: str) -> list[str]:
    if len(query) > MAX_QUERY:
        raise Refused(f"the search is {len(query)} characters long. Use at most {MAX_QUERY}.")
    # Only words reach the index, so nothing that a person types is taken for its syntax.
    return words.sought(query)


def check_request(limit: int, query: str) -> None:
    words_of(query)
    if not 1 <= limit <= limits.PAGE:
        raise Refused(f"limit must be from 1 to {limits.PAGE}, not {limit}. Use query to reach older messages.")


def latest(room: Room, limit: int, query: str = "", *, with_events: bool) -> list[Message]:
    """The newest messages, or the newest that match, newest first. Events are the lines about claims."""
    if query.strip():
        return find(query, room=room, limit=limit, with_events=with_events)
    return list(room.messages.exclude(kind__in=() if with_events else Message.EVENTS).order_by("-pk")[:limit])


def find(
    query: str,
    *,
    room: Room | None = None,
    before: int | None = None,
    limit: int = limits.PAGE,
    with_events: bool = True,
) -> list[Message]:
    """The newest messages with every word of the query, each as the start of a word. Case and accents do not count."""
    sought = words_of(query)
    if not sought:
        return []
    sql, term, joiner = _QUERIES[connection.vendor]
    with connection.cursor() as cursor:
        expression = joiner.join(map(term.format, sought))
        where = [before or limits.MAX_ID, room.pk if room else None, with_events, *map(str, Message.EVENTS)]
        cursor.execute(sql, [expression, *where, limit])
        ids = [row[0] for row in cursor.fetchall()]
    return list(Message.objects.filter(pk__in=ids).select_related("room").order_by("-pk"))


def tasks(query: str, room: Room | None = None) -> list[Task]:
    """The newest tasks with every word of the query in their id, title, brief or notes."""
    own = TaskEvent.objects.filter(task=OuterRef("pk"))
    if not (has_each := [Exists(own.filter(words__contains=f" {word}")) for word in words_of(query)]):
        return []
    among = room.tasks.order_by("-number") if room else Task.objects.order_by("-pk")
    return list(among.filter(*has_each).with_agents()[:MOST_TASKS])
