"""No table only grows. Each is emptied by age or by `compact`, or is listed here with the reason."""

import asyncio

from django.apps import apps

from bridge.models import Worker
from claims.copies import versions
from meatproxy_site.server.loops.tidying import CHORES
from rooms import clock
from rooms.mail import inboxes
from rooms.members import chats
from rooms.models import Agent, Ask, Chat, Pause, Task
from rooms.transcripts import compaction
from rooms.work import asks
from rooms.work.tasks import actors, leading
from secrets_gate.models import SecretRequest
from tests.support.faults import fixture

KEPT = {
    "rooms.Room": "one for each repository, and its label never changes",
    "rooms.Exchange": "the last one of a room, until its next message closes it",
    "rooms.Decision": "a few for each room, until a person unpins them",
    "bridge.Worktree": "one for each worktree that holds work, until a person tidies it up",
    "rooms.Machine": "added by a person, and its name is never given out again",
    "axes.AccessAttempt": "the sign-in's throttle deletes the expired ones at each attempt",
    **dict.fromkeys(["axes.AccessLog", "axes.AccessFailureLog", "axes.AccessAttemptExpiration"], "switched off"),
    "admin.LogEntry": "what a person did in the admin",
    **dict.fromkeys(["auth.User", "auth.Group", "auth.Permission", "contenttypes.ContentType"], "accounts"),
}


def tidy():
    for chore in CHORES:
        chore()
    asyncio.run(versions.prune())


def filled():
    return {model._meta.label for model in apps.get_models() if model._base_manager.exists()}


def test_after_a_month_and_a_compaction_nothing_is_left_of_chats_that_ended(site):
    given = fixture.particulars(*fixture.converse())
    for model in apps.get_models():
        fixture.a_row_of(model, given)
    Pause.objects.all().delete()
    asks.close(Ask.objects.all(), Ask.Ending.DISMISSED)  # Like a pause, it stays until the person acts.
    for task in Task.objects.all():
        leading.cancel(actors.of_human("", task.room), task.number)
    Worker.objects.update(state=Worker.State.CLOSED)
    for agent in Agent.objects.all():
        inboxes.deliver(agent, inboxes.unread(agent), budget=10_000, await_receipt=False)
    for chat in Chat.objects.all():
        chats.end(chat, chats.Ending.CLOSED)

    site.advance(days=29)
    tidy()
    assert {"bridge.Job", "rooms.Ask", "rooms.Chat", "secrets_gate.SecretRequest"} <= filled()

    site.advance(days=2)
    compaction.compact(clock.now(), None)
    tidy()
    assert filled() - KEPT.keys() == set()


def test_what_may_still_be_needed_is_kept_however_old_it_is(site, ember, claude):
    reader, asker = site.agent("reader", ember).join(), site.agent("asker", ember)
    claude.send("unread", to="reader")
    asker.call("session_ask", text="Which first?")
    quiet = site.chat("codex", ember).join()
    SecretRequest.objects.create(shown={}, status="ran", approved_at=clock.now(), finished_at=clock.now())

    site.advance(days=400)
    compaction.compact(clock.now(), None)
    tidy()

    assert "unread" in reader.read().texts
    assert Ask.objects.open().get().agent.name == "asker"
    assert Agent.objects.get(name="codex").chat.session_id == quiet.session_id
    assert SecretRequest.objects.exists()
