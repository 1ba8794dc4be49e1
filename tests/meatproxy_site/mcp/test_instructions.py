"""What the docs, the skill and `meat-proxy config` tell people and agents to run, run as written."""

import asyncio
import json
import os
import re
import subprocess
import tomllib
from pathlib import Path

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from bridge.installing.entries import skill
from meatproxy_site.mcp.shim.snippets import CLIENTS
from tests.support.cast import http, in_background
from tests.support.installing.machine import headers_from
from tests.support.isolation import need
from tests.support.servers import Doors
from tests.support.waiting import PATIENCE, wait_until

DOCS = Path(__file__).parents[3] / "docs" / "reference"


def blocks(page, language):
    return re.findall(f"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


def run(script, site, cwd):
    return subprocess.check_output(["sh", "-ec", script], env=site.env, cwd=cwd, text=True, timeout=PATIENCE)


def entry_for(doors, client, *flags):
    printed = doors.cli("config", client, *flags).stdout
    [servers] = (tomllib.loads if client == "codex" else json.loads)(printed).values()
    return servers["meat-proxy"]


def test_the_exchange_in_curl_prints_what_the_page_shows(site, home):
    need("curl")
    page = (DOCS / "scripting.md").read_text()
    printed = run(blocks(page, "sh")[-1], site, home).splitlines()
    results = [json.loads(line)["result"] for line in printed]
    assert [result["isError"] for result in results] == [False] * 4
    assert results[1]["content"][0]["text"].endswith("lead -> worker: Is the build green?")
    assert json.loads(re.sub(r"#\d+", "#2", printed[-1])) == json.loads(blocks(page, "json")[0])


def test_the_shell_pages_example_claims_asks_and_releases(site, ember, claude):
    listening = claude.park()
    script = in_background(run, blocks((DOCS / "scripting.md").read_text(), "sh")[0], site, ember)
    assert listening.result().texts == ["The limiter is in `src/api/limits.py`. Please review it."]
    assert claude.try_edit("src/api/limits.py").refused
    claude.send("It is right.")
    assert script.result().endswith("claude: It is right.\nReleased: src/api.\n")


def test_the_skills_fallback_runs_also_without_the_program_on_the_path(site, ember):
    text = skill.text()
    [commands], [program] = blocks(text, "sh"), re.findall("write `(.*)` in its place", text)
    other = site.agent("OTHER", ember)
    listening = other.park()
    script = in_background(run, re.sub("(?m)^meat-proxy", program, commands), site, ember)
    assert "`pytest` passes." in listening.result()
    first = other.send("for send").id
    wait_until(lambda: "submitted" in other.call("message_status", id=first, room=None), "send to return")
    other.send("for wait")
    printed = script.result()
    for said in ("for send", "for wait", "Turns: 3/", "Claimed", "Released", "OTHER@ember", "Reported", "Your ask is"):
        assert said in printed


def test_the_printed_command_works_from_any_folder_with_none_of_the_shells_variables(site, ember):
    entry = entry_for(site, "Cursor")
    arguments = [argument.replace("${workspaceFolder}", str(ember)) for argument in entry["args"]]
    variables = entry["env"] | {"HOME": os.environ["HOME"], "PATH": "/nowhere"}
    shim = StdioServerParameters(command=entry["command"], args=arguments, env=variables, cwd="/")

    async def first_call():
        async with stdio_client(shim) as streams, ClientSession(*streams) as session:
            await session.initialize()
            return (await session.call_tool("history", {})).content[0].text

    assert asyncio.run(first_call()).endswith("You go by cursor:main@ember.")


@pytest.mark.parametrize("client", CLIENTS)
def test_only_the_http_settings_hold_the_token_and_it_opens_the_door(site, client):
    assert site.key() not in str(entry_for(site, client))
    entry, keys = entry_for(site, client, "--http"), CLIENTS[client]
    call = site.agent("").request("who", {})
    headers = headers_from(entry[keys.headers_command_key]) if keys.headers_command_key else entry["headers"]
    assert (site.key() in str(entry)) == (client not in ("claude", "codex"))
    assert not http.post(entry[keys.url_key], headers=headers, json=call).json()["result"]["isError"]


def test_settings_printed_before_the_first_start_hold_the_token_that_the_server_will_have(home):
    doors = Doors(home / "proxy", 1)
    assert entry_for(doors, "generic", "--http")["headers"] == {"Authorization": f"Bearer {doors.key()}"}
