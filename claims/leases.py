"""Taking, renewing and freeing claims."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from claims import paths
from claims.models import Claim
from rooms import changes, chats, clock, limits, lines, messages, names
from rooms.callers import Caller
from rooms.database import write
from rooms.models import Agent, Message, Room
from rooms.refused import Refused

DEFAULT_MINUTES = 20
# A forgotten claim must not block a whole working day.
MAX_MINUTES = 240


def standing() -> list[Claim]:
    """Every claim in force. Any that has run out is freed here, and its holder is told."""
    found = list(Claim.objects.select_related("agent__room", "agent__chat").order_by("pk"))
    if expired := [claim for claim in found if claim.expires_at <= clock.now()]:
        with write():
            for agent, freed in free(Claim.objects.filter(pk__in=[c.pk for c in expired]), "expired: ").items():
                messages.notify(agent.room, f"Your claim on {freed} expired. Claim it again to go on.", [agent])
    return [claim for claim in found if claim not in expired]


def in_room(room: Room) -> list[Claim]:
    return list(Claim.objects.select_related("agent").filter(agent__room=room, expires_at__gt=clock.now()))


def holder_is_there(claim: Claim) -> bool:
    return not (claim.agent.chat and chats.end_if_gone(claim.agent.chat))


def describe(claim: Claim, start: str) -> str:
    holder = f"{claim.agent.name} in {claim.agent.room.label}"
    return f"{paths.shown(claim.path, start)} is claimed by {holder} for {clock.brief(claim.time_left)} more"


def claim(agent: Agent, written: Sequence[str], minutes: float = DEFAULT_MINUTES) -> list[Claim]:
    """Take all of these paths or none. Claiming one again extends it."""
    if not 0 < minutes <= MAX_MINUTES:
        raise Refused(f"minutes must be above 0 and at most {MAX_MINUTES}, not {minutes:g}. Claim again to extend.")
    if not 0 < len(written) <= limits.PAGE:
        raise Refused(f"paths must name from 1 to {limits.PAGE} files or folders. Claim a folder to cover many.")
    start = paths.start_of(agent)
    wanted = list(dict.fromkeys(str(paths.resolve(path, start)) for path in written))
    with write():
        others = (claim for claim in standing() if not _same_holder(claim.agent, agent))
        conflicts = [c for c in others if any(paths.overlap(c.path, path) for path in wanted) and holder_is_there(c)]
        if conflicts:
            reasons = "; ".join(describe(conflict, start) for conflict in conflicts[:10])
            raise Refused(f"{reasons}. Nothing was claimed. Ask the holder to release it, or work on something else.")
        lease = {"minutes": minutes, "expires_at": clock.now() + timedelta(minutes=minutes)}
        taken = [Claim.objects.update_or_create(agent=agent, path=path, defaults=lease) for path in wanted]
        if new := [claim for claim, created in taken if created]:
            messages.record_event(agent, Message.Kind.CLAIM, listed(new, agent))
        changes.announce(changes.of_room(agent.room_id))
    return [claim for claim, _ in taken]


def renew(claim: Claim) -> None:
    with write():
        Claim.objects.filter(pk=claim.pk).update(expires_at=clock.now() + timedelta(minutes=claim.minutes))
        changes.announce(changes.of_room(claim.agent.room_id))


def release(agent: Agent, written: Sequence[str] = ()) -> str:
    """Free the agent's claims on or under these paths, or all of them. Returns what was freed, as a list in words."""
    start = paths.start_of(agent)
    named = [paths.resolve(path, start) for path in written]
    with write():
        held = list(agent.claims.all())
        chosen = [claim for claim in held if not named or any(paths.covers(path, claim.path) for path in named)]
        for path in named:
            if wider := next((c for c in held if c not in chosen and paths.covers(c.path, path)), None):
                raise Refused(
                    f"{paths.shown(path, start)} is part of your claim on {paths.shown(wider.path, start)}. "
                    "Release that, then claim what you still need."
                )
        return free(chosen).get(agent, "")


def holders_named(caller: Caller, me: str) -> list[Agent]:
    """Whose claims a release without a room is about: never those of another chat with the same name."""
    holders = Agent.objects.select_related("room").filter(key=names.key_of(names.agent_name(me)), chat=caller.chat)
    found = list(holders.filter(claims__expires_at__gt=clock.now()).distinct())
    if caller.chat is None and len(found) > 1:
        labels = lines.listed(agent.room.label for agent in found)
        raise Refused(f"{me} holds claims in several rooms: {labels}. Say which with `room`.")
    return found


def free(claims: Iterable[Claim], why: str = "") -> dict[Agent, str]:
    """Free these claims, with one line in each holder's room."""
    by_holder: dict[Agent, list[Claim]] = {}
    with write():
        for claim in claims:
            by_holder.setdefault(claim.agent, []).append(claim)
        freed = {agent: listed(held, agent) for agent, held in by_holder.items()}
        for agent, held in by_holder.items():
            Claim.objects.filter(pk__in=[claim.pk for claim in held]).delete()
            messages.record_event(agent, Message.Kind.RELEASE, why + freed[agent])
    return freed


def free_for_human(claim: Claim) -> None:
    """The board's Free button."""
    with write():
        for agent, freed in free([claim], "freed by the human: ").items():
            messages.notify(agent.room, f"The human freed your claim on {freed}.", [agent])


def free_when_work_ends(agent: Agent, **_: object) -> str:
    count = agent.claims.count()
    release(agent)
    return f"Your claims are freed ({count})." if count else ""


def listed(claims: Iterable[Claim], holder: Agent) -> str:
    return lines.listed((paths.shown(claim.path, paths.start_of(holder))[-200:] for claim in claims), 20)


def _same_holder(one: Agent, other: Agent) -> bool:
    """A chat is the same holder under its name in another room."""
    return one == other or (one.chat_id is not None and (one.chat_id, one.key) == (other.chat_id, other.key))
