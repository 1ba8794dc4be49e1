"""What is derived from a tool's declaration. A change here changes what runs unasked, or runs twice."""

import subprocess
import sys

from rooms.core import tools

TALK = {"send", "wait", "history", "claim", "release"}


def test_which_tools_run_unasked_are_repeated_and_count_as_work():
    team = {"who", "rename", "session_update", "session_ask", "message_ack", "message_status"}
    team |= {"task_add", "task_update", "tasks", "changes", "launch"}
    assert set(tools.pre_approved()) == TALK | team
    assert {name for name, tool in tools.declared().items() if tool.is_repeatable} == TALK | {"who", "tasks", "changes"}
    assert set(filter(tools.is_work, [*tools.declared(), "unknown"])) == {"run_with_secret", "run_with_sudo"}


def test_a_tool_that_acts_is_never_pre_approved():
    assert not tools.declared()["who"]._replace(effect=tools.ACTS).is_pre_approved


def test_install_learns_the_tools_without_loading_the_mcp_sdk(site):
    program = "import django, sys; django.setup(); from rooms.core import tools; assert tools.pre_approved()"
    environment = site.env | {"DJANGO_SETTINGS_MODULE": "meatproxy_site.settings"}
    subprocess.run([sys.executable, "-Ic", f"{program}; assert 'mcp' not in sys.modules"], env=environment, check=True)
