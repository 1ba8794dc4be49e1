"""Every tool that runs a command or writes a file meets the guard."""

import pytest

from bridge.clients.claude import installing as claude_hooks
from bridge.clients.codex import installing as codex_hooks

HARMFUL = [
    ("Monitor", {"command": "sed -i s/a/b/ src/a.py", "description": "Watch"}),
    ("NextYearsShell", {"command": "rm a.py", "workdir": "src"}),
    ("shell", {"command": ["bash", "-lc", "echo > src/a.py"]}),
    ("PowerShell", {"command": r"Set-Content -Path src\a.py -Value 'x'"}),
    ("PowerShell", {"command": r"Get-Date | Out-File -Encoding utf8 .\src\a.py"}),
    ("PowerShell", {"command": r"Copy-Item README.md -Destination src\a.py; Write-Host done"}),
    ("PowerShell", {"command": r"if (Test-Path src) { Remove-Item -Recurse -Force src }"}),
    ("PowerShell", {"command": r"echo x > src\a.py"}),
    ("mcp__desktop__start_process", {"command": "(gi src/a.py).Delete()", "shell": "pwsh.exe"}),
    ("NotebookEdit", {"notebook_path": "src/a.py"}),
    ("mcp__filesystem__write_file", {"path": "src/a.py", "content": ""}),
    ("mcp__filesystem__move_file", {"source": "src/a.py", "destination": "src/c.py"}),
    ("mcp__desktop__start_process", {"command": "git rm src/a.py"}),
]
HARMLESS = [
    ("Monitor", {"command": "tail -f src/a.py"}),
    ("Monitor", {"ws": {"url": "ws://localhost"}}),
    ("SlashCommand", {"command": "/explain rm src/a.py"}),
    ("PowerShell", {"command": r"Get-Content src\a.py | Set-Content copy.py"}),
    ("PowerShell", {"command": r"Remove-Item src\a.py -WhatIf"}),
    ("Read", {"file_path": "src/a.py"}),
    ("mcp__filesystem__read_file", {"path": "src/a.py"}),
    ("mcp__github__create_or_update_file", {"owner": "sam", "repo": "ember", "path": "src/a.py"}),
    ("mcp__ssh__run_command", {"command": "rm src/a.py"}),
]


def test_a_tool_is_judged_by_what_it_does(claude, codex):
    codex.claim("src/a.py")
    refused = [
        use for use in HARMFUL + HARMLESS if claude.hook("PreToolUse", tool_name=use[0], tool_input=use[1]).refused
    ]
    assert refused == HARMFUL


def test_codex_calls_its_tool_bash_even_where_the_shell_is_powershell(claude, codex):
    claude.claim("src/a.py")
    for command in (r"Set-Content src\a.py x", r"rm src\a.py", r"echo x > src\a.py", "del src/a.py"):
        assert "src/a.py is claimed by claude" in codex.try_command(command)
    assert codex.try_command(r"Get-Content src\a.py | Out-File copy.py") == ""


def test_claudes_bash_is_bash_on_every_system(claude, codex):
    codex.claim("src/a.py")
    assert claude.try_command(r"rm src\a.py") == ""


@pytest.mark.parametrize("hooks", [claude_hooks, codex_hooks], ids=["claude", "codex"])
def test_the_installed_hook_fires_before_every_tool(hooks):
    assert [group.get("matcher") for group in hooks.handlers()["PreToolUse"]] == [None]
