"""The official Python client, and the MCP conformance suite."""

import asyncio
import os
import re
import subprocess
from pathlib import Path

import httpx
import pytest
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client

NPM_PROGRAMS = Path(__file__).parents[2] / "support/clients/node_modules/.bin"
# The others need the suite's own fixture tools, or optional capabilities.
SCENARIOS = (
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "prompts-list",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
)


def test_the_official_client_lists_the_tools_and_carries_an_exchange(site):
    async def scenario():
        async with (
            httpx.AsyncClient(headers={"authorization": f"Bearer {site.key()}"}, timeout=60) as http,
            streamable_http_client(f"{site.url}/mcp", http_client=http) as (read, write, _),
            ClientSession(read, write) as session,
        ):
            instructions = (await session.initialize()).instructions
            assert len(instructions.partition("\n")[0]) <= 250
            assert len(instructions) <= 2048
            assert all(rule in instructions for rule in ("(human)", "Never push, publish, delete", "`wait` again"))
            tools = {tool.name: tool for tool in (await session.list_tools()).tools}
            assert tools["history"].annotations.readOnlyHint
            assert tools["send"].annotations.destructiveHint is False

            worker = site.agent("worker")
            listening = worker.park()
            asked = asyncio.ensure_future(session.call_tool("send", {"me": "lead", "room": "ember", "text": "Ping?"}))
            assert (await asyncio.wrap_future(listening)).texts == ["Ping?"]
            worker.send("Pong")
            answer = await asked
            assert answer.content[0].text.endswith("worker: Pong")
            assert answer.structuredContent is None
            assert (await session.call_tool("send", {"me": "lead", "room": "ember", "text": ""})).isError

    asyncio.run(scenario())


async def with_token(site, port_of, reader, writer):
    """The suite cannot send a token, so a relay adds it. In Host and Origin it changes only the port."""

    async def pump(source, target, change):
        try:
            while chunk := await source.read(65536):
                target.write(change(chunk))
        finally:
            target.close()

    def authorised(chunk):
        chunk = re.sub(rb"(?im)^((?:host|origin): .*:)%d" % port_of(), rb"\g<1>%d" % site.port, chunk)
        return chunk.replace(b" HTTP/1.1\r\n", b" HTTP/1.1\r\nAuthorization: Bearer %s\r\n" % site.key().encode())

    answers, requests = await asyncio.open_connection("127.0.0.1", site.port)
    await asyncio.gather(pump(reader, requests, authorised), pump(answers, writer, bytes), return_exceptions=True)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_conformance_suite_passes(site, home, scenario):
    if not (NPM_PROGRAMS / "conformance").exists():
        pytest.skip("the conformance suite is not installed: run `npm install --prefix tests/support/clients`")

    async def run():
        def port():
            return relay.sockets[0].getsockname()[1]

        relay = await asyncio.start_server(lambda *streams: with_token(site, port, *streams), "127.0.0.1", 0)
        command = ["conformance", "server", "--url", f"http://127.0.0.1:{port()}/mcp", "--scenario", scenario]
        env = os.environ | {"PATH": f"{NPM_PROGRAMS}:{os.environ['PATH']}"}
        done = await asyncio.to_thread(subprocess.run, command, env=env, cwd=home, capture_output=True, text=True)
        relay.close()
        return done

    done = asyncio.run(run())
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"Passed: ([1-9]\d*)/\1, 0 failed", done.stdout), done.stdout


def test_an_unknown_method_is_not_found_and_leaves_nothing_in_the_log(site, caplog):
    probe = {"jsonrpc": "2.0", "id": 7, "method": "server/discover"}
    answer = httpx.post(f"{site.url}/mcp", json=probe, headers=site.headers).json()
    assert (answer["id"], answer["error"]["code"]) == (7, -32601)
    assert "validat" not in caplog.text
