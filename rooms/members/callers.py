"""Which chat a tool call comes from, going only by what its client says."""

from dataclasses import dataclass, field

from rooms.core.database import sole
from rooms.members import chats
from rooms.models import Agent, Chat, HookedCall
from rooms.repositories.locators import OWN, Locator

# For a client that marks the calls of its subagents, and does not tell them apart.
UNNAMED_SUBAGENT = "subagent"


@dataclass(frozen=True)
class Evidence:
    """What came with a request. A plain MCP client brings none of it."""

    client: str = ""
    session_id: str = ""
    tool_use_id: str = ""
    likeness: str = ""
    connection: str = ""
    cwd: str = ""
    pid: int | None = None
    subagent: bool = False
    through_shim: bool = False
    # Its machine is the one whose token came with the request.
    locator: Locator = OWN


@dataclass
class Visit:
    """What the rules have done for a caller in the course of one call, for the door to add to its answer."""

    agents: list[Agent] = field(default_factory=list)
    told: list[str] = field(default_factory=list)

    def spoke_as(self, agent: Agent, told: list[str]) -> None:
        self.agents.append(agent)
        self.told += map(str.strip, told)


@dataclass(frozen=True)
class Caller:
    chat: Chat | None = None
    cwd: str = ""
    # Empty for the chat itself.
    subagent_id: str = ""
    sends_receipts: bool = False
    locator: Locator = OWN
    through_shim: bool = False
    # The server itself enters a chat that it has started. A pause must stop that one, and so cannot keep it out.
    is_launched: bool = False
    visit: Visit = field(default_factory=Visit)

    @property
    def subagent(self) -> bool:
        return bool(self.subagent_id)

    @property
    def is_a_bare_shim(self) -> bool:
        """With no hooks to tell its client's conversations apart, of which it may serve many."""
        return self.through_shim and not (self.chat and self.chat.hooked_at)


def identify(evidence: Evidence) -> Caller:
    hooked = _announced(evidence)
    chat = hooked.chat if hooked else _chat_last_hooked_on(evidence) or _named_chat(evidence)
    if hooked and evidence.connection and hooked.chat.connection != evidence.connection:
        chats.called_on(hooked.chat, evidence.connection)
    call = hooked or _shell_command(evidence, chat)
    is_subagent = call.subagent if call else evidence.subagent
    return Caller(
        chat=chat,
        cwd=(hooked.cwd if hooked else "") or evidence.cwd or (chat.cwd if chat else ""),
        subagent_id=((call.subagent_id if call else "") or UNNAMED_SUBAGENT) if is_subagent else "",
        through_shim=evidence.through_shim,
        sends_receipts=hooked is not None,
        locator=evidence.locator,
    )


def chat_in_process(client: str, pid: int | None) -> Chat | None:
    """The one whose hooks last fired there."""
    if not pid:
        return None
    hooked = Chat.objects.filter(client=client, pid=pid, ended_at=None).exclude(hooked_at=None)
    return hooked.order_by("-hooked_at").first()


def _announced(evidence: Evidence) -> HookedCall | None:
    announced = HookedCall.objects.select_related("chat").filter(chat__machine=evidence.locator.machine)
    if evidence.tool_use_id or not evidence.likeness:
        return sole(announced.filter(pk=evidence.tool_use_id)) if evidence.tool_use_id else None

    def fit(call: HookedCall) -> tuple[object, ...]:
        """Two chats can make the same call at once."""
        is_its_process = bool(evidence.pid) and call.chat.pid == evidence.pid
        return is_its_process, call.chat.connection == evidence.connection, not call.chat.connection, call.at

    return max(announced.filter(pk__startswith=evidence.likeness, chat__ended_at=None), key=fit, default=None)


def _shell_command(evidence: Evidence, chat: Chat | None) -> HookedCall | None:
    """The one that runs this verb. A subagent's shell has its parent's id, so only the command's hook tells."""
    if evidence.tool_use_id or evidence.through_shim or not (evidence.session_id and chat and chat.running_calls):
        return None
    return chat.hooked_calls.filter(pk__in=chat.running_calls).order_by("at").last()


def _named_chat(evidence: Evidence) -> Chat | None:
    if not evidence.session_id:
        return None
    identity = evidence.client, evidence.session_id, evidence.locator.machine
    chat = chats.find(*identity)
    if chat and not chat.ended_at:
        return chat
    if not chat and (parent := _chat_with_a_subagent_at_work(evidence)):
        return parent
    with chats.hearing_from(*identity, cwd=evidence.cwd, pid=evidence.pid) as chat:
        return chat


def _chat_with_a_subagent_at_work(evidence: Evidence) -> Chat | None:
    """Some clients give a subagent's shell an id of its own, which no hook reports."""
    if evidence.through_shim or evidence.locator.machine:
        return None
    chat = chat_in_process(evidence.client, evidence.pid)
    command = _shell_command(evidence, chat)
    return chat if command and command.subagent else None


def _chat_last_hooked_on(evidence: Evidence) -> Chat | None:
    """A missed hook must not lock a chat out of its own name."""
    machine = evidence.locator.machine
    goes_by_its_process = (evidence.likeness or not evidence.session_id) and not machine
    if goes_by_its_process and (chat := chat_in_process(evidence.client, evidence.pid)):
        return chat
    if not (evidence.connection and (evidence.tool_use_id or evidence.likeness)):
        return None
    return Chat.objects.filter(connection=evidence.connection, machine=machine, ended_at=None).first()
