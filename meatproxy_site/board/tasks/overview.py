"""How far each room's tasks are. What it reads does not grow with the finished ones."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Exists, OuterRef

from meatproxy_site.board.tasks import rows
from meatproxy_site.board.tasks.rows import Group, Row
from meatproxy_site.board.view import View
from rooms import clock
from rooms.models import Room, Task

# Last month's tasks say nothing of how far today's work is. One counts for this long after it was accepted,
# and for as long as a task that was there at the time is unfinished.
LATELY = timedelta(days=1)
# Beyond this many, the exact number of those that are done tells nobody anything.
MOST_COUNTED = 200
# Up to so many tasks, the bar has a cell for each.
CELLS = 24


@dataclass
class Overview:
    room: Room
    # Unfinished, oldest first.
    rows: list[Row]
    done: int

    @property
    def total(self) -> int:
        return self.done + len(self.rows)

    @property
    def summary(self) -> str:
        if self.done > MOST_COUNTED:
            return f"Over {MOST_COUNTED} done, {len(self.rows)} to go"
        return f"{self.done} of {self.total} done"

    @property
    def groups(self) -> list[tuple[Group, list[Row]]]:
        return [(group, found) for group in Group if (found := [row for row in self.rows if row.group == group])]

    @property
    def held_up(self) -> list[Row]:
        return [row for _, found in self.groups for row in found if row.is_held_up]

    @property
    def cells(self) -> list[str]:
        """The bar, as a tone for each cell. No group is too small to be seen."""
        counts = Counter(row.tone for row in self.rows) + Counter(done=self.done)
        scale = min(1, CELLS / (self.total or 1))
        tones = ("done", "review", "working", "yours", "stuck", "waiting")
        return [tone for tone in tones if counts[tone] for _ in range(max(1, round(counts[tone] * scale)))]


def of(rooms: Sequence[Room], view: View) -> list[Overview]:
    """For those of the rooms that have tasks unfinished, or done lately."""
    if not (rooms := [room for room in rooms if room.last_task]):
        return []
    unfinished = Task.objects.unfinished().filter(room__in=rooms).with_agents().prefetch_related("after")
    by_room = defaultdict(list)
    # The database would sort by walking the index of all tasks.
    for row in rows.of(sorted(unfinished.defer("brief", "submitted"), key=lambda task: task.number), view):
        by_room[row.task.room_id].append(row)
    recent = Task.objects.filter(room=OuterRef("pk"), finished_at__gt=clock.now() - LATELY)
    active = {*by_room, *Room.objects.filter(Exists(recent)).values_list("pk", flat=True)}
    found = (Overview(room, by_room[room.pk], _done(room, by_room[room.pk])) for room in rooms if room.pk in active)
    return [each for each in found if each.total]


def _done(room: Room, unfinished: list[Row]) -> int:
    since = min([clock.now() - LATELY, *(row.task.created_at for row in unfinished)])
    return room.tasks.filter(finished_at__gt=since, status=Task.Status.DONE)[: MOST_COUNTED + 1].count()
