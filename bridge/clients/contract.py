"""What a client must do to talk and to be guarded, and the terms in which the server hears of it.

Nothing here imports Django, and neither does a client's subclass: the shim and other machines' hooks load them.
What a client may do beyond this is in `capabilities.py`.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from bridge.clients.shell import Shell
from rooms.home import limits
from rooms.home.trouble import Trouble, Usage

Json = Mapping[str, Any]


class Kind(Enum):
    CHAT_STARTED = auto()  # Or resumed.
    COMPACTED = auto()  # Its model has only a summary of what went before.
    PROMPT = auto()
    BEFORE_TOOL = auto()
    AFTER_TOOL = auto()
    TOOL_FAILED = auto()
    DIALOG = auto()  # The client puts a question of its own to the person.
    APPROVAL_ASKED = auto()  # A prompt about `tool` is on the screen. We never answer one.
    APPROVAL_ANSWERED = auto()  # For a client that says so. Otherwise the hooks that follow do.
    STOP = auto()  # The turn is about to end.
    TURN_FAILED = auto()  # It has ended, and no STOP follows. `trouble` says why.
    INTERRUPTED = auto()
    SETTINGS_CHANGED = auto()
    CHAT_ENDED = auto()
    OTHER = auto()  # Only a sign of life.


AFTER_A_TOOL = (Kind.AFTER_TOOL, Kind.TOOL_FAILED)


@dataclass
class ToolUse:
    # As the client has them.
    name: str = ""
    id: str = ""
    arguments: Json = field(default_factory=dict)
    # If it is one of Meat Proxy's: our name for it, such as "wait", and afterwards the text that it returned.
    ours: str = ""
    result: str = ""
    # Afterwards: the client has stopped waiting for it, and the call runs on.
    left_running: bool = False
    # What the guard judges: the files that it writes, or a shell command. Both start from `folder`, if it names one.
    edited: list[str] = field(default_factory=list)
    command: str = ""
    folder: str = ""
    # It may change files without saying which, as another MCP server's tool may.
    is_opaque: bool = False
    # If a relative path in `edited` does not exist, it edits a file further down whose path ends that way.
    searches: bool = False


@dataclass
class Event:
    """One firing of a hook, the same for every client."""

    kind: Kind
    # The client's own word for it.
    name: str
    session_id: str
    # Where this call runs, and where the chat works if that is somewhere else.
    cwd: str = ""
    workspace: str = ""
    # Empty for the usual hook. A client may install others for the same event, each with a name.
    handler: str = ""
    is_subagent: bool = False
    subagent_id: str = ""
    permission_mode: str = ""
    prompt: str = ""
    tool: ToolUse = field(default_factory=ToolUse)
    # The chat started or ended because the person cleared the conversation.
    by_clearing: bool = False
    # The chat started with a copy of another's conversation. The `lineage` capability may know whose.
    is_copy: bool = False
    # At its end: the client says the same of a chat that it loads again at once, or that goes on as a copy.
    may_go_on: bool = False
    # With a prompt that brings the result of a call that was `left_running`: that result.
    late_result: str = ""
    # At a Stop: a command or a subagent goes on in the background.
    leaves_work_running: bool = False
    # A limit or an error. With a kind other than TURN_FAILED the turn goes on, as when the client shows a menu.
    trouble: Trouble | None = None
    usage: Usage | None = None
    # The file in which the client records the chat.
    transcript_path: str = ""
    # False if the client drops context at this hook. It is then kept for the next one.
    takes_context: bool = True
    # For a `handler` that outlives its chat: it speaks for whichever chat its process has open now.
    follows_process: bool = False


@dataclass
class Verdict:
    """What the server has decided about an event."""

    # Refuses the tool call, or the change of settings.
    denial: str = ""
    # Shown to the model. At a Stop, that makes the chat keep going.
    context: list[str] = field(default_factory=list)
    # From one of the client's own steps, and printed as it is.
    output: str = ""
    # Tells the hook to call again and wait: a ticket that starts with a parker's name, and for how many seconds.
    park: tuple[str, float] | None = None


class McpCall(NamedTuple):
    tool: str
    arguments: Json
    meta: Json
    # The `mcp-session-id`.
    connection: str


class Origin(NamedTuple):
    """What an MCP call shows of its chat. Any of the first three is enough."""

    session_id: str = ""
    # The `ToolUse.id` that a hook has just reported.
    tool_use_id: str = ""
    # For a client whose calls have no id: how such a `ToolUse.id` starts. See `shared/likeness.py`.
    likeness: str = ""
    # Only if it serves one chat at a time. It then stands in for a hook that was missed.
    connection: str = ""
    subagent: bool = False


class Source(NamedTuple):
    """The chat whose conversation a new one began with."""

    session_id: str
    # That one is no longer open, so this is the same chat under a new id.
    has_moved: bool = False


class Snippet(NamedTuple):
    """For `meat-proxy config`: how an MCP server is entered in a client's settings."""

    file: str
    table: str = "mcpServers"
    # The keys that it wants for both transports, and for one of them.
    both: Json = {}
    stdio: Json = {}
    http: Json = {}
    url_key: str = "url"
    # For a client that can run a command to get the token. Any other has it in its settings.
    headers_command_key: str = ""
    shim_flags: tuple[str, ...] = ()
    env_key: str = "env"
    # Its `command` is a list that holds the arguments too.
    joins_command: bool = False

    def spelled(self, entry: Json) -> Json:
        """An entry of `command`, `args` and perhaps `env`, in this client's words."""
        words = {self.env_key if key == "env" else key: value for key, value in entry.items()}
        if self.joins_command:
            words["command"] = [words["command"], *words.pop("args")]
        return words


class HookShell(NamedTuple):
    """What runs the command of a client's hook."""

    # On Linux and macOS. Empty for the person's own shell.
    posix: str = "sh"
    # On Windows it is PowerShell, which gets the line under this key of a handler.
    windows_key: str = "command"
    # There it falls back on cmd, with the same line.
    may_be_cmd: bool = False
    # It starts a handler that has `args` without any shell. On Windows that is the quickest way by far.
    can_do_without: bool = False


class Client(ABC):
    # As in `hook.py NAME` and `--runtime NAME`, and as people write it.
    name: str
    title: str
    # The one that tests/support/clients/package.json pins.
    tested_version: str = ""
    # What a person types before a chat's id to open it again, and whether a prompt can be given along with that.
    resume_command: tuple[str, ...] = ()
    resumes_with_a_prompt: bool = True
    # The events that its usual hook is installed for, by its own words for them.
    events: Mapping[str, Kind]
    # Its payloads do not say which event they are for, so each hook's command does.
    needs_event_named = False
    # The top-level keys that name the chat, the event and the tool. They are picked out of a payload that is too large.
    essential_keys: tuple[str, ...]
    # It cuts a longer tool result before its model sees it.
    result_bytes: int = limits.RESULT_BYTES
    # What its Stop hook prints may be lost, or pass for the person's words. So it is told of mail, and then reads it.
    is_held_with_a_notice: bool = False
    # Its tools that run bash on every system. One of the same name in another client may run PowerShell.
    bash_tools: tuple[str, ...] = ()
    snippet: Snippet = Snippet("your client's MCP settings")
    hook_shell: HookShell = HookShell()

    # The `SHELL` in its folder's `__init__.py`.
    shell: Shell = Shell()
    # The process that its `pid_variable` names may have other chats open at the same time.
    shares_its_process: bool = False
    # Those that its hook reports, and of these, the ones that mean something only on the chat's own machine.
    hook_variables: tuple[str, ...] = ()
    local_variables: tuple[str, ...] = ()
    # False if its hooks run in a shared process, which may have been started in any terminal.
    hooks_know_the_screen: bool = True
    # All that it sets for a chat. A server or client that inherited them would pass for part of that chat.
    chat_variables: tuple[str, ...] = ()
    # For `meat-proxy review`: a test, in sh, that passes only in its shell.
    in_its_shell: str = ""
    # Where its program is installed, if that may not be on the PATH.
    program_folders: tuple[str, ...] = ()

    @abstractmethod
    def parse(self, payload: Json, argument: str) -> Event:
        """Never raises: any field may be missing or of another type. `argument` follows NAME in the hook's command."""

    @abstractmethod
    def render(self, event: Event, verdict: Verdict) -> str:
        """What the hook prints for a denial, or else for the context. It is not called when there is neither."""

    @abstractmethod
    def origin_of(self, call: McpCall) -> Origin | None:
        """None unless the call bears this client's marks."""

    def clean(self, arguments: Json) -> Json:
        """The arguments of a call of ours, without any that the client has added."""
        return arguments

    def handed_back(self, arguments: Json) -> str:
        """If a hook made this call only to show the model an earlier result: that result, which is then the answer."""
        return ""

    def runs_in(self, pid: int) -> bool:
        """Whether the process that `pid_variable` names is this client's. A chat ends when that process does."""
        return True


def text_in(table: Json, key: str) -> str:
    """Empty unless it is text that can be stored."""
    value = table.get(key)
    return limits.storable(value) if isinstance(value, str) and "\0" not in value else ""


def table_in(table: Json, key: str) -> Json:
    value = table.get(key)
    return value if isinstance(value, dict) else {}
