"""message_ack, message_status and rename."""

from tests.support.entries import entries


def status(agent, message):
    return agent.call("message_status", room=None, id=message.id).splitlines()[1:]


def test_the_sender_sees_each_recipients_true_state_and_the_replys_id(site, claude, codex):
    script = site.agent("script").join()
    codex.join()
    sent = claude.send("Review this")
    assert status(claude, sent) == ["script: queued, and nobody is listening", "codex: queued"]
    codex.read()
    script.read()
    assert status(claude, sent) == ["script: submitted", "codex: submitted"]
    assert codex.call("message_ack", room=None, id=sent.id) == f"Message #{sent.id} is marked acknowledged."
    assert status(claude, sent) == ["script: submitted", "codex: acknowledged"]
    assert claude.read().texts == []
    assert "Turns: 1/12" in claude.call("history")

    reply = codex.send("Looks right", reply_to=sent.id)
    codex.call("message_ack", room=None, id=sent.id)
    assert status(claude, sent) == status(script, sent) == ["script: submitted", f"codex: replied in #{reply.id}"]


def test_asking_for_a_status_does_not_count_as_a_receipt(claude, codex):
    codex.join()
    sent = claude.send("Lost on the way", to="codex")
    codex.confirms = False
    codex.read()
    codex.confirms = True
    status(codex, sent)
    assert codex.read().texts == ["Lost on the way"]


def test_someone_elses_message_cannot_be_acknowledged_or_inspected(site, ember, claude, codex):
    codex.join()
    bystander, impostor = site.chat("codex", ember, "bystander").join(), site.chat("codex", ember)
    sent = claude.send("For codex", to="codex")
    asked = {"room": None, "id": sent.id}
    assert "was not sent to bystander" in bystander.refused("message_ack", **asked)
    assert "was not sent to claude" in claude.refused("message_ack", **asked)
    assert "the name of another chat" in impostor.refused("message_ack", **asked)
    for outsider in (bystander, impostor):
        assert "neither sent nor received" in outsider.refused("message_status", **asked)
    for missing in (0, sent.id + 99, 2**70):
        assert "there is no message" in codex.refused("message_ack", room=None, id=missing)
    assert status(claude, sent) == ["codex: queued"]


def test_an_expired_message_stays_expired(site, claude, codex):
    codex.join()
    sent = claude.send("Quick", to="codex", expires_s=5)
    site.advance(seconds=6)
    assert "expired before you read it" in codex.refused("message_ack", room=None, id=sent.id)
    assert status(claude, sent) == ["codex: expired"]


def test_a_message_across_rooms_is_acknowledged_without_naming_a_room(site, claude):
    far = site.agent("far", "launch").join()
    sent = claude.send("Ready?", to="far@launch")
    far.call("message_ack", room=None, id=sent.id)
    assert status(claude, sent) == ["far: acknowledged"]


def test_a_renamed_agent_keeps_its_mail_claims_and_report(site, claude, codex):
    codex.claim("src/a.py")
    codex.call("session_update", task="Review", status="working")
    claude.send("Before", to="codex")
    assert codex.call("rename", name="Reviewer") == 'You are now Reviewer. Use me="Reviewer" from here on.'
    codex.name = "reviewer"
    claude.send("After", to="reviewer")
    assert codex.read().texts == ["Before", "After"]
    assert "Reviewer" in claude.try_edit("src/a.py")
    assert {name: entry["status"] for name, entry in entries(site).items()} == {
        "Reviewer": "working",
        "claude": "unreported",
    }
    assert "Here now: Reviewer" in claude.refused("send", text="Hello", to="codex")
    assert "codex is now Reviewer." in claude.call("history")


def test_a_name_in_use_gets_a_number_and_a_reserved_one_is_refused(site, claude, codex):
    claude.join()
    site.agent("claude-2").join()
    assert "reserved" in codex.refused("rename", name="Human")
    assert "contains '@'" in codex.refused("rename", name="a@b")
    assert codex.call("rename", name="CLAUDE").startswith("You are now CLAUDE-3.")
    assert list(entries(site)) == ["claude", "claude-2", "CLAUDE-3"]


def test_taking_a_vacant_name_inherits_only_what_came_while_it_was_vacant(site, ember, claude, codex):
    last_holder = site.chat("codex", ember, "reviewer").join()
    claude.send("Left unread", to="reviewer")
    last_holder.end()
    sent = claude.send("For the next", to="reviewer")
    codex.call("rename", name="reviewer")
    codex.name = "reviewer"
    assert (mail := codex.read()).texts == ["For the next"]
    assert "[old]: For the next" in mail
    assert status(claude, sent) == ["reviewer: submitted"]


def test_a_sender_follows_its_message_from_the_shell(site, ember):
    sender, reader = site.agent("lead", ember), site.agent("worker", ember).join()
    number = sender.send("hi").id
    assert "worker: queued" in site.cli("receipt", "--me", "lead", f"#{number}").stdout
    reader.read()
    reader.call("message_ack", id=number, room=None)
    assert "worker: acknowledged" in site.cli("receipt", "--me", "lead", str(number)).stdout
    assert site.cli("receipt", "--me", "lead", "999").returncode == 1
