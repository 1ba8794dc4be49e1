"""`runbridge`'s part: delivering a message and waiting for its reply, changing a goal, fetching an image."""

from contextlib import AsyncExitStack

from bridge.clients.capabilities import GOALS, IMAGES, STEERING
from bridge.models import Job
from bridge.steering.order import Order
from bridge.steering.runner.follower import Follower
from bridge.transcripts.turns import Turn
from rooms.home.refused import Refused
from rooms.home.runner import Report


async def carry_out(order: Order, report: Report) -> None:
    async with AsyncExitStack() as held:  # What the job keeps open until its reply is in.
        if order.kind in (Job.Kind.PAUSE, Job.Kind.RESUME, Job.Kind.EDIT):
            reply = await GOALS.require(order.client).change(order)
        else:
            chat_id, turn = await _converse(order, report, held)
            reply = _answer_of(turn)
            if order.kind == Job.Kind.IMAGE:
                reply = await IMAGES.require(order.client).collect(order, chat_id, reply)
        await report("finish", reply=reply)


async def _converse(order: Order, report: Report, held: AsyncExitStack) -> tuple[str, Turn]:
    if order.only_follow:
        return order.chat_id, await Follower(order).reply(order.delivery, report)
    sent = await STEERING.require(order.client).deliver(order, held)
    await report("sent", chat_id=sent.chat_id, how=sent.how, note=sent.note, into=sent.into)
    return sent.chat_id, await (sent.result or Follower(order, sent.chat_id).reply(sent.how, report))


def _answer_of(turn: Turn) -> str:
    if turn.outcome == "interrupted":
        raise Refused("the turn was interrupted before it answered. `read_chat` shows how far it got.")
    if turn.outcome == "failed":
        raise Refused(f"the turn failed: {turn.error}")
    return turn.answer or "(The turn ended without a word.)"
