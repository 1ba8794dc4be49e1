"""What a tool does, told by the shape of its input, so that a client's next tool is guarded from its first day."""

import re
import shlex
from collections.abc import Mapping
from typing import Any

COMMAND_FIELDS = ("command", "cmd")
FOLDER_FIELDS = ("workdir", "cwd", "working_directory")
# An MCP server's tool is known by a verb in its name, such as `write_file` or `run_command`.
RUNS = frozenset({"run", "exec", "execute", "shell", "bash", "terminal", "process", "command"})
WRITES = frozenset({"write", "edit", "create", "replace", "insert", "append", "patch", "delete", "remove", "move"})
PATH_FIELDS = ("path", "file_path", "filePath", "relative_path", "source", "destination")
# A tool that takes one of these, or is named for one, works on files that are not this machine's.
ELSEWHERE = frozenset({"host", "owner", "repo", "container", "bucket", "pod", "url", "ssh", "docker", "sandbox"})


def command(tool: str, given: Mapping[str, Any]) -> str:
    """The shell command that it runs, if any."""
    if tool.startswith("mcp__") and not _does(tool, given, RUNS):
        return ""
    match next((given[name] for name in COMMAND_FIELDS if name in given), None):
        case str(text):
            return text
        case list(words) if all(isinstance(word, str) for word in words):
            return shlex.join(words)
    return ""


def folder(given: Mapping[str, Any]) -> str:
    return next((value for name in FOLDER_FIELDS if isinstance(value := given.get(name), str)), "")


def written_by_server(tool: str, given: Mapping[str, Any]) -> list[str]:
    """The files that a tool of an MCP server changes."""
    if not (tool.startswith("mcp__") and _does(tool, given, WRITES)) or given.get("dryRun") or "directory" in tool:
        return []
    return [value for name in PATH_FIELDS if isinstance(value := given.get(name), str)]


def _does(tool: str, given: Mapping[str, Any], verbs: frozenset[str]) -> bool:
    def words(name: str) -> set[str]:
        return {word.lower() for word in re.findall("[A-Z]?[a-z]+", name)}

    return bool(words(tool.rpartition("__")[2]) & verbs) and ELSEWHERE.isdisjoint({*given, *words(tool)})
