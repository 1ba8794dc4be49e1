"""The real terminals, with the test playing their models.

That a chat was not woken shows in its next model request, which would have been the wake-up.
"""

import json
import threading
from contextlib import suppress

import psutil
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import unix_connect
from websockets.sync.server import unix_serve

from bridge.clients.claude import sessions
from bridge.clients.codex import processes
from bridge.clients.codex.folders import control_socket
from tests.support.board.browser import browser, open_board, say  # noqa: F401
from tests.support.clients import product
from tests.support.waiting import wait_until
from tests.support.waking.players import Player, notice, remove_waiter_hooks

DRAFT = "half a thought"


def waiters():
    commands = (each.info["cmdline"] or [] for each in psutil.process_iter(["cmdline"]))
    return sum(command[-1:] == ["rewake"] for command in commands)


def surveyed(server):
    """What `status` is told, which also makes the server look at the clients now."""
    return " ".join(row["detail"] for row in server.api("waking", "token").json())


def test_idle_chats_are_woken_by_each_other_and_by_the_board(rig, open_board):  # noqa: F811
    server = product.start(rig)
    claude, codex = Player(server, rig.claude).rest(until=None), Player(server, rig.codex).rest(until=None)
    found = json.loads(server.cli("discover").stdout)["chats"]
    assert [(chat["runtime"], chat["cwd"], chat["joined_as"]) for chat in found] == [
        ("claude", str(rig.project), []),
        ("codex", str(rig.project), []),
    ]

    assert str(rig.project) in server.cli("discover", "--table").stdout

    # Chats that have not joined are left alone.
    board = open_board(server.agent("peer", rig.project).join().server.sign_in_link(), "/rooms/project/")
    say(board, "Anyone there?")
    board.get_by_text("Anyone there?").first.wait_for()
    wait_until(lambda: not waiters(), "the unjoined Claude's background hooks to end")
    for player in (claude, codex):
        assert "Meat Proxy:" not in player.prompt("now join")
        assert "Anyone there?" in player.join().read()
        assert "End your turn: you will be woken" in player.read()
        player.rest().terminal.type(DRAFT, enter=False)

    say(board, "Start on the limiter")
    for player in (claude, codex):
        assert "(human): Start on the limiter" in player.is_woken_for("Start on the limiter")
    codex.rest()
    claude.call("send", text="Over to you", to="codex", wait=False)
    claude.rest()
    codex.is_woken_for("Over to you")
    codex.call("send", text="Please review", to="claude", wait=False)
    claude.is_woken_for("Please review")

    # Codex is mid-turn, and its next call is a wait: text pushed at it now would queue behind that call.
    claude.start("send", text="One remark", to="codex")
    claude.wait_until_it_is("listening")
    assert "One remark" in codex.call("wait", timeout=30)
    assert "Meat Proxy:" not in codex.call("send", text="Fixed", to="claude", wait=False)
    assert "Fixed" in claude.shown()

    # A busy chat is told at its next tool call. If it ends its turn all the same, it is woken once.
    for player in (claude, codex):
        server.agent("peer", rig.project).send("Stop that", to=player.name)
        player.client.shell("true")
        assert player.shown().count(notice(player.name)) == 1
        player.rest(until=None).is_woken_for("Stop that")
        player.rest()
        player.terminal.wait_for(DRAFT)
        assert DRAFT in player.prompt(", finished")
    wait_until(lambda: waiters() == 1, "the older waiters to end")
    assert "1 claude by a background hook; 1 codex on the app-server" in surveyed(server)


def test_mail_is_delivered_after_esc_a_killed_server_clear_and_exit(rig):
    server = product.start(rig)
    peer = server.agent("peer", rig.project)
    players = claude, codex = Player(server, rig.claude).join(), Player(server, rig.codex).join()

    for player in players:
        peer.send("Before Esc", to=player.name)
        player.terminal.press("Escape")
        wait_until(lambda: surveyed(server) and player.presence() == "idle", "the Esc to show")  # noqa: B023
        peer.send("After Esc", to=player.name)
        assert "Before Esc" in player.is_woken_for("After Esc")
        player.call("claim", paths=[f"{player.name}.py"])
        player.rest()

    server.kill()
    server.start()
    for player in players:
        peer.send("After the crash", to=player.name)
        player.is_woken_for("After the crash")
        player.rest()
    assert "cross-session-message" not in json.dumps(rig.claude.history[-1].body["messages"][1:])

    for player in players:
        player.terminal.type("/clear")
        wait_until(lambda: "is over" not in player.terminal.screen(), "a clear screen")  # noqa: B023
    wait_until(
        lambda: len(server.api("discover", "token").json()["chats"]) == 3, "Codex's new thread beside the old one"
    )
    for player in players:
        peer.send("For the cleared chat", to=player.name)
        assert "Meat Proxy:" not in player.prompt("begin again")
        # Codex's cleared chat keeps its name until the next one's first turn, so the message was still its own.
        assert ("[old]: For the cleared chat" if player is claude else "`history` shows them") in player.read()
        peer.claim(rig.project / f"{player.name}.py")
        player.rest()
        peer.send("For the new chat", to=player.name)
        player.is_woken_for("For the new chat")
        player.rest()

    claude.terminal.type("/exit")
    codex.terminal.type("/quit")
    claude.wait_until_it_is("gone")
    wait_until(lambda: not waiters() and not processes.count_windows(), "both clients to exit")
    assert "nobody is listening" in peer.send("Too late", to="claude")
    peer.send("Too late", to="codex")
    # Codex keeps the thread for a minute, where it would run unseen.
    assert "Too late" in Player(server, rig.claude).read()
    assert "Meat Proxy:" not in rig.codex.history[-1].text


def test_without_its_first_route_each_client_is_woken_by_the_next(rig):
    server = product.start(rig, hook_wait=2)
    peer = server.agent("peer", rig.project)
    remove_waiter_hooks(rig)
    claude = Player(server, rig.claude).join().rest()
    claude.terminal.type(DRAFT, enter=False)

    codex = Player(server, rig.codex, "--no-daemon").join()
    codex.rest(until="listening")
    peer.send("While held", to="codex")
    assert "codex: While held" in codex.shown()
    codex.call("send", text="By the inbox", to="claude", wait=False)
    codex.rest()
    assert (claude.wake_route(), codex.wake_route()) == ("inbox", "queue")
    peer.send("By the queue", to="codex")

    claude.is_woken_for("By the inbox")
    assert 'from-name="meat-proxy" from-mode="prompting"' in rig.claude.history[-2].text
    claude.call("claim", paths=["a.py"])
    claude.rest().terminal.wait_for(DRAFT)
    codex.is_woken_for("By the queue")
    codex.call("claim", paths=["b.py"])
    codex.rest()

    codex.terminal.type("/clear")
    wait_until(lambda: "is over" not in codex.terminal.screen(), "a clear screen")
    codex.prompt("begin again")
    codex.join().rest()

    # Neither fires a hook when it is killed.
    [thread] = [
        chat for chat in server.api("discover", "token").json()["chats"] if chat["joined_as"] == ["codex@project"]
    ]
    for pid in (sessions.live_sessions()[0].pid, processes.holder_of(thread["session"]).pid):
        psutil.Process(pid).kill()
    wait_until(lambda: "no chat has joined" in surveyed(server), "both chats to end")
    peer.claim(rig.project / "a.py", rig.project / "b.py")


def test_a_changed_protocol_falls_to_the_next_route_and_shows_in_status(rig):
    server = product.start(rig, hook_wait=0)
    codex = Player(server, rig.codex).join().rest()
    assert codex.wake_route() == "app-server"
    rename_turn_start(rig)

    server.agent("peer", rig.project).send("Still there?", to="codex")

    codex.is_woken_for("Still there?")
    status = " ".join(server.cli("status").stdout.split())
    assert "the app-server route failed for codex@project, now woken by the Stop hold, then Codex's queue" in status
    assert "app-server has changed" in status


def rename_turn_start(rig):
    """Put a relay before the real app-server, so that it is sent a method that it does not know."""
    link = control_socket()
    real = link.resolve()

    def relay(source, sink):
        with suppress(ConnectionClosed), sink:
            for message in source:
                sink.send(message.replace('"turn/start"', '"turn/begin"'))

    def connect(client):
        with unix_connect(str(real), compression=None, max_size=None) as upstream:
            threading.Thread(target=relay, args=(upstream, client), daemon=True).start()
            relay(client, upstream)

    listener = rig.enter_context(unix_serve(connect, str(rig.home / "relay"), compression=None))
    threading.Thread(target=listener.serve_forever, daemon=True).start()
    link.unlink()
    link.symlink_to(rig.home / "relay")
