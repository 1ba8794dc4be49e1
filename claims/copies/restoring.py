"""Bringing a kept copy back, when someone asks. What it replaces is kept too."""

import asyncio
import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from claims import leases, paths, wording
from claims.copies import store, tree, versions, watch
from claims.copies.news import News
from claims.copies.store import Content, NotKept
from claims.models import Copy
from rooms import clock
from rooms.core.database import in_database, write
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.members import names, pauses
from rooms.models import Agent, Chat
from rooms.repositories import checkouts

Source = Copy.Source


@dataclass(frozen=True)
class Asker:
    """With neither a chat nor a name, it is the person."""

    chat: Chat | None
    me: str
    cwd: str

    @property
    def is_person(self) -> bool:
        return not (self.chat or self.me)

    def is_agent(self, holder: Agent) -> bool:
        if holder.chat and self.chat:
            return holder.chat == self.chat
        return holder.key == names.key_of(self.me)


@dataclass
class Restored:
    """One file on its way back, and how that went."""

    path: str
    # In order of preference. The first that differs from the file is brought back, and becomes `copy`.
    candidates: list[Copy]
    copy: Copy | None = None
    content: Content | None = None
    holder: Agent | None = None
    # The copy of what was there before, if anything was.
    replaced: Copy | None = None
    # Why it was not restored. Without a copy or this, it already was as the copy has it.
    problem: str = ""


async def listed(written: Sequence[str], cwd: str) -> list[Copy]:
    """The copies of these files and folders, or all. The newest come first."""
    if written:
        found = await in_database(versions.under, list(chain(*await _meant(written, cwd))))
        return sorted((copy for copies in found.values() for copy in copies), key=lambda copy: -copy.pk)
    return await in_database(lambda: list(Copy.objects.order_by("-pk")))


async def restore(written: Sequence[str], numbers: Sequence[int], asker: Asker) -> list[Restored]:
    if not (written or numbers):
        raise Refused("name a file or a folder to restore. `meat-proxy restore --list` shows what is kept.")
    meant = await _meant(written, asker.cwd)
    holdings = await watch.holdings()
    numbered = await in_database(_numbered, numbers)
    named = [*chain(*meant), *(copy.path for copy in numbered)]
    await watch.look_through(each for each in holdings if any(map(each.tree.claimed.touches, named)))
    files = _by_number(numbered, meant, asker.cwd) if numbered else await in_database(_by_path, meant, asker)
    with watch.restoring([file.path for file in files]):
        places = await asyncio.to_thread(lambda: [_place(file.path) for file in files])
        await in_database(_check_claims, files, places, asker)
        await versions.make_room()
        await asyncio.to_thread(_keep_what_is_there, [file for file in files if not file.problem])
        # Recorded first, so that nothing is replaced that could not be found again.
        await in_database(Copy.objects.bulk_create, [file.replaced for file in files if file.replaced])
        stamps = await asyncio.to_thread(_write, files)
        in_inbox = await in_database(_record, [file for file in files if file.copy], asker)
        for holding in holdings:
            own = {path: stamp for path, stamp in stamps.items() if holding.tree.claimed.covers(path)}
            holding.take_note(own, own)
            holding.unread += in_inbox.get(holding.agent, [])
    return files


async def _meant(written: Sequence[str], cwd: str) -> list[tuple[str, str]]:
    """Each path as named, since it may have been replaced by a link, and then with that link followed."""
    if len(written) > limits.PAGE:
        raise Refused(f"name at most {limits.PAGE} files. A folder stands for all that was lost in it.")
    if not all(written):
        raise Refused("a path is empty. Name a file or a folder.")

    def both(each: str) -> tuple[str, str]:
        real, (folder, name) = checkouts.real_path(each, cwd), os.path.split(each)
        is_plain = name not in ("", ".", "..", "~")
        return str(checkouts.real_path(folder or ".", cwd) / name if is_plain else real), str(real)

    return await asyncio.to_thread(lambda: list(map(both, written)))


def _numbered(numbers: Sequence[int]) -> list[Copy]:
    if len(numbers) > limits.PAGE:
        raise Refused(f"name at most {limits.PAGE} copies.")
    found = Copy.objects.in_bulk([number for number in numbers if 0 < number <= limits.MAX_ID])
    if missing := [number for number in numbers if number not in found]:
        raise Refused(f"there is no copy {missing[0]}. `meat-proxy restore --list` shows what is kept.")
    return list(found.values())


def _by_number(copies: list[Copy], meant: list[tuple[str, str]], cwd: str) -> list[Restored]:
    for copy in copies:
        if meant and not any(paths.covers(path, copy.path) for path in chain(*meant)):
            raise Refused(f"copy {copy.pk} is of {paths.shown(copy.path, cwd)}. Leave out the path, or correct it.")
    if len({copy.path for copy in copies}) < len(copies):
        raise Refused("two of those copies are of one file. Choose one.")
    return [Restored(copy.path, [copy]) for copy in copies]


def _by_path(meant: list[tuple[str, str]], asker: Asker) -> list[Restored]:
    files: dict[str, list[Copy]] = {}
    for path, real in meant:
        if not (found := versions.under([path]) or versions.under([real])):
            raise Refused(
                f"no copy of {paths.shown(path, asker.cwd)} is kept. Copies are made of claimed files with "
                "uncommitted changes. `meat-proxy restore --list` shows what is kept."
            )
        files |= found if found.keys() <= {path, real} else _in_a_folder(found, asker)
    return [Restored(path, _candidates(copies)) for path, copies in sorted(files.items())]


def _in_a_folder(found: dict[str, list[Copy]], asker: Asker) -> dict[str, list[Copy]]:
    """The files that the asker lost, or else that anyone did. Failing that, those that their holder left changed."""
    last = {path: _candidates(copies)[0] for path, copies in found.items()}
    lost = {path: copy for path, copy in last.items() if copy.lost_at}
    own = {path: copy for path, copy in lost.items() if copy.holder and asker.is_agent(copy.holder)}
    chosen = own or lost or {path: copy for path, copy in last.items() if copy.in_place}
    return {path: [copy] for path, copy in chosen.items()}


def _candidates(copies: list[Copy]) -> list[Copy]:
    """The holder's last version. If the file is like that, the holder has worked on since a loss, and means that."""
    holders = [copy for copy in copies if copy.source == Source.HOLDER]
    lost = sorted((copy for copy in copies if copy.lost_at), key=lambda copy: copy.source != Source.HOLDER)
    return [*holders[:1], *lost[:1]] or copies[:1]


def _place(path: str) -> paths.Place:
    return paths.place(Path(path), checkouts.locate(Path(path).parent))


def _check_claims(files: list[Restored], places: list[paths.Place], asker: Asker) -> None:
    """A restore is an edit, so only its holder or the person may make one to a claimed file."""
    for file, place in zip(files, places, strict=True):
        claims = leases.with_a_holder(leases.covering([place]))
        file.holder = claims[0].agent if claims else None
        if own := [claim for claim in claims if asker.is_agent(claim.agent)]:
            pauses.refuse_if_paused(own[0].agent)
        elif claims and not asker.is_person:
            file.problem = f"{wording.describe(claims, asker.cwd)}. Ask the holder to restore it"


def _keep_what_is_there(files: list[Restored]) -> None:
    for file in files:
        try:
            there = _read_replaceable(Path(file.path))
            found = (there.digest, there.mode) if there else None
            if not (copy := next((each for each in file.candidates if (each.digest, each.mode) != found), None)):
                continue
            if not (content := store.get(copy.digest, copy.mode)):
                raise NotKept(f"copy {copy.pk} is missing from {store.folder()}, or damaged")
            if there:
                versions.put(there)
                file.replaced = versions.new(file.path, there, Source.REPLACED, None)
            file.copy, file.content = copy, content
        except NotKept as why:
            file.problem = str(why)


def _read_replaceable(path: Path) -> Content | None:
    if os.path.realpath(path.parent) != str(path.parent):
        raise NotKept("a folder above it has become a link. Move that away first")
    try:
        there = store.read(str(path))
    except NotKept as why:
        raise NotKept(f"what is there now cannot be kept, because {why}. Move that away first") from None
    if there is None and os.path.lexists(path):
        raise NotKept("a folder or a device has its name now. Move that away first")
    return there


def _write(files: list[Restored]) -> dict[str, tree.Stamp | None]:
    for file in files:
        try:
            if file.content:
                Path(file.path).parent.mkdir(parents=True, exist_ok=True)
                store.write(Path(file.path), file.content)
        except OSError as error:
            file.copy, file.problem = None, f"it cannot be written ({error.strerror})"
    return {file.path: tree.stamp(file.path) for file in files if file.copy}


def _record(done: list[Restored], asker: Asker) -> dict[Agent, list[int]]:
    """The restored content is the holder's last version now. Returns the notices put in each holder's inbox."""
    earlier = versions.of([file.path for file in done])
    new = [versions.new(file.path, file.content, Source.HOLDER, file.holder) for file in done if file.content]
    changed = [copy for copy in chain(*earlier.values()) if copy.in_place or copy.lost_at]
    for copy in changed:
        copy.in_place, copy.kept_at, copy.lost_at = False, clock.now() if copy.lost_at else copy.kept_at, None
    told = {file.holder: News(file.holder) for file in done if file.holder and asker.is_person}
    with write():
        versions.record(new, changed, earlier)
        for holder, news in told.items():
            news.of_restoring([file.path for file in done if file.holder == holder])
    return {holder: news.in_inbox for holder, news in told.items()}
