"""send and wait."""

from typing import Annotated

from pydantic import Field

from meatproxy_site.mcp.tools import Answer, as_caller
from rooms.core.tools import WRITES, tool
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.mail import lines, troubles, turns
from rooms.mail.drafts import Draft
from rooms.mail.inboxes import Mail, Wanted
from rooms.mail.messages import Posted
from rooms.mail.waiting import Wait
from rooms.members import pauses, presence
from rooms.members.callers import Caller
from rooms.models import Agent
from rooms.work import joining, sending

TaskId = int | str


@tool("talk", WRITES, is_repeatable=True)  # The shim gives it a key.
async def send(
    text: str,
    me: str = "",
    room: str = "",
    to: Annotated[str, Field(description="A name, name@room or #room. Default: everyone")] = "",
    wait: bool = True,
    timeout: float = limits.DEFAULT_WAIT_S,
    kind: Annotated[str, Field(description="msg, question, handoff or ack")] = "msg",
    reply_to: int | None = None,
    key: Annotated[str, Field(description="Reuse it when retrying")] = "",
    expires_s: float | None = None,
    task: TaskId | None = None,
) -> Answer:
    """Post a message, then block up to timeout seconds for mail. Start text with DONE to end your work and free
    your claims."""
    draft = Draft(text, to, kind.strip().lower() or "msg", reply_to, key, expires_s)
    limits.checked_timeout(timeout)

    def post(caller: Caller) -> tuple[Wait, Posted, str, bool]:
        agent, posted = sending.send(caller, me, room, draft, task)
        stopped = troubles.for_sender(agent, _asked(posted))
        has_news = any(stopped.values())  # It is this call's answer.
        parked = Wait(agent, 0 if has_news else timeout, await_receipt=caller.sends_receipts, news_only=True)
        return parked, posted, _outcome(posted, stopped), has_news

    parked, posted, outcome, has_news = await as_caller(post)
    sent = {"id": posted.message.pk, "repeated": posted.audience is None}
    if not wait or posted.message.is_done or turns.ends_a_part(posted.message):
        return Answer(outcome, sent | {"messages": []})
    try:
        mail = await parked.run()
        if has_news and not (mail.rows or mail.interrupted or mail.notes):  # "Keep listening" would undo its advice.
            return Answer(outcome, sent | {"messages": [], "more": mail.more})
        reply = _mail(mail, parked.agent)
    except Refused as refusal:  # The message is posted, so this call must not look as if it failed.
        reply = Answer(f"Then the wait ended: {refusal.reason}", {"messages": []})
    return Answer(f"{outcome}\n{reply.text}", sent | (reply.data or {}))


@tool("talk", WRITES, is_repeatable=True)
async def wait(
    me: str = "",
    room: str = "",
    timeout: float = limits.DEFAULT_WAIT_S,
    sender: str = "",
    kind: Annotated[str, Field(description="Only this kind, or claim or release events")] = "",
    after: Annotated[int | None, Field(description="Replay after this id")] = None,
) -> Answer:
    """Return your unread mail, blocking up to timeout seconds (at most 600; 0 only checks)."""
    wanted = Wanted(sender, kind.strip().lower(), after)
    limits.checked_timeout(timeout)
    parked = await as_caller(lambda who: Wait(joining.enter(who, me, room), timeout, wanted, who.sends_receipts))
    return _mail(await parked.run(), parked.agent)


def _mail(mail: Mail, agent: Agent) -> Answer:
    shown = [lines.data(each.message) | {"again": each.state != each.State.QUEUED} for each in mail.deliveries]
    data = {"messages": shown, "more": mail.more}
    if mail.rows or mail.interrupted:
        return Answer(mail.text, data)
    wakeable = agent.chat is not None and agent.chat.wake_route
    advice = "End your turn: you will be woken when one arrives." if wakeable else "Call wait again to keep listening."
    return Answer("\n".join([f"No new messages. {advice}", *mail.notes]), data)


def _asked(posted: Posted) -> list[Agent]:
    """Those from whom the message expects something."""
    message = posted.message
    asks_nothing = message.kind == message.Kind.ACK or turns.says_done(message.text)
    return [] if asks_nothing or not posted.audience else posted.audience.agents


def _outcome(posted: Posted, stopped: dict[Agent, str]) -> str:
    """What the sender should know, on one line."""
    message, audience = posted.message, posted.audience
    if audience is None:
        return f"Already sent as #{message.pk}, {posted.repeats}."
    notes = [f"Sent #{message.pk} to {audience.name or 'everyone'} in {audience.room.label}.", *posted.notes]
    running = [agent for agent in audience.agents if agent not in stopped]
    unheard = [agent.name for agent in running if presence.of(agent) not in presence.REACHABLE]
    if not audience.name and not audience.agents:
        notes.append("Nobody else is here yet; whoever joins will get it.")
    elif audience.name and any(agent.joined_at is None for agent in audience.agents):
        notes.append(f"{audience.name} has not joined yet, so it is queued.")
    elif unheard and message.exchange_id:
        notes.append(f"Queued for {lines.listed(unheard, 3)}: nobody is listening under that name just now.")
    notes += filter(None, stopped.values())
    if known := [agent.name for agent, news in stopped.items() if not news]:
        notes.append(f"Queued for {lines.listed(known, 3)}, still stopped.")
    if paused := [agent.name for agent in pauses.among(audience.agents)]:
        notes.append(f"The human has paused {lines.listed(paused, 3)}.")
    if audience.full:
        notes.append(f"Left out, with a full inbox: {lines.listed((agent.name for agent in audience.full), 3)}.")
    return " ".join(notes)
