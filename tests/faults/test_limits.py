"""Every stated limit, on a server that has little memory to spare and cannot spool to disk instead."""

import json
import re
import socket
from http.client import HTTPResponse

import psutil
import pytest

from tests.support.cast import http
from tests.support.faults.rig import UNLIMITED, log_of, request_head
from tests.support.isolation import ROOT
from tests.support.servers import Server

KIB, MIB = 2**10, 2**20
SPARE_MEMORY, LARGEST_FILE, FLOOD = 256 * MIB, 64 * MIB, 320 * MIB
LONG = "x" * (900 * KIB)


@pytest.fixture(scope="module")
def capped():
    if not hasattr(psutil.Process, "rlimit"):
        pytest.skip("this system cannot limit a running process")
    with Server(ROOT / "capped", **UNLIMITED) as server:
        server.agent("warm", "warm").read()
        process = psutil.Process(server.process.pid)
        process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + SPARE_MEMORY,) * 2)
        process.rlimit(psutil.RLIMIT_FSIZE, (LARGEST_FILE,) * 2)
        yield server
        assert "Traceback" not in log_of(server)


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("send", {"text": "x" * (32 * KIB + 1)}, "the limit is 32,768"),
        ("send", {"text": "é" * (16 * KIB + 1)}, "the limit is 32,768"),
        ("send", {"text": LONG}, "the limit is 32,768"),
        ("send", {"text": "x\n" * 16_000}, "too many lines"),
        ("send", {"text": "x", "key": LONG}, "at most 200"),
        ("send", {"text": "x", "to": LONG}, "up to 64"),
        ("send", {"text": "x", "to": f"x@{LONG}"}, "up to 100"),
        ("send", {"text": "x", "to": "x@" + "./" * 2000}, "relative"),
        ("send", {"text": "x", "me": LONG}, "up to 64"),
        ("send", {"text": "x", "me": "a" + "\u0316\u0301" * 70_000}, "up to 64"),
        ("send", {"text": "x", "room": LONG}, "up to 100"),
        ("send", {"text": "x", "room": f"/{LONG}"}, "4096"),
        ("send", {"text": "x", "timeout": 601}, "from 0 to 600"),
        ("send", {"text": "x", "reply_to": 10**4000}, "there is no message"),
        ("wait", {"timeout": 600.5}, "from 0 to 600"),
        ("history", {"limit": 101}, "from 1 to 100"),
        ("history", {"query": LONG}, "at most 500"),
        ("claim", {"paths": ["/a"] * 100_000}, "from 1 to 100"),
        ("claim", {"paths": ["/a"], "minutes": 241}, "at most 240"),
        ("claim", {"paths": ["/a"], "timeout": 601}, "from 0 to 600"),
        ("release", {"paths": ["/a"] * 100_000}, "100"),
        ("session_update", {"task": LONG, "status": "working"}, "300"),
        ("session_ask", {"text": LONG}, "1,?000"),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, dict) else value,
)
def test_an_argument_past_its_limit_is_refused_in_few_words(capped, tool, arguments, said):
    refusal = capped.agent("lead", "limits").refused(tool, **arguments)
    assert re.search(said, refusal), refusal[:500]
    assert len(refusal) < 5000


def test_a_result_holds_40000_bytes_and_the_rest_stays_queued(capped):
    """With the longest names in the widest characters, on both sides of a message that crosses rooms."""
    here, there = (letter * 100 for letter in "\U00020000\U00020001")
    reader, *_ = (capped.agent(chr(0x20010 + n) * 64, here).join() for n in range(6))
    sender = capped.agent("\U00020002" * 64, there)
    for size in (32 * KIB, 3_700, 32 * KIB, 3_800, 32 * KIB):
        sender.send("x" * size, to=f"{reader.name}@{here}")
    results = [reader.call("send", text="hello"), reader.call("history", limit=100)]
    while (result := reader.read()).texts:
        results.append(result)
    assert max(len(result.encode()) for result in results) <= 40_000
    del results[1]
    assert sum(len(result.texts) for result in results) == 5


def test_an_inbox_holds_a_thousand_and_is_read_by_the_hundred(capped):
    lead, worker = capped.agent("lead", "full").join(), capped.agent("worker", "full").join()
    for number in range(1000):
        lead.send(str(number))
    assert "1,000 unread" in lead.refused("send", text="one more", to="worker")
    assert [worker.read().texts for _ in range(10)] == [[str(100 * p + n) for n in range(100)] for p in range(10)]


@pytest.mark.parametrize(("route", "limit"), [("mcp", MIB), ("api/tool", MIB), ("hooks/claude", 32 * MIB)])
def test_a_request_is_taken_up_to_its_limit_and_refused_past_it(capped, route, limit):
    document = {
        "mcp": {"jsonrpc": "2.0", "id": 1, "method": "ping"},
        "api/tool": {"name": "who", "arguments": {}},
        "hooks/claude": {"session_id": "large", "hook_event_name": "PostToolUse", "tool_response": "x" * 31 * MIB},
    }[route]
    body, url = json.dumps(document).encode(), f"{capped.url}/{route}"
    assert http.post(url, content=body.ljust(limit), headers=capped.headers).status_code == 200
    refused = http.post(url, content=body.ljust(limit + MIB), headers=capped.headers)
    assert (refused.status_code, f"over {limit // MIB} MiB" in refused.text) == (413, True)


@pytest.mark.parametrize(("route", "chunked", "status"), [("/mcp", False, 401), ("/mcp", True, 401), ("/", False, 403)])
def test_a_flood_with_no_token_is_refused_without_being_kept(capped, route, chunked, status):
    block = bytes(MIB)
    framing = {"transfer-encoding": "chunked"} if chunked else {"content-length": FLOOD}
    with socket.create_connection(("127.0.0.1", capped.port), timeout=60) as connection:
        connection.sendall(request_head(capped, route, framing))
        for _ in range(FLOOD // MIB):
            connection.sendall(b"%x\r\n%s\r\n" % (MIB, block) if chunked else block)
        connection.sendall(b"0\r\n\r\n" if chunked else b"")
        with HTTPResponse(connection) as response:
            response.begin()
            assert response.status == status
    assert capped.agent("lead", "limits").send("still here").startswith("Sent")
