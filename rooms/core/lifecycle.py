"""Moments at which the apps above `rooms` have work to do. Receivers run inside the writing transaction."""

from django.dispatch import Signal

# The agent sent a DONE, read the one that closed its exchange, or left.
# Argument: agent. A receiver may return a line to tell it.
work_ended = Signal()
# A member has left, for whatever reason. Argument: agent.
left = Signal()
# A task has ended, or is no longer this agent's. Arguments: agent, and paths, which it had claimed for the task.
task_let_go = Signal()
# A pause was lifted, and no other stops the agent. Argument: agent.
resumed = Signal()
# A chat stopped at a prompt, at a limit, on an error or by dying: `chat.trouble` says which. Argument: chat.
trouble_began = Signal()
# The cause has gone, or another trouble is about to take its place. Arguments: chat, and kind, which it was.
trouble_ended = Signal()
# Its agents are still members, and leave next. `chat.ending` says why. Argument: chat.
chat_ended = Signal()
# It has been resumed or compacted. If it had ended, it is again each agent whose name nobody took. Argument: chat.
chat_came_back = Signal()
# The same chat, with all that it had, goes on under the id that `chat.session_id` now holds. Argument: chat.
chat_moved = Signal()
# Arguments: room, machine, and moved, which gives the new place of any path.
repository_moved = Signal()


def end_work(agent: object) -> list[str]:
    """Free what this one agent holds, and return what to tell it. Its room's exchange is left as it is."""
    return [line for _, line in work_ended.send(sender=None, agent=agent) if line]
