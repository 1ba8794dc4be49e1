"""Keep this version's database, with rows in every table: python -m tests.support.faults.fixture

Run it at each release. `test_upgrades.py` has every later version open the result.
"""

import tests.support.isolation  # isort: skip  # noqa: F401

import gzip
import os
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path

import django
from django.apps import apps
from django.db import connection, models

ROOM = "/srv/ember"


def converse():
    from claims import leases
    from rooms.mail import inboxes, messages
    from rooms.mail.drafts import Draft
    from rooms.members import chats
    from rooms.members.callers import Caller
    from rooms.work import joining

    def joined(name):
        with chats.hearing_from(name, f"{name}-session", cwd=ROOM) as chat:
            caller = Caller(chat, ROOM)
        return joining.enter(caller, name, ROOM)

    claude, codex = joined("claude"), joined("codex")
    asked = messages.post(claude, Draft("Shall the limiter go in the café's API?", "codex", "question", key="first"))
    inboxes.deliver(codex, inboxes.unread(codex), budget=1000, await_receipt=False)
    messages.post(codex, Draft("Yes.\nMind the burst size.", reply_to=asked.message.pk))
    messages.post_as_human("sam", claude.room, Draft("Keep it small.", "claude"))
    leases.grant(leases.request(codex, Caller(), ["src/api"], leases.DEFAULT_MINUTES))
    plain = joining.enter(Caller(), "plain", "launch")
    messages.post(plain, Draft("Anyone here?"))
    plan(plain, joining.enter(Caller(), "writer", "launch"))
    return claude, codex


def plan(lead, worker):
    from rooms.work import decisions
    from rooms.work.tasks import actors, leading, working

    leading.add(actors.of_agent(lead), "Write the notes", "For the café.", worker.name, ["NOTES.md"])
    leading.add(actors.of_agent(lead), "Publish them", after=["T1"])
    working.note(actors.of_agent(worker), "T1", "Half done.")
    decisions.pin("sam", lead.room, "No new dependencies.")


def particulars(claude, codex):
    """What a row needs in order to make sense, where its field's type does not say."""
    from claims import paths
    from rooms import clock
    from rooms.repositories.diffs.bases import Base
    from secrets_gate.question import Question

    question = Question("secret", "claude", "Publish", ["npm", "publish"], ROOM, "stdin")
    file, tree = f"{ROOM}/README.md", f"{ROOM}.worktrees/api"
    return {
        "rooms.Start": {"agent": codex, "chat": codex.chat, "checkout": ROOM, "stored_base": Base("a" * 40, "main")},
        "rooms.Pause": {"agent": codex, "room": codex.room},
        "rooms.Ask": {"options": ["api first", "mobile first"]},
        "claims.PendingClaim": {"places": [[f"{ROOM}/src/api", ROOM, f"{ROOM}/.git"]]},
        "claims.Denial": {"agent": claude, "path": f"{ROOM}/src/api"},
        "claims.FormerClaim": {"place": paths.Place(file, ROOM, f"{ROOM}/.git")},
        "claims.Copy": {"name": os.fsencode(file), "key": paths.index_key(file), "digest": "b" * 64, "mode": 0o100644},
        "claims.Made": {"kind": "commit", "commit": "c" * 40, "repository": f"{ROOM}/.git", "checkout": ROOM},
        "secrets_gate.SecretRequest": {"shown": question._asdict(), "status": "ran", "finished_at": clock.now()},
        "bridge.Job": {"state": "done", "app": "codex", "cwd": ROOM},
        "bridge.Worktree": {"main": ROOM, "folder": tree, "branch": "meat-proxy/api"},
        "bridge.Worker": {"name": "api", "key": "api", "client": "codex", "state": "closed", "source": ROOM},
        "sessions.Session": {"expire_date": clock.now() + timedelta(days=1)},
    }


def a_row_of(model, given):
    """Its first row, which is made if it has none, so that a new table needs nothing here."""
    if not model._base_manager.exists():
        values = given.get(model._meta.label, {})
        unset = (field for field in model._meta.concrete_fields if field.name not in values)
        needed = (field for field in unset if not (field.null or field.has_default() or field.auto_created))
        model._base_manager.create(**values, **{field.name: a_value_of(field, given) for field in needed})
    return model._base_manager.order_by("pk").first()


def a_value_of(field, given):
    from rooms import clock

    if field.is_relation:
        return a_row_of(field.related_model, given)
    if field.choices:
        return field.choices[0][0]
    samples = {models.DateTimeField: clock.now(), models.JSONField: {}, models.IntegerField: 1, models.FloatField: 1}
    samples |= {models.BinaryField: b"x", models.BooleanField: False}
    return next((value for kind, value in samples.items() if isinstance(field, kind)), field.name[: field.max_length])


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "meatproxy_site.settings"
    django.setup()
    from meatproxy_site.board import sign_in
    from meatproxy_site.database import upgrades
    from rooms.home import credentials

    home = credentials.create_home()
    upgrades.migrate()
    sign_in.owner()
    given = particulars(*converse())
    for model in apps.get_models(include_auto_created=True):
        a_row_of(model, given)
    connection.cursor().execute("VACUUM INTO %s", [str(home / "packed.db")])
    content = (home / "packed.db").read_bytes()
    assert os.fsencode(home.parent) not in content
    file = Path(__file__).parents[2] / "faults" / "databases" / f"{version('meat-proxy')}.db.gz"
    file.write_bytes(gzip.compress(content, mtime=0))
    print(f"Wrote {file}")


if __name__ == "__main__":
    main()
