"""Bringing a kept copy back, when someone asks. What it replaces is kept too."""

import asyncio
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from claims import leases, paths, wording
from claims.copies import space, store, tree, versions, watch
from claims.copies.news import News
from claims.copies.store import Content, NotKept
from claims.copies.watch import Holding
from claims.models import Claim, Copy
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
    path: str
    copy: Copy | None = None
    # The copy of what was there before, if anything was.
    replaced: Copy | None = None
    # Why it was not restored. Without a copy or this, it already was as the copy has it.
    problem: str = ""


@dataclass
class _File:
    """One file on its way back."""

    result: Restored
    copies: list[Copy]
    chosen: Copy | None = None
    claims: list[Claim] = field(default_factory=list)
    written: Content | None = None


async def listed(written: Sequence[str], cwd: str) -> list[Copy]:
    """The copies of these files and folders, or all. The newest come first."""
    if written:
        found = await in_database(versions.under, [each for pair in await _meant(written, cwd) for each in pair])
        return sorted((copy for copies in found.values() for copy in copies), key=lambda copy: -copy.pk)
    return await in_database(lambda: list(Copy.objects.order_by("-pk")))


async def restore(written: Sequence[str], numbers: Sequence[int], asker: Asker) -> list[Restored]:
    if not (written or numbers):
        raise Refused("name a file or a folder to restore. `meat-proxy restore --list` shows what is kept.")
    meant = await _meant(written, asker.cwd)
    holdings = await watch.holdings()
    named = [path for pair in meant for path in pair] + await in_database(_paths_of, numbers)
    await watch.look_through(each for each in holdings if any(map(each.tree.claimed.touches, named)))
    files = await in_database(_choose, meant, numbers, asker)
    with watch.restoring([file.result.path for file in files]):
        places = await asyncio.to_thread(lambda: [_place(file.result.path) for file in files])
        await in_database(_check_claims, files, places, asker)
        await space.make_room()
        allowed = [file for file in files if not file.result.problem]
        await asyncio.to_thread(_each, _keep_what_is_there, allowed)
        # Recorded first, so that nothing is replaced that could not be found again.
        await in_database(Copy.objects.bulk_create, [f.result.replaced for f in allowed if f.result.replaced])
        await asyncio.to_thread(_each, _write, [file for file in allowed if file.written])
        done = [file for file in allowed if file.result.copy]
        stamps = await asyncio.to_thread(lambda: {file.result.path: tree.stamp(file.result.path) for file in done})
        told = await in_database(_record, done, asker)
        for holding in holdings:
            _let_know(holding, stamps, told)
    return [file.result for file in files]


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


def _paths_of(numbers: Sequence[int]) -> list[str]:
    return [copy.path for copy in _numbered(numbers)]


def _numbered(numbers: Sequence[int]) -> list[Copy]:
    if len(numbers) > limits.PAGE:
        raise Refused(f"name at most {limits.PAGE} copies.")
    found = Copy.objects.in_bulk([number for number in numbers if 0 < number <= limits.MAX_ID])
    if missing := [number for number in numbers if number not in found]:
        raise Refused(f"there is no copy {missing[0]}. `meat-proxy restore --list` shows what is kept.")
    return list(found.values())


def _choose(meant: list[tuple[str, str]], numbers: Sequence[int], asker: Asker) -> list[_File]:
    cwd = asker.cwd
    if numbers:
        chosen = _numbered(numbers)
        named = [path for pair in meant for path in pair]
        for copy in chosen:
            if named and not any(paths.covers(path, copy.path) for path in named):
                raise Refused(f"copy {copy.pk} is of {paths.shown(copy.path, cwd)}. Leave out the path, or correct it.")
        if len(copies := versions.of([copy.path for copy in chosen])) < len(chosen):
            raise Refused("two of those copies are of one file. Choose one.")
        return [_File(Restored(copy.path), copies[copy.path], copy) for copy in chosen]
    files: dict[str, list[Copy]] = {}
    for path, real in meant:
        if not (found := versions.under([path]) or versions.under([real])):
            raise Refused(
                f"no copy of {paths.shown(path, cwd)} is kept. Copies are made of claimed files with uncommitted "
                "changes. `meat-proxy restore --list` shows what is kept."
            )
        files |= found if found.keys() <= {path, real} else _in_a_folder(found, asker)
    return [_File(Restored(path), copies) for path, copies in sorted(files.items())]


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


def _each(work: Callable[[_File], None], files: list[_File]) -> None:
    for file in files:
        work(file)


def _place(path: str) -> paths.Place:
    return paths.place(Path(path), checkouts.locate(Path(path).parent))


def _check_claims(files: list[_File], places: list[paths.Place], asker: Asker) -> None:
    """A restore is an edit, so only its holder or the person may make one to a claimed file."""
    for file, place in zip(files, places, strict=True):
        file.claims = [claim for claim in leases.covering([place]) if leases.holder_is_there(claim)]
        if own := [claim for claim in file.claims if asker.is_agent(claim.agent)]:
            pauses.refuse_if_paused(own[0].agent)
        elif file.claims and not asker.is_person:
            file.result.problem = f"{wording.describe(file.claims, asker.cwd)}. Ask the holder to restore it"


def _keep_what_is_there(file: _File) -> None:
    path = Path(file.result.path)
    try:
        if os.path.realpath(path.parent) != str(path.parent):
            raise NotKept("a folder above it has become a link. Move that away first")
        try:
            there = store.read(str(path))
        except NotKept as why:
            raise NotKept(f"what is there now cannot be kept, because {why}. Move that away first") from None
        if there is None and os.path.lexists(path):
            raise NotKept("a folder or a device has its name now. Move that away first")
        candidates = [file.chosen] if file.chosen else _candidates(file.copies)
        found = (there.digest, there.mode) if there else None
        if not (copy := next((each for each in candidates if (each.digest, each.mode) != found), None)):
            return
        if not (content := store.get(copy.digest, copy.mode)):
            raise NotKept(f"copy {copy.pk} is missing from {store.folder()}, or damaged")
        if there:
            space.put(there)
            file.result.replaced = versions.new(str(path), there, Source.REPLACED, None)
        file.chosen, file.written = copy, content
    except NotKept as why:
        file.result.problem = str(why)


def _write(file: _File) -> None:
    assert file.written
    path = Path(file.result.path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        store.write(path, file.written)
    except OSError as error:
        file.result.problem = f"it cannot be written ({error.strerror})"
    else:
        file.result.copy = file.chosen


def _record(done: list[_File], asker: Asker) -> dict[int, list[int]]:
    """The restored content is the holder's last version now. Returns the notices put in each holder's inbox."""
    earlier, new, changed = versions.of([file.result.path for file in done]), [], []
    to_tell: dict[Agent, list[str]] = {}
    for file in done:
        assert file.written
        path, holder = file.result.path, file.claims[0].agent if file.claims else None
        new.append(versions.new(path, file.written, Source.HOLDER, holder))
        for copy in earlier.get(path, ()):
            if copy.in_place or copy.lost_at:
                copy.in_place, copy.kept_at, copy.lost_at = False, clock.now() if copy.lost_at else copy.kept_at, None
                changed.append(copy)
        if holder and asker.is_person:
            to_tell.setdefault(holder, []).append(path)
    told = {holder: News(holder) for holder in to_tell}
    with write():
        versions.record(new, changed, earlier)
        for holder, files in to_tell.items():
            told[holder].of_restoring(files)
    return {holder.pk: news.in_inbox for holder, news in told.items()}


def _let_know(holding: Holding, stamps: dict[str, tree.Stamp | None], told: dict[int, list[int]]) -> None:
    own = {path: stamp for path, stamp in stamps.items() if holding.tree.claimed.covers(path)}
    holding.take_note(own, own)
    holding.unread += told.get(holding.agent.pk, [])
