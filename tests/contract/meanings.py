"""What arguments mean, where a help text is brief, or a schema is in order to spare every chat's context.

A name alone stands for that argument of every tool.
"""

from claims import leases
from rooms.home import limits
from rooms.mail import drafts
from rooms.transcripts import search
from rooms.work import asks, reports

LABELS = reports.LABEL_LENGTHS
WAIT = f"Seconds to wait, from 0 to {limits.MAX_WAIT_S}. 0 only checks"

MEANINGS = {
    "me": "Your name in the room. A chat that is known may leave it out",
    "room": "The repository's absolute path, or a short name. A chat that is known may leave it out",
    "paths": "Files or folders, absolute or relative to your checkout, or names such as `port:8000`",
    "timeout": WAIT,
    "wait_s": WAIT,
    "id": "The message's id, such as 12 for #12",
    "cwd": "The command's folder. Left out, it is the calling chat's",
    "draft": "The text that the editor starts with",
    "send text": f"The message, up to {limits.BODY_BYTES:,} bytes of UTF-8",
    "send wait": "Whether to wait for mail after posting",
    "send reply_to": "The id of the message that this answers. Without `to`, it goes to that one's sender",
    "send key": f"Reuse it when retrying, and the message is posted once. Up to {drafts.KEY_LENGTH} characters",
    "send expires_s": f"Seconds after which it is no longer delivered, up to {drafts.MAX_EXPIRES_S:,}. Left out, never",
    "wait kind": "Only mail of this kind. `claim` or `release` waits for those events in the room",
    "wait after": "Return your mail after this id, whether or not you have read it. 0 starts at the beginning",
    "wait sender": "Only mail from this name, or name@room. The human's passes every filter",
    "history room": "The repository's absolute path, or a short name. With it and no `me`, the call joins nobody",
    "history claims": "Also list each claim and release",
    "history limit": f"How many messages, from 1 to {limits.PAGE}",
    "history query": f"Words to search all of the room's history for. Up to {search.MAX_QUERY} characters",
    "claim minutes": f"The length of the lease in minutes, up to {leases.MAX_MINUTES}",
    "claim timeout": f"Seconds to wait in line, up to {limits.MAX_WAIT_S}. With 0, a path that is taken is refused",
    "release room": "Left out, it is wherever the calling chat holds claims under this name",
    "task": "The task, such as 3 or T3",
    "task_add title": "What is to be done, on one line",
    "task_add brief": "The goal, the constraints and how to tell that it is done, for one who has not seen your chat",
    "task_add to": "The agent that is to do it. Left out, nobody is told",
    "task_update action": "One of take, note, submit, return, accept, assign, drop and cancel",
    "task_update note": "Progress, what was done, or what has to change. It stays with the task",
    "tasks before": "From the previous page of finished tasks",
    "tasks all": "Also those that are done or cancelled",
    "changes page": "Which page, from 1. Each says how many there are",
    "changes path": "Only this file, or those in this folder",
    "task_add after": "The tasks that must be done first",
    "task_update to": "For assign, the new owner. For submit, another reviewer than the lead, or `human`",
    "send task": "The task that it is about, whose cap it then counts toward",
    "who room": "Leave it out for every room",
    "who runtime": "Only this client, such as claude or codex",
    "who status": "Only this reported status, or unreported",
    "who fresh": "Only those heard from within 5 minutes",
    "who all": "Also those that finished over 6 hours ago",
    "who after": "From the previous page",
    "session_update ticket": f"Only the key, such as ENG-12 or repo#7, up to {LABELS['ticket']} characters",
    "session_update ask": "As in `session_ask`. Left out, your ask stays",
    "session_ask to": "A person's name",
    "session_ask kind": "decide (the default), act or approve",
    "rename name": "The new name. One that is in use gets a number",
    "session_update task": f"One line, up to {reports.TASK_LENGTH} characters",
    "session_update detail": f"More about the task, up to {reports.DETAIL_LENGTH:,} characters",
    "session_update repository": f"The repository that the work is in, up to {LABELS['repository']} characters",
    "session_update branch": f"The branch that the work is on, up to {LABELS['branch']} characters",
    "session_update lane": f"The stream of work, such as api, up to {LABELS['lane']} characters",
    "session_update stage": f"How far it is, such as REVIEW, up to {LABELS['stage']} characters",
    "session_ask text": f"What you need, up to {asks.TEXT_LENGTH:,} characters. Left out, it clears your ask",
    **{f"ask.{field}": f"As `{field}` in `session_ask`" for field in ("text", "to", "kind", "options")},
    "launch name": "The worker's name in the room",
    "launch client": "The program to start, such as `claude` or `codex`",
    "launch prompt": "What it is to do",
    "launch task": "Or a task to assign to it",
    "run_with_secret via": "How the command gets the secret",
    "run_with_secret env_name": "The variable that holds the secret, when `via` is `env`",
    "run_with_sudo server": "A host from `~/.ssh/config` or ssh-manager. Left out, it is this machine",
    "read_reply reply_id": "From a `pending` result",
    "read_chat last": "How many turns",
    "send_message text": "The message",
    "wait_reply job_id": "From the call that started the job",
    "codex_goal objective": "The new goal, for `edit`",
    "codex_generate_image prompt": "What to draw",
    "codex_generate_image dest_dir": "The folder that the image is copied into",
    "meat-proxy config CLIENT": "whose settings to print",
    "meat-proxy hook CLIENT": "whose hook it is",
    "meat-proxy review REPOSITORY": "where to install the hook (default: the repository that you are in)",
    "meatproxy-edit FILE": "the file to edit",
    "meatproxy-edit --wait": "how long the window stays open (default: the `timeout_s` setting)",
}


def of(tool, argument):
    meaning = MEANINGS.get(f"{tool} {argument.name}") or argument.meaning or MEANINGS.get(argument.name)
    assert meaning, (
        f"Say what `{argument.name}` of `{tool}` means, in its Field or help, or in tests/contract/meanings.py."
    )
    return meaning
