"""`meat-proxy mcp`."""

import asyncio
import socket
import sys
from contextlib import ExitStack, asynccontextmanager, suppress

import psutil
import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.types import Implementation

from meatproxy_site.mcp import calls
from tests.support.isolation import free_port
from tests.support.servers import MEAT_PROXY, Doors, git, new_repository
from tests.support.stdio import Shim, text_of
from tests.support.waiting import PATIENCE, wait_until

# Stands between the test and the shim as a client of its own, which ends when the shim does.
A_CLIENT = (sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:-1])")
LAUNCHER = (sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])")


@asynccontextmanager
async def official_client(site, cwd):
    shim = StdioServerParameters(command=MEAT_PROXY[0], args=[*MEAT_PROXY[1:], "mcp"], env=site.env, cwd=cwd)
    name = Implementation(name="gemini-cli-mcp-client", version="1")
    async with stdio_client(shim) as streams, ClientSession(*streams, client_info=name) as session:
        yield session


def test_the_official_client_talks_without_naming_itself_or_its_room(site, ember, codex, monkeypatch):
    monkeypatch.setattr(calls, "PROGRESS_S", 0.1)
    codex.join()

    async def journey():
        async with official_client(site, ember / "src") as session:
            assert "may be left out" in (await session.initialize()).instructions
            schemas = {tool.name: tool.inputSchema for tool in (await session.list_tools()).tools}
            assert schemas["send"]["required"] == ["text"]
            assert not any({"me", "room"} & set(schema.get("required", ())) for schema in schemas.values())

            beats, twice = [], asyncio.Event()

            async def progress(value, *_):
                beats.append(value)
                if len(beats) == 2:
                    twice.set()

            asking = asyncio.create_task(session.call_tool("send", {"text": "Ready?"}, progress_callback=progress))
            await twice.wait()
            claimed = await session.call_tool("claim", {"paths": ["src/a.py"]})
            assert claimed.content[0].text.endswith("src/a.py.")
            assert "gemini:main: Ready?" in codex.read()
            codex.send("Yes", to="gemini:main@ember")
            assert (await asking).content[0].text.endswith("codex -> gemini:main: Yes\nYou go by gemini:main@ember.")
            assert beats[0] < beats[1]

    asyncio.run(asyncio.wait_for(journey(), PATIENCE))
    assert "claimed by gemini:main" in codex.try_edit("src/a.py")


@pytest.mark.parametrize("launcher", [(), LAUNCHER], ids=["directly", "through a launcher"])
def test_a_restarted_shim_keeps_its_address_and_its_claim(site, ember, codex, launcher):
    with Shim(site, ember, launcher=launcher) as first:
        assert first.call("claim", paths=["src/a.py"]).endswith("You go by claude:main@ember.")
        first.close()
    git(ember, "checkout", "-qb", "elsewhere")
    codex.send("Still there?", to="claude:main")
    with Shim(site, ember, launcher=launcher) as second:
        assert second.call("wait", timeout=0).texts == ["Still there?"]
        summary = second.call("history")
    assert "Here: claude:main (away, elsewhere), codex (busy, elsewhere).\nClaims: src/a.py (claude:main" in summary


def test_a_second_shim_gets_a_number_and_neither_can_speak_as_the_other(site, ember):
    with Shim(site, ember) as first, Shim(site, ember) as second:
        assert first.call("history").endswith("You go by claude:main@ember.")
        assert second.call("history").endswith("You go by claude:main-2@ember.")
        assert "is the name of another chat" in second.call("send", me="claude:main", text="It is me")
        assert "is the name of another chat" in site.agent("claude:main", ember).refused("wait")


def test_a_new_name_is_filled_in_everywhere_from_then_on(site, ember, codex):
    codex.join()
    with Shim(site, ember) as shim:
        assert not shim.call("rename", name="reviewer").refused
        shim.call("send", text="Hello", wait=False)
        assert "reviewer: Hello" in codex.read()
        assert "acknowledged" in shim.call("message_ack", id=codex.send("Hi", to="reviewer").id)
        assert "Here: reviewer " in shim.call("history", room="launch")


def test_the_flags_choose_the_runtime_and_the_repository(site, home):
    web = new_repository(home / "web")
    git(web, "checkout", "-qb", "fix/#12@(é)")
    with Shim(site, "/", "--runtime", " Cursor", "--room", web) as shim:
        assert shim.call("claim", paths=["src"], me="", room=None).endswith("You go by cursor:fix/-12--é-@web.")
    with Shim(site, home, "--room", "launch", client="Visual Studio Code - Insiders") as shim:
        assert shim.call("history").endswith("You go by vscode@launch.")
    assert "use one word" in site.cli("mcp", "--runtime", "a@b").stderr


def test_a_cancelled_or_abandoned_wait_takes_no_mail(site, ember, codex):
    watcher = site.agent("claude:main", ember)
    with Shim(site, ember) as shim:
        cancelled = shim.begin("wait")
        wait_until(watcher.is_listening, "the wait to park")
        shim.notify("notifications/cancelled", requestId=shim.last_id)
        wait_until(lambda: not watcher.is_listening(), "the wait to end")
        codex.send("first")
        assert shim.call("wait").texts == ["first"]
        assert not cancelled.done()

        shim.begin("wait")
        wait_until(watcher.is_listening, "the wait to park")
        shim.close()
    wait_until(lambda: not watcher.is_listening(), "the wait to end")
    codex.send("second")
    with Shim(site, ember) as shim:
        assert shim.call("wait").texts == ["second"]


def test_the_chat_ends_when_its_client_is_gone(site, ember, codex):
    with Shim(site, ember, "--runtime", "zed", "end of the command line", launcher=A_CLIENT) as shim:
        shim.call("claim", paths=["src/a.py"])
        assert codex.try_edit("src/a.py").refused
        shim.process.kill()
        shim.process.stdin.close()
    with Shim(site, ember, "--runtime", "zed") as successor:
        summary = successor.call("history")
    assert "Claims: none." in summary
    assert summary.endswith("You go by zed:main@ember.")


def test_bad_lines_are_answered_and_the_shim_goes_on(site, ember):
    with Shim(site, ember) as shim:
        for line, code in ((b"\xff not JSON\n", -32700), (b"[]\n", -32600)):
            answer = shim.answers[None]
            shim.write(line)
            assert answer.result(PATIENCE)["error"]["code"] == code
            del shim.answers[None]
        shim.write(b'\r\n\xef\xbb\xbf{"jsonrpc": "2.0", "id": "saved on Windows", "method": "ping"}\r\n')
        assert shim.answers["saved on Windows"].result(PATIENCE)["result"] == {}
        assert "error" in shim.request("no/such/method").result(PATIENCE)
        assert "there is no tool" in shim.call("recv")
        assert "must be a JSON object" in text_of(shim.request("tools/call", name="send", arguments="hi"))
        assert "over 1 MiB" in shim.call("send", text="x" * 2**20)
        assert "broken Unicode" in shim.call("send", text="\ud800")
        assert "No messages yet." in shim.call("history")


def test_a_server_that_cannot_start_fails_the_handshake_with_the_reason(home):
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        with Shim(Doors(home / "proxy", taken.getsockname()[1]), home) as shim:
            assert "is busy" in shim.greeting.result(PATIENCE)["error"]["message"]


@pytest.fixture
def unstarted(home):
    doors = Doors(home / "proxy", free_port())
    yield doors
    with suppress(Exception):
        doors.api("server/stop")
    wait_until(lambda: not doors.is_up(), "the server to stop")


def test_ten_shims_start_one_server_and_their_calls_outlive_it(unstarted, ember):
    with ExitStack() as stack:
        shims = [stack.enter_context(Shim(unstarted, ember)) for _ in range(10)]
        assert all("result" in shim.greeting.result(2 * PATIENCE) for shim in shims)
        [server] = [child for shim in shims for child in psutil.Process(shim.process.pid).children()]
        assert (unstarted.home / "server.log").read_text().count("Listening on") == 1
        joined = [shim.begin("history") for shim in shims]
        assert len({text_of(answer).splitlines()[-1] for answer in joined}) == 10

        asker, other = shims[:2]
        asker.call("rename", name="asker")
        asking = asker.begin("send", text="Anyone?", timeout=200)
        wait_until(unstarted.agent("asker", ember).is_listening, "the send to park")
        server.kill()
        assert other.call("wait").texts == ["Anyone?"]
        other.call("send", text="Here", to="asker", wait=False)
        assert text_of(asking).texts == ["Here"]
        assert other.call("history").texts.count("Anyone?") == 1
