"""Every word of a tool costs context in each chat."""

import json

import pytest

from rooms.core import tools
from tests.support.cast import http


@pytest.mark.parametrize(
    ("groups", "budget"), [(("talk", "team"), 8_000), (("talk", "team", "human", "chats"), 12_600)]
)
def test_the_list_of_tools_stays_within_its_budget(site, groups, budget):
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    answer = http.post(f"{site.url}/mcp", json=request, headers=site.headers).json()
    listed = answer["result"]["tools"]
    assert {tool["name"] for tool in listed} == set(tools.declared())

    listed[:] = [tool for tool in listed if tools.declared()[tool["name"]].group in groups]

    # As it is sent, which is how the budgets were set.
    assert len(json.dumps(answer, separators=(",", ":"))) < budget
