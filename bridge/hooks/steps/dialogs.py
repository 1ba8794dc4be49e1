"""The clients' own dialogs become asks. Only `install --dialogs` adds the handler that opens one."""

from bridge.clients.claude import dialogs as claude
from bridge.clients.codex import dialogs as codex
from bridge.clients.shared.dialogs import Shown
from bridge.hooks.payloads import Hook
from bridge.hooks.pipeline import Stage, number_in, parker, step
from bridge.hooks.verdicts import Verdict
from rooms.core.database import in_database
from rooms.mail import wakeups
from rooms.models import Ask, Dialog
from rooms.work import dialogs
from rooms.work.asks import Question


@step(Stage.PARK, "PermissionRequest", handler="dialog")
def show_claudes_dialog(hook: Hook, verdict: Verdict) -> None:
    # A headless run has no dialog on screen, and would only hang.
    if hook.environment.get("CLAUDE_CODE_SESSION_ATTENDED") != "0":
        key = claude.key_of(hook.tool, hook.tool_input)
        if dialog := _begin(hook, key, claude.shown_by(hook.tool, hook.tool_input)):
            verdict.park = (f"dialog.{dialog.pk}", claude.WAIT_S)


@parker("dialog")
async def answer_claudes_dialog(hook: Hook, ticket: str, seconds: float) -> Verdict:
    if (number := number_in(ticket)) is None:
        return Verdict()
    key = claude.key_of(hook.tool, hook.tool_input)
    dialog = await in_database(dialogs.unclosed(pk=number, agent__chat=hook.chat, tool=hook.tool, key=key).first)
    return Verdict(output=await claude.relay(dialog, hook.session_id, hook.tool_input) if dialog else "")


@step(Stage.RECORD, "PreToolUse", handler="dialog")
def show_codexs_dialog(hook: Hook, verdict: Verdict) -> None:
    for key, shown in codex.dialogs_in(hook.tool, hook.tool_input, hook.tool_use_id).items():
        _begin(hook, key, shown)


@step(Stage.RECORD, "PostToolUse", "PostToolUseFailure")
def close_answered_dialog(hook: Hook, verdict: Verdict) -> None:
    if hook.tool in claude.TOOLS and not hook.is_subagent:
        key = claude.key_of(hook.tool, hook.tool_input)
        dialogs.close(dialogs.unclosed(agent__chat=hook.chat, tool=hook.tool, key=key))


@step(Stage.RECORD, "UserPromptSubmit", "Stop", "Interrupt")
def close_past_dialogs(hook: Hook, verdict: Verdict) -> None:
    """A chat that has moved on has no dialog open. Codex's later questions last until the person next writes."""
    if not hook.is_subagent and Dialog.objects.filter(closed_at=None, agent__chat=hook.chat).exists():
        unclosed = dialogs.unclosed(agent__chat=hook.chat)
        dialogs.close(unclosed.exclude(tool=codex.ASYNC))
        prompt = hook.text("prompt")
        if keys := codex.keys_answered_by(prompt):
            dialogs.close(unclosed.filter(key__in=keys))
        elif prompt and wakeups.SIGNATURE not in prompt:
            dialogs.close(unclosed)


def _begin(hook: Hook, key: str, shown: list[Shown]) -> Dialog | None:
    questions = [
        Question(text, kind=Ask.Kind.APPROVE if approval else Ask.Kind.DECIDE, options=options, detail=detail)
        for text, options, detail, approval in shown
    ]
    # An answer goes back through the client's own files and sockets, which another machine's are not among.
    return None if hook.is_subagent or hook.machine else dialogs.begin(hook.chat, hook.tool, key, questions)
