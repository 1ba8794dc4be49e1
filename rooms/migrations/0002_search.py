"""The full-text index. A later migration that rebuilds rooms_message on SQLite must create the triggers again."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

SQLITE = [
    """CREATE VIRTUAL TABLE rooms_search USING fts5(
           text, content='rooms_message', content_rowid='id', tokenize='unicode61 remove_diacritics 2')""",
    """CREATE TRIGGER rooms_search_insert AFTER INSERT ON rooms_message BEGIN
           INSERT INTO rooms_search (rowid, text) VALUES (new.id, new.text);
       END""",
    """CREATE TRIGGER rooms_search_delete AFTER DELETE ON rooms_message BEGIN
           INSERT INTO rooms_search (rooms_search, rowid, text) VALUES ('delete', old.id, old.text);
       END""",
    """CREATE TRIGGER rooms_search_update AFTER UPDATE OF text ON rooms_message BEGIN
           INSERT INTO rooms_search (rooms_search, rowid, text) VALUES ('delete', old.id, old.text);
           INSERT INTO rooms_search (rowid, text) VALUES (new.id, new.text);
       END""",
]
POSTGRESQL = [
    r"""CREATE FUNCTION rooms_plain(text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
        RETURN regexp_replace(normalize($1, NFD), '[\u0300-\u036f]', '', 'g')""",
    # Left whole, a path or a URL would be one word.
    """CREATE FUNCTION rooms_words(text) RETURNS tsvector LANGUAGE sql IMMUTABLE PARALLEL SAFE
       RETURN to_tsvector('simple', regexp_replace(rooms_plain($1), '[[:punct:]]', ' ', 'g'))""",
    "CREATE INDEX rooms_search ON rooms_message USING gin (rooms_words(text))",
]


def create_index(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in SQLITE if editor.connection.vendor == "sqlite" else POSTGRESQL:
        editor.execute(statement, params=None)


class Migration(migrations.Migration):
    dependencies = [("rooms", "0001_initial")]
    operations = [migrations.RunPython(create_index)]
