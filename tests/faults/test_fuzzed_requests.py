"""Whatever arrives at a door, it gets an answer or a refusal, and the server logs no error."""

import json
import logging

import pytest

from tests.support.cast import SAMPLES, http
from tests.support.faults import mutants


@pytest.fixture
def post_all(site, caplog):
    site.configure(max_turns=0, max_per_hour=0, hook_wait=0)

    def post_all(route, bodies):
        """Reports one body for each kind of failure."""
        failures = {}
        for body in bodies:
            content = body if isinstance(body, bytes) else json.dumps(body).encode()
            caplog.clear()
            response = http.post(f"{site.url}/{route}", content=content, headers=site.headers)
            errors = [record for record in caplog.records if record.levelno >= logging.ERROR]
            if errors or response.status_code >= 500 or "cannot be used just now" in response.text:
                cause = repr(errors[0].exc_info[1]) if errors and errors[0].exc_info else response.text
                failures.setdefault(cause[:45], f"{cause[:200]}: {content[:600]}")
        assert not failures, "\n".join(failures.values())

    return post_all


def tool_calls(room):
    """Those that neither open a window nor start a client. A timeout would park, so none is left to chance."""
    me = {"me": "lead", "room": str(room)}
    ask = {"text": "Which?", "to": "sam", "kind": "decide", "options": ["a", "b"]}
    report = {"task": "t", "status": "working", "detail": "d", "branch": "b", "ticket": "ENG-1", "role": "lead"}
    return [
        {"name": name, "arguments": arguments}
        for name, arguments in [
            (
                "send",
                me | {"text": "hi", "to": "worker@ember", "reply_to": 1, "key": "", "expires_s": 9, "kind": "msg"},
            ),
            ("wait", me | {"sender": "worker@ember", "kind": "claim", "after": 0}),
            ("history", me | {"limit": 5, "query": "hi there"}),
            ("claim", me | {"paths": ["src/a.py", "README.md"], "minutes": 1}),
            ("release", me | {"paths": ["src"]}),
            ("who", {"room": str(room), "runtime": "claude", "status": "working", "fresh": True, "after": 1}),
            ("session_update", me | report | {"ask": ask}),
            ("session_ask", me | ask),
            ("task_add", me | {"title": "Fix", "brief": "b", "to": "worker", "paths": ["src/b.py"], "after": []}),
            ("task_update", me | {"task": "T1", "action": "note", "note": "n"}),
            ("task_update", me | {"task": 1, "action": "assign", "to": "worker"}),
            ("tasks", {"room": str(room), "task": 1}),
            ("tasks", {"room": str(room), "all": True, "before": 5}),
            ("message_ack", {"me": "lead", "id": 1}),
            ("message_status", {"me": "lead", "id": 1}),
        ]
    ]


def without_parking(call):
    if isinstance(call, dict) and call.get("name") in ("send", "wait") and isinstance(call.get("arguments"), dict):
        call["arguments"]["timeout"] = 0
    return call


@pytest.fixture
def calls(site, ember):
    first = site.agent("worker", ember).send("first", to="lead").id
    return json.loads(
        json.dumps(tool_calls(ember)).replace('id": 1', f'id": {first}').replace('to": 1', f'to": {first}')
    )


def test_tool_calls_over_mcp(post_all, calls):
    meta = {"sessionId": "s", "threadId": "s", "callId": "c", "progressToken": 1, "claudecode/toolUseId": "t"}
    damaged = mutants.of_documents([*calls, {"name": "who", "_meta": meta}], 300)
    envelope = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    post_all("mcp", (envelope | {"params": without_parking(call)} for call in damaged))


def test_other_mcp_messages(post_all):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "n", "version": "1"}}
    methods = {"initialize": hello, "tools/list": {"cursor": "c"}, "notifications/cancelled": {"requestId": 1}}
    good = [{"jsonrpc": "2.0", "id": 1, "method": method, "params": params} for method, params in methods.items()]
    post_all("mcp", [json.dumps(good[0]).encode("utf-16"), b"\xef\xbb\xbf" + json.dumps(good[0]).encode()])
    post_all("mcp", [good[1] | {"id": "\ud800"}])
    post_all("mcp", [*mutants.of_documents(good, 60), *mutants.of_files(list(map(json.dumps, good)), 40)])


def test_a_shell_verbs_calls(post_all, calls, ember):
    caller = {"runtime": "codex", "session_id": "s", "cwd": str(ember), "pid": 1}
    post_all("api/tool", map(without_parking, mutants.of_documents([call | {"caller": caller} for call in calls], 100)))


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_hook_payloads_and_patches(site, post_all, ember, client):
    site.agent("holder", ember).claim("src")
    chat = site.chat(client, ember).join()
    own = {"session_id": chat.session_id, "cwd": str(ember)}
    samples = [json.loads(file.read_text()) | own for file in sorted((SAMPLES / client / "hooks").glob("*.json"))]
    samples = [sample for sample in samples if sample["hook_event_name"] != "SessionEnd"]
    edit = chat.payload("PreToolUse", **chat.editing("src/a.py"), tool_use_id="t")
    broken = {"session_id": "\ud800", "cwd": "/\ud800", "permission_mode": "\ud800", "tool_use_id": "\ud800"}
    post_all(f"hooks/{client}", [edit | {field: value} for field, value in broken.items()])
    post_all(f"hooks/{client}", [edit | chat.editing("\ud800")])
    post_all(f"hooks/{client}", [*mutants.of_documents(samples, 150), *mutants.of_documents([edit], 50)])
