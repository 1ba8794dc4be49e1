"""Claims as an agent is told of them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from claims import paths
from claims.models import Claim
from rooms import clock
from rooms.mail import lines
from rooms.members.workplaces import Neighbour
from rooms.models import Agent
from rooms.repositories.diffs.files import shown_name

# A refusal that names more is no more use.
MAX_DESCRIBED = 10
TO_BE_MERGED = "You may go on, but your changes will have to be merged."


def describe(claims: Sequence[Claim], start: str) -> str:
    return "; ".join(
        f"{paths.shown(claim.path, start)} is claimed by {claim.agent.name} in {claim.agent.room.label} "
        f"for {clock.brief(claim.time_left)} more"
        for claim in claims[:MAX_DESCRIBED]
    )


def twin_warning(twin: Claim, machine: str) -> str:
    where = f"in another worktree, {paths.shown(twin.checkout, '')}"
    if twin.machine != machine:
        where = f"in the clone on {twin.machine or 'the machine of the server'}"
    return f"{twin.agent.name} has claimed {paths.shown(twin.path, twin.checkout)} {where}. {TO_BE_MERGED}"


def changed_elsewhere(neighbour: Neighbour, files: Iterable[str]) -> str:
    named, where = lines.listed(shown_name(file)[-200:] for file in files), paths.shown(neighbour.place.checkout, "")
    return f"{neighbour.name} has changed {named} in another worktree, {where}. {TO_BE_MERGED}"


def not_there_yet(new: Iterable[Path], start: str) -> str:
    files = lines.listed(paths.shown(path, start)[-200:] for path in new)
    return f"Nothing is at {files} yet. If you meant a file that exists, claim its path."


def listed(claims: Iterable[Claim], holder: Agent) -> str:
    return lines.listed((paths.shown(claim.path, paths.start_of(holder))[-200:] for claim in claims), 20)
