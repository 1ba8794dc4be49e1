import json
import os
import shutil
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.desktop.stand_in import CALLER, PATIENCE_S, SHELL, desktop, screen, until  # noqa: F401
from tests.support.isolation import need

PARSER, NOTES, DOCS = CHATS = ["Fix the parser", "Notes", 'Café "docs"']
NEW = ""


@pytest.fixture
def app(desktop):  # noqa: F811
    return desktop


@pytest.fixture
def call(app, home):
    transcript = home / "transcript"
    transcript.touch()

    def record(message):
        with transcript.open("a") as file:
            print(json.dumps(message["text"]), file=file)

    def call(name, text=None, env=None, **request):
        answer = home / uuid.uuid4().hex
        subprocess.run(
            [sys.executable, "-I", CALLER, answer],
            input=json.dumps({"app": name, "text": text, "transcript": str(transcript), **request}).encode(),
            env=os.environ | app.env | (env or {}),
            timeout=2 * PATIENCE_S,
            check=True,
        )
        return answer.read_text()

    app.on_message = record
    return call


@pytest.fixture
def terminal(app, home):
    """Another program's window, which writes down every key."""
    keys = home / "keys"
    process = app.screen.start(need("xterm"), "-e", "sh", "-c", 'stty raw; exec cat > "$0"', keys)
    until(lambda: keys.exists() and active_pid(app) == str(process.pid))
    process.keys, process.window = keys, app.screen.run("xdotool", "getactivewindow").decode().strip()
    yield process
    app.screen.end(process)


def active_pid(app):
    return app.screen.run("xdotool", "getactivewindow", "getwindowpid").decode().strip()


def received(app):
    return [(message["chat"], message["text"], message["how"]) for message in app.messages]


def assert_nothing_sent(app, answer, reason):
    assert answer.startswith("Refused: ")
    assert reason in answer
    assert answer.endswith("Nothing was sent.")
    assert app.messages == []


def test_a_message_reaches_its_chat_and_the_mode_chat_clipboard_and_window_are_put_back(app, call, terminal):
    app.show("codex", chats=CHATS, open=[NOTES], mode="Chat")
    app.screen.run("xdotool", "windowactivate", "--sync", terminal.window)
    app.screen.copy("the person’s own".encode())  # noqa: RUF001

    assert call("codex", "Run `ls` and $(date),\r\n\r\n  <b>déjà</b> 日本語 🥩", title=DOCS) == "sent"

    assert received(app) == [(DOCS, "Run `ls` and $(date),\n  <b>déjà</b> 日本語 🥩", "sent")]
    assert (app.state["mode"], app.state["open"]) == ("Chat", [NOTES])
    until(lambda: app.screen.clipboard().decode() == "the person’s own")  # noqa: RUF001
    until(lambda: active_pid(app) == str(terminal.pid))
    assert terminal.keys.read_text() == ""


def test_a_long_message_arrives_whole_and_a_copied_picture_survives(app, call):
    app.show("claude_code", chats=CHATS, open=[NEW])
    picture = b"\x89PNG\r\n\x1a\n\x00\xff"
    app.screen.copy(picture, "image/png")
    text = "\n".join(f"{line} " + "word " * 200 + "end" for line in range(32))

    assert call("claude_code", text, title=PARSER) == "sent"

    assert received(app) == [(PARSER, text, "sent")]
    assert app.state["open"] == [NEW]
    until(lambda: b"image/png" in app.screen.clipboard("TARGETS"))
    assert app.screen.clipboard("image/png") == picture


@pytest.mark.parametrize("theirs", [[], ["Then update the docs"]])
def test_a_busy_codex_chat_is_steered_and_what_the_person_queued_stays_queued(app, call, theirs):
    app.show("codex", chats=CHATS, open=[PARSER], busy=[PARSER], queued={PARSER: theirs})

    assert call("codex", "Look at the failing test", title=PARSER) == "steered"

    assert received(app) == [(PARSER, "Look at the failing test", "steered")]
    assert app.state["queued"][PARSER] == theirs


def test_a_turn_that_ends_at_the_last_moment_gets_an_ordinary_message(app, call):
    app.show("codex", chats=CHATS, open=[PARSER], busy=[PARSER], queued={PARSER: ["Later"]}, turnEnds=True)

    assert call("codex", "Hello", title=PARSER) == "sent"

    assert received(app) == [(PARSER, "Hello", "sent")]


def test_in_a_split_window_the_chats_own_pane_is_used_whatever_the_other_holds(app, call):
    app.show("claude_code", chats=CHATS, open=[NOTES, PARSER], drafts={NOTES: "mine"}, said={NOTES: [f"# {PARSER}"]})

    assert call("claude_code", "Hello", title=PARSER) == "sent"

    assert received(app) == [(PARSER, "Hello", "sent")]
    assert app.state["drafts"] == {NOTES: "mine"}


def test_a_split_window_gets_both_its_chats_back(app, call):
    app.show("claude_code", chats=CHATS, open=[NOTES, DOCS], pane=1)

    assert call("claude_code", "Hello", title=PARSER) == "sent"

    assert received(app) == [(PARSER, "Hello", "sent")]
    assert app.state["open"] == [NOTES, DOCS]


def test_a_minimised_window_is_brought_up_and_put_away_again(app, call):
    app.show("codex", chats=CHATS, open=[NOTES])
    app.screen.run("xdotool", "windowminimize", "--sync", app.window)
    until(lambda: app.evaluate("document.hidden"))

    assert call("codex", "Hello", title=PARSER) == "sent"

    assert received(app) == [(PARSER, "Hello", "sent")]
    until(lambda: app.evaluate("document.hidden"))


def test_a_new_codex_chat_starts_in_its_folder(app, call, home):
    folder = home / "a b&prompt=é#1"
    folder.mkdir()
    app.show("codex", chats=CHATS, open=[NOTES])

    assert call("codex", "Begin", folder=str(folder)) == "sent"

    assert app.messages == [{"chat": "Chat 4", "text": "Begin", "how": "sent", "folder": str(folder)}]
    assert (app.state["link"], app.state["open"]) == ("codex://new", [NOTES])


def test_a_new_claude_chat_starts_once_the_person_trusts_the_folder(app, call, home):
    app.show("claude_code", chats=CHATS, open=[NOTES], untrusted=True)

    with ThreadPoolExecutor() as pool:
        answer = pool.submit(call, "claude_code", "Begin", folder=str(home))
        until(lambda: "dialog 'Trust this workspace?'" in call("claude_code"))
        assert "trusted" not in app.state
        app.evaluate("$('dialog button').click()")

    assert answer.result() == "sent"
    assert app.messages == [{"chat": "Chat 4", "text": "Begin", "how": "sent", "folder": str(home)}]
    assert app.state["link"] == "claude://code/new"


def test_a_trust_dialog_is_never_accepted(app, call, home):
    app.show("claude_code", chats=CHATS, open=[NOTES], untrusted=True)

    assert_nothing_sent(app, call("claude_code", "Begin", folder=str(home), impatient=True), "Trust this workspace?")
    assert_nothing_sent(app, call("claude_code", "Hello", title=NOTES), "Trust this workspace?")
    assert "trusted" not in app.state


@pytest.mark.parametrize(
    ("drafted", "mode", "title"),
    [(PARSER, "Codex", PARSER), (NOTES, "Codex", PARSER), ("Holiday plans", "Chat", NOTES), (NEW, "Codex", None)],
    ids=["in the chat", "in the chat on screen", "in the other mode", "on the new-chat page"],
)
def test_a_draft_is_neither_overwritten_nor_quoted(app, call, home, drafted, mode, title):
    app.show("codex", chats=CHATS, open=[NOTES], mode=mode, drafts={drafted: "half a\nthought"})

    answer = call("codex", "Hello", title=title, folder=None if title else str(home))

    assert_nothing_sent(app, answer, "unsent draft")
    assert "thought" not in answer
    assert app.state["drafts"] == {drafted: "half a\nthought"}
    assert (app.state["mode"], app.state["open"]) == (mode, [NOTES])


def test_no_key_is_pressed_when_another_window_takes_the_keyboard(app, call, terminal, home):
    app.show("codex", chats=CHATS, open=[PARSER])
    # The person turns to the terminal just as the driver reaches for the clipboard.
    xclip = home / "xclip"
    xclip.write_text(f'#!/bin/sh\nxdotool windowactivate --sync {terminal.window}\nexec {shutil.which("xclip")} "$@"\n')
    xclip.chmod(0o700)

    answer = call("codex", "Hello", title=PARSER, env={"PATH": f"{home}:{os.environ['PATH']}"})

    assert_nothing_sent(app, answer, "another window")
    app.screen.run("xdotool", "type", ".")
    assert until(terminal.keys.read_text) == "."


def test_text_that_the_person_types_meanwhile_is_neither_sent_nor_erased(app, call):
    app.show("codex", chats=CHATS, open=[PARSER], typedMeanwhile=" and my own")

    assert_nothing_sent(app, call("codex", "Hello", title=PARSER), "someone typed")
    assert app.state["drafts"] == {PARSER: "Hello and my own"}


def test_nothing_is_sent_if_the_person_changes_chat_midway(app, call):
    app.show("codex", chats=CHATS, open=[PARSER], switchesTo=NOTES, drafts={NOTES: "Hello"})

    assert_nothing_sent(app, call("codex", "Hello", title=PARSER), "changed to another chat")


def test_an_unknown_or_ambiguous_title_is_refused(app, call):
    app.show("codex", chats=[*CHATS, NOTES], open=[NOTES])

    assert_nothing_sent(app, call("codex", "Hello", title="Fix"), "no chat titled 'Fix'")
    assert_nothing_sent(app, call("codex", "Hello", title=NOTES), "several chats titled 'Notes'")


def test_a_message_that_never_reaches_the_transcript_may_have_been_sent(app, call):
    app.show("codex", chats=CHATS, open=[PARSER], loses=True)

    answer = call("codex", "Hello", title=PARSER, impatient=True)

    assert answer.startswith("MaybeSent: The message may have been sent")
    assert app.state["said"] == {PARSER: ["Hello"]}


def test_a_translated_button_is_refused_cleanly_until_its_label_is_set(app, call):
    app.show("codex", chats=CHATS, open=[PARSER], look={"send": "Envoyé"})

    assert_nothing_sent(app, call("codex", "Hello", title=PARSER), "desktop_labels.codex.send")
    assert app.state["drafts"] == {}

    labels = json.dumps({"codex": {"app": SHELL.upper(), "send": ["Senden", " ENVOYE\u0301 "]}})
    assert call("codex", "Hello", title=PARSER, env={"MEATPROXY_DESKTOP_LABELS": labels}) == "sent"


def test_processes_take_turns(app, call):
    app.show("codex", chats=CHATS, open=[NOTES])

    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda title: call("codex", f"For {title}", title=title), CHATS))

    assert answers == ["sent"] * 3
    assert sorted(received(app)) == sorted((title, f"For {title}", "sent") for title in CHATS)
    assert app.state["open"] == [NOTES]


def test_a_missing_app_is_refused_with_the_names_of_those_running(app, call):
    answer = call("claude_code", "Hello", title=NOTES, env={"MEATPROXY_DESKTOP_LABELS": "{}"})

    assert_nothing_sent(app, answer, "No window of Claude was found")
    assert repr(SHELL) in answer


def test_a_session_without_accessibility_is_refused(app, call, home):
    answer = call("codex", "Hello", title=NOTES, env={"DBUS_SESSION_BUS_ADDRESS": f"unix:path={home}/no-bus"})

    assert_nothing_sent(app, answer, "Accessibility failed")


def test_the_tree_is_dumped_as_harmless_text_even_with_the_driver_off(app, call):
    app.show("codex", chats=CHATS, open=[NOTES], said={NOTES: ["\x1b[31mred\nbutton 'Fake'"]})

    lines = [line.strip() for line in call("codex", env={"MEATPROXY_DESKTOP": "0"}).splitlines()]

    assert {"tab 'Codex' selected", "button 'Fix the parser'", "heading 'Notes'", "button 'Send'"} <= set(lines)
    assert "button 'Fake'" not in lines
    assert "\x1b" not in "".join(lines)
