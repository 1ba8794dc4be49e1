"""Search by the words that `rooms.transcripts.words` finds, and a read mark on each message.

A later migration that rebuilds rooms_message on SQLite must create the triggers again.
"""

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from rooms.transcripts import words

# At the largest size of a message, 16 MB in memory at a time.
BATCH = 500
DROP = {
    "sqlite": [
        *(f"DROP TRIGGER IF EXISTS rooms_search_{event}" for event in ("insert", "delete", "update")),
        "DROP TABLE rooms_search",
    ],
    "postgresql": ["DROP INDEX rooms_search", "DROP FUNCTION rooms_words", "DROP FUNCTION rooms_plain"],
}
ADD = "INSERT INTO rooms_search (rowid, words) VALUES (new.id, COALESCE(NULLIF(new.words, ''), new.text));"
REMOVE = """INSERT INTO rooms_search (rooms_search, rowid, words)
            VALUES ('delete', old.id, COALESCE(NULLIF(old.words, ''), old.text));"""
CREATE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE rooms_search USING fts5(words, content='', tokenize='ascii')",
        "INSERT INTO rooms_search (rowid, words) SELECT id, COALESCE(NULLIF(words, ''), text) FROM rooms_message",
        f"CREATE TRIGGER rooms_search_insert AFTER INSERT ON rooms_message BEGIN {ADD} END",
        f"CREATE TRIGGER rooms_search_delete AFTER DELETE ON rooms_message BEGIN {REMOVE} END",
        f"CREATE TRIGGER rooms_search_update AFTER UPDATE OF text, words ON rooms_message BEGIN {REMOVE} {ADD} END",
    ],
    "postgresql": [
        # Without PostgreSQL's own parser, which goes by the database's locale.
        """CREATE FUNCTION rooms_words(words text, text text) RETURNS tsvector LANGUAGE sql IMMUTABLE PARALLEL SAFE
           RETURN array_to_tsvector(array_remove(string_to_array(COALESCE(
               NULLIF($1, ''),
               regexp_replace(regexp_replace(lower($2 COLLATE "C"), '[^a-z0-9]+', ' ', 'g'), '(\\m\\w{100})\\w+', '\\1', 'g')
           ), ' '), ''))""",
        "CREATE INDEX rooms_search ON rooms_message USING gin (rooms_words(words, text))",
    ],
}


def drop_index(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in DROP[editor.connection.vendor]:
        editor.execute(statement, params=None)


def fill(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    messages = apps.get_model("rooms", "Message").objects.using(editor.connection.alias)
    talk = models.Q(kind__in=("msg", "question", "handoff", "ack"), from_human=False)
    messages.filter(~talk | models.Q(pk__lte=models.F("room__read_up_to"))).update(seen=True)
    last = 0
    while batch := list(messages.filter(pk__gt=last).order_by("pk").values_list("pk", "text")[:BATCH]):
        found = [(indexed, pk) for pk, text in batch if (indexed := words.indexed(text))]
        with editor.connection.cursor() as cursor:
            cursor.executemany("UPDATE rooms_message SET words = %s WHERE id = %s", found)
        last = batch[-1][0]
    editor.connection.check_constraints(["rooms_message"])  # PostgreSQL indexes no table that has checks pending.


def create_index(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in CREATE[editor.connection.vendor]:
        editor.execute(statement, params=None)


class Migration(migrations.Migration):
    dependencies = [("rooms", "0004_rooms_of_machines")]
    operations = [
        migrations.RunPython(drop_index),
        migrations.AddField(
            "message",
            "seen",
            models.BooleanField(db_default=False, default=False, help_text="The human has seen it, or need not."),
        ),
        migrations.AddField(
            "message",
            "words",
            models.TextField(blank=True, db_default="", default="", help_text="What a search finds, if not ASCII."),
        ),
        migrations.RunPython(fill),
        migrations.RemoveField("room", "read_up_to"),
        migrations.AddIndex(
            "message", models.Index(condition=models.Q(seen=False), fields=["room", "id"], name="unread_messages")
        ),
        migrations.RunPython(create_index),
    ]
