"""Reading and steering other chats."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Annotated

from pydantic import Field

from bridge.clients.capabilities import GOALS, IMAGES, TRANSCRIPTS
from bridge.clients.contract import Client
from bridge.clients.registry import CLIENTS
from bridge.models import Job
from bridge.steering import plans, replies
from bridge.transcripts import catalog, reading
from meatproxy_site.mcp.tools import Answer, as_caller
from meatproxy_site.server import steering
from rooms.core.tools import ACTS, READS, tool
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.mail import lines
from rooms.members.callers import Caller

AppName = Annotated[str, Field(description=catalog.app_choices())]
ChatName = Annotated[str, Field(description="Id or title")]
Project = Annotated[str, Field(description="Folder path or name")]
GOAL_ACTIONS = ("get", Job.Kind.PAUSE, Job.Kind.RESUME, Job.Kind.EDIT)


@tool("chats", READS)
async def list_projects(app: AppName) -> Answer:
    """The folders in which an app has chats, latest first."""
    return Answer(await asyncio.to_thread(reading.projects, catalog.app_named(app)))


@tool("chats", READS)
async def list_chats(app: AppName, project: Project = "") -> Answer:
    """An app's chats, newest first: id, title, busy or idle, goal."""
    return Answer(await reading.chats(catalog.app_named(app), project.strip(), (await _caller()).cwd))


@tool("chats", READS)
async def read_chat(app: AppName, chat: ChatName, last: int = reading.DEFAULT_TURNS) -> Answer:
    """A chat's last prompts and answers, and the steps of an unfinished turn."""
    return Answer(await reading.read(catalog.app_named(app), chat, last))


@tool("chats", ACTS)
async def send_message(
    app: AppName,
    text: str,
    chat: ChatName = "",
    project: Project = "",
    send_now: Annotated[bool, Field(description="Interrupt its running turn")] = False,
    permission_mode: Annotated[str, Field(description="For a new or closed chat, in that app's words")] = "",
) -> Answer:
    """Message another chat, steering it if busy. Without chat, start one in project. Returns a job_id."""
    caller = await _caller()
    job = await plans.message(catalog.app_named(app), text, chat, project, send_now, permission_mode, caller.cwd)
    return await _start(caller, job, until=(Job.State.CONFIRMING, Job.State.SENT))


@tool("chats", READS)
async def wait_reply(job_id: int, timeout: float = limits.DEFAULT_WAIT_S) -> Answer:
    """Wait for a job's reply. If it is not done yet, call again."""
    return Answer(replies.told(await replies.wait(await _caller(), job_id, (), limits.checked_timeout(timeout))))


def _offer_goals(client: Client) -> None:
    async def goal(
        chat: ChatName, action: Annotated[str, Field(description="get, pause, resume or edit")], objective: str = ""
    ) -> Answer:
        action = action.strip().lower()
        if action not in GOAL_ACTIONS:
            raise Refused(f"there is no action {action[:40]!r}. Use one of: {', '.join(GOAL_ACTIONS)}.")
        if objective.strip() and action != Job.Kind.EDIT:
            raise Refused(f"{action} takes no objective. Use edit to change it.")
        app = TRANSCRIPTS.require(client.name).APPS[0]
        saved = await asyncio.to_thread(catalog.find_chat, app, chat)
        if action == "get":
            found = (await reading.goals_of(app)).get(saved.id)
            return Answer(reading.fitted(lines.indent(str(found or f"{saved.title!r} has no goal."))))
        job = await asyncio.to_thread(plans.goal_change, client.name, saved, action, objective)
        return await _start(await _caller(), job, until=(Job.State.CONFIRMING,))

    _offer(client, goal, f"Get or change a {client.title} chat's goal. edit takes an objective.")


def _offer_images(client: Client) -> None:
    async def generate_image(prompt: str, dest_dir: str) -> Answer:
        caller = await _caller()
        job = await asyncio.to_thread(plans.image, client.name, prompt, dest_dir, caller.cwd)
        return await _start(caller, job, until=(Job.State.CONFIRMING,))

    _offer(client, generate_image, f"Have {client.title} make an image, and copy it into dest_dir.")


def _offer(client: Client, function: Callable[..., Awaitable[Answer]], description: str) -> None:
    """What only some clients can do is a tool for each of them, named CLIENT_FUNCTION."""
    function.__name__, function.__doc__ = f"{client.name}_{function.__name__}", description
    tool("chats", ACTS)(function)


for name in GOALS.all():
    _offer_goals(CLIENTS[name])
for name in IMAGES.all():
    _offer_images(CLIENTS[name])


async def _caller() -> Caller:
    return await as_caller(lambda caller: caller)


async def _start(caller: Caller, job: Job, until: tuple[str, ...]) -> Answer:
    await steering.start(caller, job)
    return Answer(replies.told(await replies.wait(caller, job.pk, until, limits.DEFAULT_WAIT_S)))
