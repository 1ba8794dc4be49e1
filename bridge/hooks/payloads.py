"""A hook as it arrives. Nothing here imports Django: on another machine, the hook reads its own payload."""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bridge.clients import registry
from bridge.clients.contract import Client, Event, Verdict, text_in
from bridge.hook import CUT, MAX_PAYLOAD, PARENT_PID, SCREEN, SHELL_PID
from claims.guard.calls import ToolCall
from claims.shell.languages import Language
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.repositories.checkouts import MAX_PATH, check_path

if TYPE_CHECKING:
    from claims.guard.decisions import Decision
    from claims.guard.inspection import Findings
    from rooms.models import Chat

ID_LENGTH = 200
# No result of ours is longer.
MAX_RESULT = 2 * limits.RESULT_BYTES
# The hook sends a dozen variables, of which PATH is the longest.
MAX_VARIABLES, VARIABLE_LENGTH = 50, 32 * 1024
# Sent among the variables by another machine's hook, when asked: what its disk says of the call.
FINDINGS = "MEATPROXY_FINDINGS"
_POWERSHELL = re.compile("powershell|pwsh", re.IGNORECASE)
_SHORT_VALUE = re.compile(rb'\s*:\s*("(?:[^"\\]|\\.){0,1000}")')


@dataclass
class Hook:
    """A client's event, with where it came from and what the steps have found out about it."""

    client: Client
    event: Event
    environment: dict[str, str]
    machine: str = ""
    # Which limit it is past, if any. The call that it reports can then not be judged.
    excess: str = ""
    # Filled in before the first step runs.
    chat: "Chat" = None  # type: ignore[assignment]
    decision: "Decision | None" = None
    # Has another machine's hook call again with what the call would do to these paths, which is then `remote_findings`.
    to_inspect: list[str] | None = None
    remote_findings: str = ""

    @property
    def findings(self) -> "Findings | None":
        return self.decision.findings if self.decision else None

    @property
    def pid(self) -> int | None:
        written = self.environment.get(self.client.shell.pid_variable, "")
        pid = int(written) if written.isdecimal() and len(written) < 10 else None
        return pid if pid and not self.machine and self.client.runs_in(pid) else None

    @property
    def tool_call(self) -> ToolCall | None:
        """The call, if it is of a kind that can change a file."""
        tool, cwd = self.event.tool, self.event.cwd
        if not (tool.command or tool.edited or tool.is_opaque):
            return None
        cwd = os.path.join(cwd, tool.folder) if tool.folder else cwd  # noqa: PTH118 - It may be another system's.
        return ToolCall(self.chat, tool.id, cwd, tuple(tool.edited), tool.command, tool.searches, self.language)

    @property
    def language(self) -> Language | None:
        """Of the tool's command, if its name or a `shell` argument says."""
        tool = self.event.tool
        if _POWERSHELL.search(f"{tool.name} {text_in(tool.arguments, 'shell')}"):
            return Language.POWERSHELL
        return Language.BASH if tool.name in self.client.bash_tools else None

    def printed(self, verdict: Verdict) -> str:
        return self.client.render(self.event, verdict) if verdict.denial or verdict.context else verdict.output


def parse(client_name: str, argument: str, body: bytes, machine: str = "") -> Hook:
    """The body is as `bridge/hook.py` sends it: variables, each ended by a NUL, then the client's JSON."""
    client = registry.named(client_name)
    variables, _, document = body.rpartition(b"\0")
    pairs = (
        pair.decode(errors="replace").partition("=") for pair in variables.split(b"\0", MAX_VARIABLES)[:MAX_VARIABLES]
    )
    sent = {name[:ID_LENGTH]: value for name, _, value in pairs if name}
    findings, excess = sent.pop(FINDINGS, ""), ""
    if sent.pop(CUT, "") or len(findings) > MAX_PAYLOAD // 8:
        excess = f"the call is over {MAX_PAYLOAD >> 20} MiB"
    elif not limits.structure_fits(document):
        excess = f"the call has over {limits.STRUCTURE_BYTES >> 10} KiB of JSON outside its strings"
    try:
        payload = _essentials(client, document) if excess else json.loads(document)
    except (ValueError, RecursionError) as error:
        if not (payload := _essentials(client, document)):
            raise Refused(f"the hook's payload is not JSON ({error}). Pass on the client's stdin unchanged.") from None
        excess = "the call's JSON is broken or nested too deep"
    event = client.parse(payload if isinstance(payload, dict) else {}, argument)
    if not (event.name and 0 < len(event.session_id) <= ID_LENGTH):
        raise Refused("the hook's payload does not name its chat and its event. Pass on the client's stdin unchanged.")
    _trim(event)
    hook = Hook(client, event, _environment(client, sent, machine), machine, remote_findings=findings)
    hook.excess = _drop_excess(event, changes_files=hook.tool_call is not None) or excess
    event.workspace = event.workspace or event.cwd
    return hook


def _essentials(client: Client, document: bytes) -> dict[str, str]:
    found = {}
    for name in client.essential_keys:
        start = document.find(key := f'"{name}"'.encode())
        if start >= 0 and (value := _SHORT_VALUE.match(document, start + len(key))):
            with suppress(ValueError):
                found[name] = json.loads(value[1])
    return found


def _environment(client: Client, sent: dict[str, str], machine: str) -> dict[str, str]:
    if (shell := sent.pop(SHELL_PID, "")) and not machine:
        sent[PARENT_PID] = _parent_of(shell)
    kept = set(sent) if client.hooks_know_the_screen else set(sent) - set(SCREEN.split())
    if machine:  # The server must not take another machine's sockets, screens and programs for its own.
        kept &= set(client.hook_variables) - set(client.local_variables)
    return {name: value[:VARIABLE_LENGTH] for name, value in sent.items() if name in kept}


def _parent_of(pid: str) -> str:
    import psutil  # Another machine's hook loads this module, and never needs it.

    with suppress(psutil.Error, ValueError, OverflowError):
        return str(psutil.Process(int(pid)).ppid())
    return ""


def _trim(event: Event) -> None:
    """To what can be stored, whichever client has parsed it."""
    tool = event.tool
    tool.name, tool.id, tool.result = tool.name[: 5 * ID_LENGTH], tool.id[:ID_LENGTH], tool.result[:MAX_RESULT]
    tool.edited, tool.folder = list(map(limits.storable, tool.edited)), limits.storable(tool.folder[:MAX_PATH])
    event.transcript_path = event.transcript_path[:MAX_PATH]


def _drop_excess(event: Event, *, changes_files: bool) -> str:
    """Take out whatever is too much for the steps to work through. Returns why, if the call could change files."""
    excess, edited = "", event.tool.edited
    for folder in ("cwd", "workspace"):
        try:
            check_path(getattr(event, folder))
        except Refused as refusal:
            excess = f"its working directory is past a limit ({refusal.reason.partition(', and')[0]})"
            setattr(event, folder, "")
    if len(edited) > limits.EDITED_FILES:
        excess = f"it edits {len(edited):,} files, and the limit is {limits.EDITED_FILES:,}"
    elif sum(path.count("/") for path in edited) > limits.EDITED_FOLDERS:
        excess = f"its paths go through over {limits.EDITED_FOLDERS:,} folders in all"
    else:
        return excess if changes_files else ""
    edited.clear()
    return excess
