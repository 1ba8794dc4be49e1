"""Rooms and agents made anew from what refers to them. One page holds most people's, and all else hangs on those."""

from pathlib import Path
from typing import Any

from django.db import connection
from django.db.models import Model

from rooms.members import names
from rooms.models import Agent, Room
from rooms.storage.salvage import Row
from rooms.storage.tables import Table

LOST_ROOMS = "SELECT room_id FROM rooms_message UNION SELECT room_id FROM rooms_agent EXCEPT SELECT id FROM rooms_room"
FOLDERS = "SELECT checkout FROM rooms_agent WHERE room_id = ? AND checkout != '' ORDER BY length(checkout)"
# By the last name that each went by, in its own room.
LOST_AGENTS = """
    SELECT agent, room_id, name, max(id) FROM (
        SELECT sender_id AS agent, room_id, sender_name AS name, id FROM rooms_message
        UNION ALL SELECT agent_id, room_id, recipient_name, message_id
        FROM rooms_delivery JOIN rooms_message ON rooms_message.id = message_id
    ) WHERE agent NOT IN (SELECT id FROM rooms_agent) AND name NOT GLOB '*[@,]*' AND name != '' GROUP BY agent
"""


def for_rooms(rooms: Table) -> list[str]:
    """Returns their labels. Under its folder's name, each is taken over at its repository's next call."""
    database, labels = rooms.database, []
    for (room_id,) in database.execute(LOST_ROOMS).fetchall():
        (folder,) = database.execute(FOLDERS, [room_id]).fetchone() or ("recovered",)
        label = names.label_from(Path(folder).name)
        if database.execute("SELECT 1 FROM rooms_room WHERE key = ?", [names.key_of(label)]).fetchone():
            label = f"{label}-{room_id}"
        _insert(rooms, Room(pk=room_id, label=label, key=names.key_of(label)))
        labels.append(label)
    return labels


def for_agents(agents: Table) -> None:
    """Each is a name that has yet to join, with its unread mail waiting."""
    for agent_id, room_id, name, _ in agents.database.execute(LOST_AGENTS).fetchall():
        _insert(agents, Agent(pk=agent_id, room_id=room_id, name=name, key=names.key_of(name)))


def _insert(table: Table, row: Model) -> None:
    """The table may be of an older version, with columns that the model no longer has."""
    stored: dict[Any, Any] = {
        field.column: field.get_db_prep_save(getattr(row, field.attname), connection) for field in row._meta.fields
    }
    values = [stored.get(column.name, "" if column.takes("") else 0) for column in table.columns]
    table.insert([Row(row.pk, values)])
