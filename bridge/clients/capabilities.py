"""What a client may be able to do beyond talking and being guarded.

A capability is the module of that name in the client's folder. It is imported when it is first asked for, so it may use
Django. A client that has no such module lacks the capability.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar, cast, runtime_checkable

from bridge.clients import registry
from rooms.home.refused import Refused

if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Mapping, Sequence
    from contextlib import AsyncExitStack
    from pathlib import Path

    from bridge.clients.contract import Event, Source
    from bridge.desktop.labels import Labels
    from bridge.hooks.steps import Parker, Step
    from bridge.installing.checks import Check
    from bridge.installing.entries.hook_entries import Groups
    from bridge.installing.settings_files.parts import Part
    from bridge.launching.start import Start
    from bridge.steering.order import Delivered, Order
    from bridge.steering.project_settings import SettingsFile
    from bridge.steering.rights import Level, Rights
    from bridge.transcripts import jsonl
    from bridge.transcripts.saved_chat import Activity, App, Goal, SavedChat
    from bridge.transcripts.turns import Entry
    from bridge.troubles.conditions import Condition, Record
    from bridge.waking.routes import OpenChat, Route, Sighting
    from rooms.mail.wakeups import Wakeup
    from rooms.models import Chat, Dialog

Module = TypeVar("Module")


@dataclass(frozen=True)
class Capability(Generic[Module]):
    module: str
    # What to tell someone who needs it. `{}` is the client's title.
    if_absent: str

    def of(self, client: str) -> Module | None:
        folder = registry.FOLDERS.get(client)
        return cast("Module", _load(f"{folder}.{self.module}")) if folder else None

    def require(self, client: str) -> Module:
        if found := self.of(client):
            return found
        raise Refused(self.why_absent(client))

    def why_absent(self, client: str) -> str:
        return self.if_absent.format(registry.named(client).title)

    def absences(self) -> list[str]:
        return [self.why_absent(client) for client in registry.CLIENTS if not self.of(client)]

    def all(self) -> dict[str, Module]:
        """By name, for each client that has it."""
        return {client: found for client in registry.CLIENTS if (found := self.of(client))}


@cache
def _load(module: str) -> object:
    return import_module(module) if find_spec(module) else None


class Steps(Protocol):
    """What the server does at this client's hooks alone. `bridge/hooks/order.py` has the steps that all share."""

    @property
    def STEPS(self) -> Sequence[Step]: ...

    PARKERS: dict[str, Parker]


class Lineage(Protocol):
    """Following a conversation to a new id, by the client's own records. Both functions may read the disk."""

    def source_of(self, event: Event, environment: Mapping[str, str]) -> Source | None:
        """At a chat's start, and at each prompt in case the start was missed."""

    def successor_of(self, session_id: str) -> str:
        """At a chat's end: the id under which it is about to go on, if any."""


class Installing(Protocol):
    """What `install` puts in its settings. It must not import Django, because each new chat runs `headers.py`."""

    # What the person does once the files are written.
    NEXT_STEP: str
    # Those that move its files. The first moves the settings folder.
    FOLDER_VARIABLES: list[str]

    def settings_folder(self) -> Path: ...

    def parts(self, with_dialogs: bool | None = None) -> list[Part]: ...

    def leftovers(self) -> list[Part]:
        """What the client itself has recorded about our parts, which goes when they do."""

    def checks(self) -> Iterator[Check]:
        """What can keep the parts from working though they are in place."""

    def proxy_of_our_parent(self) -> str:
        """The variable, if any, by which the client that started this process would call us through a proxy."""


class Waking(Protocol):
    """Starting a turn in an idle chat. The async functions use this machine's processes and sockets."""

    # By the name that a chat's `wake_route` holds.
    ROUTES: dict[str, Route]

    def needs_hold(self, chat: Chat) -> bool:
        """Whether nothing could wake the chat once its turn is over."""

    async def discover(self) -> list[OpenChat]: ...

    async def look(self, chats: Sequence[Chat]) -> list[Sighting]: ...

    async def wake(self, chat: Chat, wakeup: Wakeup) -> bool:
        """Write by the chat's route, and say whether the client confirmed it. Refused means that nobody knows."""


@runtime_checkable
class WakingByWaiter(Waking, Protocol):
    """The same, for a client that can leave a hook waiting in the background (`bridge/waking/waiter.py`)."""

    def takes_a_waiter(self, chat: Chat) -> bool: ...

    def route_without_waiter(self, chat: Chat) -> str: ...


class WakingSetting(Protocol):
    """What waking needs in the person's own settings, which `install` only offers. It must not import Django."""

    # By their dotted keys, in a file of JSON with comments.
    VALUES: dict[str, Any]
    # What else they change for the person, in a sentence.
    EFFECT: str
    # If not, they are not offered there.
    WORKS_ON_WINDOWS: bool

    def file(self) -> Path: ...

    def parts(self) -> list[Part]:
        """What is installed only along with them."""


class Troubles(Protocol):
    """Seeing the stops that fire no hook. Without it, a chat's trouble is known by its hooks and its pid."""

    async def look(self, chats: Sequence[Chat], parked: Collection[int]) -> list[Condition]:
        """Called every second or two, so a chat that is idle, or parked in our tools, must cost almost nothing."""

    def record_in(self, transcript: str) -> Record: ...


class Transcripts(Protocol):
    """Listing and reading its chats, whether or not they know of Meat Proxy."""

    APPS: list[App]

    def saved_chat(self, chat_id: str) -> SavedChat | None: ...

    async def activities(self, chats: list[SavedChat]) -> list[Activity]: ...

    def newest_first(self, chat: SavedChat, unread: jsonl.Unread, /) -> Iterator[Entry]: ...


class TranscriptsByLine(Transcripts, Protocol):
    """The same, for a client that appends to a file for each chat, which can be followed."""

    # A line is parsed only if it holds one of these.
    NEEDLES: tuple[bytes, ...]

    def entries(self, row: jsonl.Row) -> list[Entry]: ...


class Steering(Protocol):
    """Sending one of its chats a message from another agent. It needs TranscriptsByLine, where the reply is read."""

    # Its permission modes, in its own words.
    MODES: dict[str, Level]
    DEFAULT_MODE: str

    def rights(self, chat: SavedChat) -> Rights | None:
        """What the chat may do, by its records. None if that is not known."""

    def rights_in(self, mode: str, cwd: str) -> Rights | None:
        """What a chat would be able to do if it were opened now."""

    def rights_as_caller(self, chat: Chat) -> Rights | None:
        """What it is sure to have. That leaves out settings that it read only as it opened, which may be newer."""

    def could_have_written(self, file: SettingsFile) -> bool:
        """Whether one of its chats could have written the file from inside a sandbox, so as to get out of it."""

    def new_chat_id(self) -> str:
        """Empty if the client chooses its own."""

    async def deliver(self, order: Order, held: AsyncExitStack) -> Delivered:
        """Whatever is put on `held` stays open until the reply is in."""


class Launching(Protocol):
    """Opening its own interface in a terminal, as a worker. The chat is known by its id, or else by its folder."""

    PROGRAM: str
    # What can hold a start up before any hook fires: words on the screen, and what to call that dialog.
    START_DIALOGS: dict[str, str]

    def new_chat_id(self) -> str:
        """Empty if the client chooses its own."""

    def arguments(self, start: Start) -> list[str]:
        """They answer no dialog and trust no folder."""

    def choices(self, folder: str) -> list[Rights]:
        """What a new chat there may do by the person's settings, and then in each narrower mode, the widest first."""

    async def stop(self, chat_id: str) -> None:
        """End whatever the chat would go on doing once its terminal is closed."""


class Dialogs(Protocol):
    """Showing its own questions as asks, and passing on an answer from the board."""

    def handlers(self) -> dict[str, Groups]:
        """The hooks that `install --dialogs` adds."""

    async def attend(self, dialog: Dialog, session_id: str) -> None:
        """Stand by a dialog that has opened, or was open when the server started."""


class Desktop(Protocol):
    """What the desktop driver must know of its app. It must not import Django."""

    APP: str
    LABELS: Labels
    # With `{folder}`, and `{marker}` for the text that the composer starts with.
    NEW_CHAT_LINK: str

    def needs_the_window(self, chat: SavedChat, activity: Activity) -> bool:
        """Whether no other route leads into the chat that the person is watching."""


class Goals(Protocol):
    """A chat's standing objective. A client that has it gets the tool CLIENT_goal."""

    def stored_goals(self) -> dict[str, Goal]:
        """By chat id."""

    async def change(self, order: Order) -> str: ...


class Images(Protocol):
    """Making an image in a new chat. A client that has it gets the tool CLIENT_generate_image."""

    # The permission mode of that chat.
    MODE: str

    def request_for(self, prompt: str) -> str: ...

    async def collect(self, order: Order, chat_id: str, answer: str) -> str:
        """Copy the chat's images to the order's folder, and list them."""


STEPS = Capability[Steps]("steps", "{} has no steps of its own.")
LINEAGE = Capability[Lineage]("lineage", "{} does not say which chat a copy was made from.")
INSTALLING = Capability[Installing]("installing", "{} has to be wired by hand. See `meat-proxy config`.")
DIALOGS = Capability[Dialogs]("dialogs", "{}'s own questions cannot be shown on the board. Answer them in the chat.")
WAKING = Capability[Waking]("waking", "{}'s idle chats cannot be found or woken.")
WAKING_SETTING = Capability[WakingSetting]("waking_setting", "{} needs no setting to be woken.")
TROUBLES = Capability[Troubles]("troubles", "{}'s trouble is known only as far as its hooks tell.")
TRANSCRIPTS = Capability[Transcripts]("transcripts", "{}'s chats cannot be listed or read. Use `send` to reach one.")
TRANSCRIPTS_BY_LINE = Capability[TranscriptsByLine](TRANSCRIPTS.module, TRANSCRIPTS.if_absent)
STEERING = Capability[Steering]("steering", "{}'s chats cannot be steered. Use `send` to reach one that has joined.")
LAUNCHING = Capability[Launching]("launching", "{} cannot be launched. Start it yourself, and have it join the room.")
DESKTOP = Capability[Desktop]("desktop", "{} has no desktop app that can be driven.")
GOALS = Capability[Goals]("goals", "{}'s chats have no goals.")
IMAGES = Capability[Images]("images", "{} cannot make images.")
