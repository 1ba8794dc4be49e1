"""The claims of a chat that ends and is resumed, goes on under another id, or forgets what it holds."""

from collections.abc import Iterator

from claims import leases, paths, wording
from claims.models import Claim, FormerClaim
from claims.paths import Place
from rooms import clock
from rooms.core import changes
from rooms.mail import lines
from rooms.models import Agent, Chat
from rooms.work import reminders
from rooms.work.tasks import finding


@reminders.reminds
def claims_held(agent: Agent) -> Iterator[str]:
    if held := held_by(agent):
        yield f"You have claimed: {held}."


def held_by(agent: Agent) -> str:
    return wording.listed(leases.in_force(list(agent.claims.order_by("pk"))), agent)


def note_before_they_are_freed(chat: Chat, **_: object) -> None:
    """Not those of its tasks, which go to their next owners."""
    now = clock.now()
    for_tasks = {path for task in finding.owned_by(chat.agents.all()) for path in task.claimed}
    FormerClaim.objects.bulk_create(
        FormerClaim(chat=chat, agent=each.agent, place=each.place, minutes=each.minutes, expires_at=each.end_as_of(now))
        for each in Claim.objects.select_related("agent__chat").filter(agent__chat=chat).order_by("pk")
        if each.path not in for_tasks
    )


def give_back(chat: Chat, **_: object) -> None:
    """Those that would still run, and that nobody else has taken or is in line for. It is told of the rest."""
    by_agent: dict[Agent, list[FormerClaim]] = {}
    for former in chat.former_claims.select_related("agent__room").order_by("pk"):
        by_agent.setdefault(former.agent, []).append(former)
    for agent, formers in by_agent.items():
        is_back = agent.is_member and agent.chat_id == chat.pk
        kept = _still_free(agent, formers) if is_back else []
        for minutes in {former.minutes for former in kept}:
            places = [Place(*former.place) for former in kept if former.minutes == minutes]
            leases.grant(leases.Request(agent, places, minutes, []))
        if lost := [paths.shown(str(former), paths.start_of(agent)) for former in formers if former not in kept]:
            reminders.tell_loss(
                chat,
                f"while this chat was closed, you lost your claim on {lines.listed(path[-60:] for path in lost)}. "
                "Others may have changed those files: claim them and read them again before you edit them.",
            )
    if by_agent:
        chat.former_claims.all().delete()


def _still_free(agent: Agent, formers: list[FormerClaim]) -> list[FormerClaim]:
    running = [former for former in formers if former.expires_at > clock.now()]
    held = leases.drop_ended(list(Claim.objects.select_related("agent__chat").exclude(agent__chat=agent.chat_id)))
    taken = [claim.place for claim in held] + [place for pending in leases.in_line() for place in pending.wanted]
    return [former for former in running if not any(map(Place(*former.place).overlaps, taken))]


def follow_the_chat(chat: Chat, **_: object) -> None:
    """The guard remembers each claim's chat by its id, and reads a claim only once. So they are written anew."""
    if held := list(Claim.objects.filter(agent__chat=chat).order_by("pk")):
        changes.announce(leases.CHANGED, *map(leases.end_of, held))
        Claim.objects.filter(agent__chat=chat).delete()
        for claim in held:
            claim.pk = None
        Claim.objects.bulk_create(held)
