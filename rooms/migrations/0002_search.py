"""The full-text index. A later migration that rebuilds rooms_message on SQLite must create the triggers again."""

from django.db import migrations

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


class Migration(migrations.Migration):
    dependencies = [("rooms", "0001_initial")]
    operations = [migrations.RunSQL(statement) for statement in SQLITE]
