import asyncio
import json
import signal
import socket
import stat

import psutil
import pytest

from tests.support.isolation import free_port
from tests.support.servers import Doors, Server, Unprepared


def refusal(doors, **env):
    done = doors.cli("serve", env=env)
    assert done.returncode == 1
    assert done.stderr.startswith("Refused: "), done.stderr
    return done.stderr


@pytest.fixture
def first_start(home):
    with Unprepared(home / ".meat-proxy") as running:
        yield running


def test_serve_makes_a_private_home_listens_on_loopback_and_stops_cleanly(first_start):
    server = first_start
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (server.home, *server.home.iterdir())}
    assert modes[server.home.name] == 0o700
    assert {modes[name] for name in ("token", "human-token", "secret-key")} == {0o600}
    listening = [c.laddr for c in psutil.Process(server.process.pid).net_connections() if c.status == "LISTEN"]
    assert listening == [("127.0.0.1", server.port)]
    assert f"{server.url}/sign-in/" in server.output.read_text()

    second = server.cli("serve")
    assert (second.returncode, "already running" in second.stdout) == (0, True)

    token, parked = server.key(), server.agent("worker").park()
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(20) == 0
    assert parked.exception() or "cancelled" in parked.result()
    log = (server.home / "server.log").read_text()
    assert log.rstrip().endswith("Stopped")
    assert "Traceback" not in log + server.output.read_text()
    assert server.start().key() == token
    assert server.api("server/stop").status_code == 200
    assert server.process.wait(20) == 0


def test_a_busy_port_is_named_with_the_remedy(home):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        said = refusal(Doors(home / "site", port))
    assert f"port {port} is busy" in said
    assert "MEATPROXY_PORT" in said


def test_a_home_that_cannot_be_written_is_named_with_the_remedy(home):
    (home / "file").touch()
    assert "set MEATPROXY_HOME" in refusal(Doors(home / "file/site", free_port()))


@pytest.mark.parametrize(
    ("config", "env", "cause"),
    [
        ("", {"MEATPROXY_PORT": "http"}, "MEATPROXY_PORT must be a whole number from 1 to 65535"),
        ("max_turns = -1", {}, "config.toml must be a whole number from 0 up"),
        ("max_truns = 3", {}, "unknown key 'max_truns'"),
        ("tools = [", {}, "cannot be read as UTF-8 TOML"),
    ],
)
def test_a_bad_setting_is_named(home, config, env, cause):
    (home / "config.toml").write_text(config)
    assert cause in refusal(Doors(home, free_port()), **env)


def test_the_environment_wins_over_a_config_file_saved_on_windows(home):
    (home / "config.toml").write_bytes(b'\xef\xbb\xbfMax-Turns = 3\r\nmax_per_hour = 1\r\nTOOLS = "Talk"\r\n')
    with Server(home, max_per_hour=9) as server:
        lead = server.agent("lead")
        assert ["1/3" in lead.send("one"), "2/3" in lead.send("two")] == [True, True]
        assert "switched off" in lead.refused("read_reply", me=None, room=None)
        assert "read_reply" not in lead.refused("teleport")


def test_a_thousand_parked_waits_add_no_threads_or_database_connections(server):
    process = psutil.Process(server.process.pid)

    def held():
        return process.num_threads(), sum(file.path.endswith(".db") for file in process.open_files())

    async def park(number):
        agent = server.agent("waiter", f"room{number}")
        body = json.dumps(agent.request("wait", {"me": agent.name, "room": agent.room, "timeout": 600}))
        head = f"Host: 127.0.0.1:{server.port}\r\nAuthorization: Bearer {token}\r\nContent-Length: {len(body)}"
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
        writer.write(f"POST /mcp HTTP/1.0\r\n{head}\r\n\r\n{body}".encode())
        return agent, reader, writer

    async def scenario():
        before = held()
        parked = [await park(number) for number in range(1000)]
        last, answer, _ = parked[-1]
        while not await asyncio.to_thread(last.is_listening):
            await asyncio.sleep(0.1)
        assert held() == before
        server.agent("sender", last.room).send("still quick")
        assert b"still quick" in await answer.read()

    token = server.key()
    for _ in range(20):  # The chores of its start take turns with these, and end by starting the one pooled thread.
        server.agent("warm").read()
    asyncio.run(scenario())
