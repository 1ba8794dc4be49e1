"""Goals, images, and the ways into a real Codex that has no window."""

import asyncio
import base64
import json
import shutil

import jsonschema
import pytest

from bridge.clients.codex import app_server, images, transcripts
from rooms.home.refused import Refused
from tests.support.cast import in_background
from tests.support.chats.steering import everything_shown, fact, job_id, runner_of, unrestricted
from tests.support.servers import Server
from tests.support.waiting import wait_until

PNG = b"\x89PNG\r\n\x1a\n a cat"


@pytest.fixture
def call(rig):
    rig.server = rig.enter_context(Server(rig.env["MEATPROXY_HOME"]))
    return unrestricted(rig.server, rig.project).attempt


@pytest.fixture
def command_lines(rig, monkeypatch):
    """The file that lists every way in which the server has started `codex`."""
    wrapper, log = rig.home / "bin/codex", rig.logs / "command-lines"
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\necho "$@" >> {log}\nexec {shutil.which("codex")} "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{wrapper.parent}:{rig.env['PATH']}")
    return log


def test_without_a_daemon_a_chat_is_run_privately_or_reached_through_its_queue(rig, command_lines, call):
    codex = rig.codex
    untrusted = rig.home / "untrusted"
    untrusted.mkdir()
    wider = f'sandbox_mode = "danger-full-access"\nsandbox_workspace_write.writable_roots = ["{rig.home}"]\n'
    codex.config.write_text(wider + codex.config.read_text())

    first = call("send_message", app="codex", project=str(untrusted), text="Write notes")
    chat = {"app": "codex", "chat": fact("chat", first)}
    codex.shown()
    second = call("send_message", **chat, text="Keep them short")
    assert (fact("status", second), fact("into", second)) == ("steered", fact("job_id", first))
    codex.shell("true")
    assert "> Keep them short" in codex.shown().text
    codex.shell("touch notes ../outside")
    codex.shown()
    codex.shell("touch ../outside", sandbox_permissions="require_escalated", justification="Please")
    codex.shown()
    assert (untrusted / "notes").exists()
    assert not (rig.home / "outside").exists()
    codex.say("Written.")
    assert call("wait_reply", job_id=job_id(second)).endswith("codex replied: Written.")
    assert str(untrusted) not in codex.config.read_text()
    wait_until(lambda: not transcripts.is_open(chat["chat"]), "the quiet app-server to exit")

    resumed = call("send_message", **chat, text="Only look", permission_mode="read-only")
    assert "Written." in everything_shown(codex.shown())
    codex.shell("touch more ../outside")
    codex.shown()
    codex.say("I may not write.")
    assert call("wait_reply", job_id=job_id(resumed)).endswith("I may not write.")
    assert not (rig.home / "outside").exists()
    assert not (untrusted / "more").exists()

    window = codex.tui("A chat of its own", "--no-daemon")
    codex.shown()
    held = call("list_chats", app="codex", project=str(rig.project))
    assert "[busy," in held
    queued = call("send_message", app="codex", chat=held.split()[0], text="--help me next")
    assert "app-server" in command_lines.read_text()
    assert "help me" not in command_lines.read_text()
    assert fact("status", queued) == "queued"
    codex.say("First turn over.")
    assert "> --help me next" in codex.shown().text
    codex.say("Queued turn over.")
    window.wait_for("Queued turn over.")
    assert call("wait_reply", job_id=job_id(queued)).endswith("codex replied: Queued turn over.")


def test_goals_are_changed_on_the_daemon_and_a_reply_outlives_its_runner(rig, call):
    codex = rig.codex
    codex.start_daemon()
    sent = call("send_message", app="codex", text="Hello")
    chat = fact("chat", sent)
    codex.shown()
    runner_of(rig.server).kill()
    codex.say("Hello back.")
    assert call("wait_reply", job_id=job_id(sent)).endswith("codex replied: Hello back.")

    asking = call("send_message", app="codex", chat=chat, text="Reach outside")
    codex.shown()
    codex.shell("touch ../outside", sandbox_permissions="require_escalated", justification="Please")
    wait_until(
        lambda: fact("status", call("wait_reply", job_id=job_id(asking), timeout=1)) == "waiting on approval",
        "the job to say that it is stuck",
    )
    assert "[waiting on approval," in call("list_chats", app="codex")
    assert fact("status", call("send_message", app="codex", chat=chat, text="Drop it", send_now=True)) == "interrupted"
    codex.shown()
    codex.say("Dropped.")

    async def codex_own_view():
        async with app_server.daemon() as daemon:
            goal = (await daemon.request("thread/goal/get", threadId=chat))["goal"]
            return goal["status"], goal["objective"].splitlines()[0]

    assert "has no goal" in call("codex_goal", chat=chat, action="get")
    assert call("codex_goal", chat=chat, action="pause").refused
    assert "now: goal active" in call("codex_goal", chat=chat, action="edit", objective="Pass the tests")
    assert "(Set through Meat Proxy by claude" in codex.shown().text
    assert "now: goal paused" in call("codex_goal", chat=chat, action="Pause")
    codex.say("Pausing.")
    assert "now: goal paused" in call("codex_goal", chat=chat, action="edit", objective="Pass the linter")
    assert asyncio.run(codex_own_view()) == ("paused", "Pass the linter")
    assert "goal paused" in call("list_chats", app="codex")
    assert "now: goal active" in call("codex_goal", chat=chat, action="resume")
    assert "Pass the linter" in codex.shown().text
    assert asyncio.run(codex_own_view()) == ("active", "Pass the linter")
    assert "Pass the linter" in call("codex_goal", chat=chat, action="get")


def test_an_image_is_copied_without_overwriting_and_none_is_a_clear_error(rig, call):
    """A Codex with no account has no image tool, so the test leaves the file where that tool is said to."""
    codex, art = rig.codex, rig.project / "art"
    art.mkdir()
    (art / "cat.png").write_text("mine")

    drawing = rig.server.chat("claude", rig.project)
    drawing.permission_mode = "acceptEdits"
    made = in_background(drawing.attempt, "codex_generate_image", prompt="A cat", dest_dir="art")
    assert "image_gen" in codex.shown().text
    [chat] = wait_until(transcripts.saved_chats, "the new chat")
    kept = rig.home / ".codex/generated_images" / chat.id
    kept.mkdir(parents=True)
    (kept / "cat.png").write_bytes(PNG)
    codex.say("Here it is.")
    assert made.result(60).endswith(f"saved: {art}/cat-2.png")
    assert [(art / name).read_bytes() for name in ("cat.png", "cat-2.png")] == [b"mine", PNG]

    none = in_background(call, "codex_generate_image", prompt="A dog", dest_dir=str(art))
    codex.shown()
    codex.say("I have no such tool.")
    assert "needs a ChatGPT login" in none.result(60)


def test_images_are_found_in_items_that_fit_the_published_schema(rig):
    rig.run("codex", "app-server", "generate-json-schema", "--out", "schema")
    published = json.loads((rig.project / "schema/v2/ItemCompletedNotification.json").read_text())
    (rig.home / "cat.webp").write_bytes(PNG)

    def item(**fields):
        made = {"type": "imageGeneration", "id": "1", "status": "completed", "result": "", **fields}
        jsonschema.validate(made, {"$ref": "#/definitions/ThreadItem", "definitions": published["definitions"]})
        return made

    found = images.generated(
        "chat", [item(savedPath=f"{rig.home}/cat.webp"), item(result=base64.b64encode(PNG).decode())]
    )

    assert found == [("cat.webp", PNG), ("image.png", PNG)]
    with pytest.raises(Refused, match="usageLimitExceeded"):
        images.generated("chat", [item(status="failed", failure={"type": "usageLimitExceeded", "limitId": "x"})])
