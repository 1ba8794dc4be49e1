"""Steering must not let an agent gain rights. Where it could, a person is asked first."""

from pathlib import Path

from bridge.clients.capabilities import STEERING
from bridge.models import Approval, Job
from bridge.steering.rights import Level, Rights
from rooms.core.database import write
from rooms.mail import lines
from rooms.models import Chat
from rooms.repositories import checkouts, volumes


def rights_of(chat: Chat | None) -> Rights | None:
    """The calling chat's, from its client's own records. It reads files, so keep it off the database's thread."""
    steering = chat and STEERING.of(chat.client)
    return steering.rights_as_caller(chat) if chat and steering else None


def sender_mode(rights: Rights | None) -> str:
    """The caller's rights in the words that hooks use for a permission mode."""
    return "" if rights is None else "bypassPermissions" if rights.level == Level.ANYTHING else "default"


def concern(caller: Chat | None, job: Job, own: Rights | None) -> str:
    """Why a person must confirm the job, or nothing."""
    theirs = job.allowed_rights
    approvals = caller.approvals.filter(app=job.app, chat_id=job.chat_id) if caller else ()
    if job.kind == Job.Kind.PAUSE or any(approval.covers(theirs) for approval in approvals):
        return ""
    if own is None:
        return "The caller's own permissions are not known."
    if theirs and (files := own.lacks(theirs)):
        return f"That chat loads {lines.listed(files)}, which can start programs and which an agent may have written."
    if job.kind == Job.Kind.IMAGE:
        checkout = checkouts.locate(volumes.real(own.folders[0])).root
        if not Path(job.dest_dir).is_relative_to(checkout):
            return "The image would be written outside the caller's checkout."
        return "The caller may only read, and this writes a file." if own.level == Level.READS else ""
    if theirs is None:
        return "That chat's permissions are not known."
    return "" if own.covers(theirs) else "That chat may do more than the caller."


def facts(caller: Chat | None, job: Job, own: Rights | None, why: str) -> dict[str, str]:
    """What the person is shown, in the server's words."""
    stands = caller is not None and job.kind != Job.Kind.IMAGE
    shown = {
        "Action": f"{job.get_kind_display()}{', interrupting the running turn' if job.send_now else ''}",
        "To": f"a new {job.app} chat" if job.is_new_chat else f"{job.target} ({job.chat_id})",
        "Folder": job.cwd,
        "Saves in": job.dest_dir,
        "Caller": str(own or "permissions not known"),
        "Target": str(job.allowed_rights or "permissions not known"),
        "Because": why,
        "Covers": "later messages between these two chats too" if stands else "this request only",
    }
    return {label: fact for label, fact in shown.items() if fact}


def remember_approval(job: Job) -> None:
    """A yes covers that pair of chats from then on."""
    if job.caller and job.confirmation and job.chat_id and job.kind != Job.Kind.IMAGE:
        job.caller.approvals.create(app=job.app, chat_id=job.chat_id, rights=job.rights)


def revoke(approval: Approval) -> None:
    with write():
        approval.delete()
