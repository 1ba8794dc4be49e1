"""A lead's request for a worker, and the human's answer. The worker gets no rights that its lead lacks."""

from pathlib import Path
from typing import NamedTuple

from bridge.clients import registry
from bridge.clients.capabilities import LAUNCHING
from bridge.launching import plans, workers
from bridge.launching.plans import Plan
from bridge.launching.workers import State
from bridge.models import Worker
from bridge.steering.rights import Level, Rights, from_json
from rooms.core.database import write
from rooms.home import config
from rooms.home.refused import Refused
from rooms.mail import lines
from rooms.members import directory
from rooms.models import Agent
from rooms.repositories import checkouts, volumes

# More than a person wants to be asked at once. An agent in a loop is stopped here.
UNANSWERED_PER_ROOM = 10


class Terms(NamedTuple):
    lead: Rights
    worker: Rights
    # Why the human must approve, whatever the allowance.
    concern: str
    allowance: int


def terms_for(worker: Worker, own: Rights | None) -> Terms:
    """The widest mode that both the person's settings and the lead's rights allow. It reads the disk."""
    lead = own or Rights("not known", Level.ASKS, (worker.source,), sandboxed=False)
    home, source = checkouts.locate(volumes.real(lead.folders[0])), checkouts.locate(Path(worker.source))
    if lead.level < Level.MODEL_DECIDES and home.repository != source.repository:
        raise Refused(f"you work in {home.root}, so you cannot have a worker in {source.main}. Ask your user.")
    # A worktree stands in for the lead's own folder.
    choices = LAUNCHING.require(worker.client).choices(lead.folders[0])
    chosen = next((rights for rights in choices if lead.covers(rights._replace(settings=()))), None)
    if not chosen:
        raise Refused(
            f"a {registry.named(worker.client).title} worker would have more rights than you ({lead}). "
            "Choose another client, or ask your user to run `meat-proxy launch`."
        )
    settings, concern = config.afresh(), ""
    if own is None:
        concern = "The lead's own permissions are not known."
    elif files := lead.lacks(chosen):
        concern = f"It loads {lines.listed(files)}, which can start programs and which an agent may have written."
    elif lead.sandboxed and settings.setup_of(source.main):
        concern = "The set-up command runs outside the lead's sandbox, on files that the lead may have written."
    return Terms(lead, chosen, concern, settings.allowed_workers)


def ask(plan: Plan, lead: Agent, terms: Terms) -> Worker:
    plan, worker = plan._replace(address=directory.Address(lead.room.label)), plan.worker
    worker.lead, worker.lead_rights, worker.mode = lead, terms.lead, terms.worker.mode
    plans.clear_the_name(plan)
    with write():
        at_work = Worker.objects.filter(state__in=[*Worker.ON_ITS_WAY, State.RUNNING]).exclude(mode="")
        if terms.concern or at_work.count() >= terms.allowance:
            if lead.room.workers.filter(state=State.REQUESTED).count() >= UNANSWERED_PER_ROOM:
                raise Refused(f"{UNANSWERED_PER_ROOM} requests for a worker await the human already. Wait for them.")
            may = terms.worker._replace(folders=("its worktree",), settings=())
            worker.state, worker.terms = State.REQUESTED, f"Its mode is {may}. {terms.concern}".strip()
        return plans.save(plan)


def approve(number: int) -> str:
    with write():
        worker = _unanswered(number)
        plans.refuse_if_unwelcome(worker.room, worker.name, _before(worker))
        workers.change(worker, state=State.READY)
    return f"Launching {worker.name}."


def decline(number: int) -> str:
    with write():
        worker = _unanswered(number)
        workers.change(worker, state=State.CLOSED)
        workers.tell_lead(worker, f"The human declined to launch {worker.name}. Go on without it.", wakes=True)
    return f"{worker.name} will not be launched."


def refuse_if_rights_grew(worker: Worker) -> None:
    """Once the worktree is there: what was committed or kept may differ from what the lead's checkout showed."""
    if not (lead := from_json(worker.lead_rights)):
        return
    lead = lead.with_worktree(Path(worker.folder), Path(worker.source))
    choices = LAUNCHING.require(worker.client).choices(worker.folder)
    now = next((rights for rights in choices if rights.mode == worker.mode), None)
    if not (now and lead.covers(now._replace(settings=()) if worker.terms else now)):
        raise Refused(f"in its worktree it would have other rights than were allowed ({now or 'not known'}).")


def _unanswered(number: int) -> Worker:
    if (worker := workers.numbered(number)).state != State.REQUESTED:
        raise Refused(f"the request for {worker.name} has been answered already.")
    return worker


def _before(worker: Worker) -> Worker | None:
    return workers.every().filter(room=worker.room, key=worker.key, pk__lt=worker.pk).last()
