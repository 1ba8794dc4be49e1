"""What the board's composer and buttons do, for a terminal. Each answer has an `outcome` to print."""

from typing import Any

from claims import freeing, wording
from meatproxy_site.api.routes import route
from rooms.home.refused import Refused
from rooms.mail import lines, messages
from rooms.mail.drafts import Draft
from rooms.members import agents, directory, names, pauses, troubles
from rooms.models import Agent, Room
from rooms.work import pausing


@route("say")
def say(room: str, cwd: str, text: str, to: str = "") -> dict[str, Any]:
    posted = messages.post_as_human(
        "", directory.existing_or_of_repository(room, cwd), Draft(text.replace("\r\n", "\n"), to)
    )
    message, audience = posted.message, posted.audience
    assert audience  # Only a repeated key leaves it out.
    reached = [agent.name for agent in audience.agents]
    told = [f"Said to {lines.listed(reached) or 'nobody'} in {message.room.label} (#{message.pk})."]
    told += troubles.told_of(audience.agents)
    if full := lines.listed(agent.name for agent in audience.full):
        told.append(f"Left out with a full inbox: {full}.")
    if away := lines.listed(agent.name for agent in audience.agents if not agent.is_active):
        told.append(f"Not active just now, so it waits for them: {away}.")
    if paused := lines.listed(agent.name for agent in pauses.among(audience.agents)):
        told.append(f"Paused until you resume: {paused}.")
    return {"id": message.pk, "room": message.room.label, "to": reached, "outcome": " ".join(told)}


@route("continue")
def keep_going(room: str, cwd: str) -> dict[str, Any]:
    found = directory.existing_or_of_repository(room, cwd)
    messages.keep_going("", found)
    return {
        "room": found.label,
        "outcome": f"Told the agents in {found.label} to keep going, with a fresh count of turns.",
    }


@route("pause")
def pause(room: str, cwd: str, name: str = "", everything: bool = False, reason: str = "") -> dict[str, Any]:
    made = pausing.pause(_target(room, cwd, name, everything), reason)
    stopped = pausing.stopped_by(made)
    among = "" if made.agent else f" ({lines.listed(agent.name for agent in stopped) or 'nobody is at work'})"
    told = f"Paused {made}{among}."
    if hookless := lines.listed(agent.name for agent in stopped if not agent.is_hooked):
        told += f" Without hooks, only calls to Meat Proxy are refused: {hookless}."
    return {"paused": [agent.address for agent in stopped], "outcome": told}


@route("resume")
def resume(room: str, cwd: str, name: str = "", everything: bool = False, text: str = "") -> dict[str, Any]:
    target = _target(room, cwd, name, everything)
    lifted = pauses.lifted_by_resuming(target)
    held = {agent for each in lifted for agent in pausing.stopped_by(each)}
    freed = [agent for each in lifted for agent in pausing.resume(each, "", text)]
    told = f"Resumed {lines.listed(map(str, lifted))}." if lifted else "Nothing was paused, so nothing was changed."
    if still := sorted(agent.name for agent in held.difference(freed)):
        told += f" Another pause still stops {lines.listed(still)}."
    return {"resumed": [agent.address for agent in freed], "outcome": told}


@route("free")
def free(room: str, cwd: str, paths: list[str]) -> dict[str, Any]:
    freed = freeing.free_named(paths, directory.address_of(room, cwd))
    return {
        "freed": [{"path": claim.path, "holder": claim.agent.address} for claim in freed],
        "outcome": "\n".join(
            f"Freed {each.agent.name}'s claim on {wording.listed([each], each.agent)}." for each in freed
        ),
    }


def _target(room: str, cwd: str, written: str, everything: bool) -> Agent | Room | None:
    if everything:
        return None
    name, label = names.split_address(written.strip().removeprefix("@"))
    found = directory.existing_or_of_repository(label or room, cwd)
    if not written:
        return found
    if agent := agents.named(found, names.agent_name(name)):
        return agent
    present = lines.listed((agent.name for agent in agents.in_room(found.pk)), 20) or "nobody"
    raise Refused(f"there is no {name} in {found.label}. Here now: {present}. Name one of them, or give --room.")
