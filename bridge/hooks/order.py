"""Every step of a hook, in the order in which they run."""

from bridge.clients.contract import AFTER_A_TOOL, Kind
from bridge.hooks.steps import Parker, Step, calls, failures, guard, launches, notices, person, stop

TURN_OVER = (Kind.STOP, Kind.TURN_FAILED, Kind.INTERRUPTED, Kind.CHAT_ENDED)

# These only read, so that a full disk or a locked database cannot keep a denial back. They run on the event loop, and
# `hook.chat` holds no more than the chat's identity. The first denial ends the list.
DECIDING = (
    Step(guard.deny_if_paused, [Kind.BEFORE_TOOL]),
    Step(guard.deny_if_claimed, [Kind.BEFORE_TOOL]),
    Step(failures.look_up_reset, [Kind.TURN_FAILED], skip_subagents=True),
)
# After `heartbeat.record`, on the database's thread, and even for a call that was denied.
RECORDING = (
    Step(guard.record_decision, [Kind.BEFORE_TOOL]),
    Step(notices.remind, [Kind.CHAT_STARTED, Kind.COMPACTED, Kind.PROMPT, Kind.BEFORE_TOOL], skip_subagents=True),
    Step(guard.look_before_call, [Kind.BEFORE_TOOL, Kind.PROMPT]),
    Step(guard.look_after_call, AFTER_A_TOOL),
    Step(guard.begin_git_command, [Kind.BEFORE_TOOL]),
    Step(guard.finish_git_command, AFTER_A_TOOL),
    Step(guard.end_calls, TURN_OVER, skip_subagents=True),
    Step(person.note_if_paused, [Kind.BEFORE_TOOL]),
    Step(person.lift_cap_if_typed, [Kind.PROMPT], skip_subagents=True),
    Step(calls.expect_call, [Kind.BEFORE_TOOL]),
)
# Unless the call was denied. The client's own steps, from the `steps.py` in its folder, come just before these.
ANSWERING = (
    Step(guard.warn_of_other_worktrees, [Kind.BEFORE_TOOL]),
    Step(launches.admit_worker, [Kind.CHAT_STARTED, Kind.PROMPT], skip_subagents=True),
    Step(calls.confirm_result, [Kind.AFTER_TOOL]),
    Step(calls.confirm_late_result, [Kind.PROMPT]),
    Step(calls.end_abandoned_wait, [Kind.AFTER_TOOL], skip_subagents=True),
    Step(notices.show_notices, [Kind.PROMPT, Kind.BEFORE_TOOL, *AFTER_A_TOOL], skip_subagents=True),
    Step(notices.remind_to_report, [Kind.PROMPT], skip_subagents=True),
    Step(stop.end_turn_or_hold, [Kind.STOP], skip_subagents=True),
    Step(notices.keep_for_next_hook, list(Kind), skip_subagents=True),
)
# By the name that a ticket starts with. Parked hooks outlive an upgrade, so the names stay.
PARKERS: dict[str, Parker] = {stop.FOR_MAIL: stop.hold, stop.FOR_REPLY: stop.hold}
