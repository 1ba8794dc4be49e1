"""A task outlives its owner's chat, and an owner that has lost one hears of it."""

from collections import defaultdict
from collections.abc import Callable

from django.dispatch import receiver

from rooms.core import lifecycle
from rooms.core.database import store
from rooms.home.trouble import TroubleKind
from rooms.mail import lines, troubles
from rooms.members import agents, chats
from rooms.members.workplaces import Workplace
from rooms.models import Agent, Chat, Room, Task, TaskEvent
from rooms.work import reminders
from rooms.work.tasks import actors, finding, steps, telling

Status = Task.Status


@receiver(lifecycle.left)
def _reopen(agent: Agent, **_: object) -> None:
    """What it has submitted stays in review: that work is there to be judged."""
    why = agent.chat.get_ending_display().lower() if agent.chat and agent.chat.ending else ""
    by_lead: defaultdict[Agent | None, list[Task]] = defaultdict(list)
    for task in finding.owned_by([agent]):
        steps.record(task, actors.of_agent(agent), TaskEvent.Action.LEAVE, detail=why and f"({why})")
        if task.status == Status.REVIEW:
            store(task, owner_left=True, claimed=[])
        else:
            if steps.move(task, Status.OPEN, None, owner_left=True):
                _tell_before_it_edits(
                    agent,
                    f"{task} is no longer yours: it was opened to others when you left {agent.room.label}, and its "
                    "claims were freed. Edit none of its files unless you can take it again.",
                )
            by_lead[task.lead if task.lead != agent else None].append(task)
    for lead, tasks in by_lead.items():
        if lead and agent.chat and agent.chat.trouble == TroubleKind.DIED:
            troubles.tell_instead(lead, agent.chat)
        gone = f"{agent.name} has {'died' if agent.chat and agent.chat.trouble == TroubleKind.DIED else 'left'}"
        which = f"{lines.listed(map(str, tasks), 20)} {'is' if len(tasks) == 1 else 'are'} open again"
        advice = "Assign it to another agent, who gets its notes and the work so far."
        telling.notify(tasks[0], f"{gone}, so {which}. {advice}", lead)


@receiver(lifecycle.left)
def _pass_its_reviews_to_the_lead(agent: Agent, **_: object) -> None:
    """Without a lead that can do them, they are the human's."""
    for task in agent.reviews.unfinished().with_agents().order_by("number"):
        if (lead := task.lead) and lead.is_member and not actors.is_own_work(lead, task):
            telling.withdraw_calls(task)
            store(task, reviewer=lead)
            told = telling.notify(task, f"{agent.name} has left, so {task} is yours to review.", lead)
            steps.ask_to_act(task.events.filter(action=TaskEvent.Action.SUBMIT).latest("pk"), told)


def reopen_those_of_the_dead() -> None:
    """Call it before the write lock."""
    chats.end_the_dead(agents__in=Task.objects.unfinished().values("owner"))


def tell_to_stop(task: Task, former: Agent | None, why: str) -> None:
    """As mail, which ends a wait, and at its chat's next hook, which comes before any edit."""
    if former and former.is_member:
        text = f"{task} is no longer yours: {why}. Stop work on it, and leave its files as they are."
        telling.notify(task, text, former)
        _tell_before_it_edits(former, text)


def _tell_before_it_edits(former: Agent, text: str) -> None:
    if former.chat and former.is_hooked:
        reminders.tell_loss(former.chat, text)


@receiver(lifecycle.chat_came_back)
def _await_its_reviews(chat: Chat, **_: object) -> None:
    for task in finding.owned_by(agents.members_of(chat)):
        if task.owner_left and task.events.filter(action=TaskEvent.Action.TAKE, at__gte=chat.started_at).exists():
            store(task, owner_left=False)


def inherit(agent: Agent, predecessor: Agent) -> None:
    """It takes the name of one who is not here, and with it what that name was to do, lead or review."""
    for role in ("owner", "lead", "reviewer"):
        Task.objects.filter(**{role: predecessor}).update(**{role: agent})
    agent.tasks.filter(reviewer=agent).update(reviewer=None)


@receiver(lifecycle.repository_moved)
def _follow_the_repository(room: Room, machine: str, moved: Callable[[str], str], **_: object) -> None:
    for row in (*room.tasks.unfinished(), *TaskEvent.objects.filter(task__in=room.tasks.unfinished())):
        if (place := Workplace.parse(row.workplace)).checkout and place.machine == machine:
            store(row, workplace=place._replace(checkout=moved(place.checkout)))
            if isinstance(row, Task):
                store(row, claimed=list(map(moved, row.claimed)))
