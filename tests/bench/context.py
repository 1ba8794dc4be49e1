"""What Meat Proxy adds to a real client's model requests, for `tests.bench.wake`.

A size is that of the request's compact JSON. The models are scripted, so tokens are not counted.
"""

import json
import time

from tests.bench.table import Row
from tests.support.clients.product import SERVER

MESSAGE = "Run the tests, please."
SKILL = {"claude": "/meat-proxy listen", "codex": "$meat-proxy listen"}
WORKERS_TOOLS = ("history", "wait", "send", "claim", "release", "task_update", "session_update")
# For a request that follows the end of a turn, such as one for a title or a suggestion.
AFTERMATH_S = 3


def size(value):
    return len(json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode())


def conversation(body):
    return body.get("messages") or body["input"]


def plain(name, figure):
    return Row(name, figure, "none", True)


def count_requests(client):
    """Returns a list that grows by the body of each call to its model's API, whether or not for a turn."""
    bodies, respond = [], client.respond

    def counted(path, body):
        bodies.append(body)
        return respond(path, body)

    client.respond = counted
    return bodies


def new_chat(client, prompt="go on", load=()):
    """The last request of a new chat's second turn. Claude's first does not wait for its MCP servers."""
    terminal = client.tui("start", *["--no-daemon"] * (client.name == "codex"))
    client.shown()
    client.say("Ready.")
    time.sleep(AFTERMATH_S)
    terminal.type(prompt)
    body = client.shown().body
    if load:
        client.call("ToolSearch", query="select:" + ",".join(f"mcp__{SERVER}__{tool}" for tool in load))
        body = client.shown().body
    client.say("That is all.")
    terminal.wait_for("That is all.")
    terminal.type("/exit")
    return body


def installed(client, bare):
    name, wired = client.name, size(new_chat(client))
    yield plain(f"A new {name} chat's request, without Meat Proxy", f"{size(bare):,} bytes")
    yield plain(f"Added to {name}'s by `install`", f"{wired - size(bare):,} bytes")
    yield plain(f"Added to {name}'s by the skill", f"{size(new_chat(client, SKILL[name])) - wired:,} bytes")
    if name == "claude":  # It is told only the tools' names, and loads those that it wants.
        loaded = size(new_chat(client, load=WORKERS_TOOLS)) - wired
        yield plain(f"Added to {name}'s by loading a worker's {len(WORKERS_TOOLS)} tools", f"{loaded:,} bytes")


def cache_on_a_plan(claude):
    claude.subscribe()
    yield plain("The cache that claude asks for, signed in to a plan", ", ".join(set(caching(new_chat(claude)))))


def wake_up(server, player, requests):
    """The least that a wake-up takes: the model reads its mail, and ends its turn."""
    client, peer = player.client, server.agent("peer", player.room)
    time.sleep(AFTERMATH_S)
    before, earlier = client.history[-1].body, len(requests)
    peer.send(MESSAGE, to=player.name)
    woken = client.shown()
    client.mcp(SERVER, "wait", me=player.name, room="project", timeout=0)
    read = client.shown()
    player.rest()
    time.sleep(AFTERMATH_S)
    made = requests[earlier:]
    whole = sum(size(body) > size(before) for body in made)
    call, *result = conversation(read.body)[len(conversation(woken.body)) :]
    # The first of what is new is the model's own last answer.
    _, *notice = conversation(woken.body)[len(conversation(before)) :]
    yield plain(f"Requests for one wake-up of {player.name}", f"{len(made)}, of which {whole} hold the whole chat")
    parts = f"notice {size(notice):,} + call {size(call):,} + result {size(result):,} bytes"
    yield plain(f"Added to {player.name}'s chat by it, with a message of {len(MESSAGE)} bytes", parts)
    yield plain(f"The cache that {player.name} asks for", ", ".join(sorted(set(caching(read.body)))))


def caching(value):
    """Each setting in a request that concerns the prompt cache."""
    if isinstance(value, dict):
        for key, inner in value.items():
            if key == "prompt_cache_key":
                yield key
            elif "cache" in key:
                yield f"{key} {json.dumps(inner)}"
            else:
                yield from caching(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from caching(inner)
