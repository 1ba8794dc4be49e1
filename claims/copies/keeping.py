"""What to do about claimed files that have changed: copy the uncommitted ones, and note whose work was displaced.

It reads the disk and runs git, and leaves the database to its caller.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from claims import paths
from claims.copies import git, store, versions
from claims.copies.store import Content, NotKept
from claims.copies.tree import Stamp, Tree, stamp
from claims.guard.trespasses import FIRST_SIGHT, Blame, Holder, Trespass
from claims.models import Copy
from claims.paths import Place
from rooms import clock
from rooms.models import Agent
from rooms.repositories import checkouts, volumes

# For one agent. More than this is a data set or build output that git was not told to ignore.
MAX_KEPT_FILES = 5_000

# What a formatter adds and takes away.
LAYOUT = b" \t\r\n\"'(),;"

Source = Copy.Source
SOURCES = {Holder.YES: Source.HOLDER, Holder.MAYBE: Source.UNSURE, Holder.NO: Source.OTHER}
# Files as they were at a moment that has passed.
Captured = dict[str, tuple[Stamp, Content]]


def capture(files: Iterable[str]) -> Captured | None:
    """None unless every one of them can be kept."""
    try:
        found = {path: (stamp(path), store.read(path)) for path in files}
    except NotKept:
        return None
    captured = {path: (now, content) for path, (now, content) in found.items() if now and content}
    return captured if len(captured) == len(found) else None


@dataclass
class Outcome:
    stamps: dict[str, Stamp | None] = field(default_factory=dict)
    # The files that are now as a copy has them.
    in_place: list[str] = field(default_factory=list)
    new: list[Copy] = field(default_factory=list)
    changed: list[Copy] = field(default_factory=list)
    trespasses: list[Trespass] = field(default_factory=list)
    # Files, by the reason why they have no copy.
    not_kept: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


@dataclass
class Keeper:
    holder: Agent
    tree: Tree
    # Each file's copies so far, the newest first.
    copies: dict[str, list[Copy]]
    # How many more files may be kept.
    spare: int
    # These are not read from the disk again.
    captured: Captured
    outcome: Outcome = field(default_factory=Outcome)

    def handle(self, files: Iterable[str], blame_for: Callable[[Place, Stamp | None], Blame]) -> Outcome:
        locate = cache(checkouts.locate)
        by_checkout: defaultdict[str, dict[Place, Blame]] = defaultdict(dict)
        for path in sorted(files):
            now = self.captured[path][0] if path in self.captured else stamp(path)
            if now != self.tree.stamps.get(path) or (now is None and self._in_place(path)):
                self.outcome.stamps[path] = now
                checkout = locate(Path(path).parent)
                # Outside a repository, every folder is a checkout of its own, and git has nothing to say of any.
                top = str(checkout.root) if checkout.branch else ""
                place = paths.place(Path(path), checkout)
                by_checkout[top][place] = blame_for(place, now)
        for top, blames in by_checkout.items():
            self._handle_checkout(top, blames)
        return self.outcome

    def _handle_checkout(self, top: str, blames: dict[Place, Blame]) -> None:
        # What the holder has just edited is taken to be uncommitted, which spares the usual edit a run of git.
        unsure = {place.path for place, blame in blames.items() if self._may_be_committed(place.path, blame)}
        status = git.status(Path(top), unsure) if top and unsure else None
        found = []
        for place, blame in blames.items():
            path, is_work = place.path, True
            if status and path in unsure:
                if self._is_build_output(path, status):
                    continue
                is_work = status.uncommitted.covers(path) or status.ignored.covers(path)
            if trespass := self._handle_file(place, blame, is_work):
                found.append(trespass)
        committed = already_committed(top, [trespass.lost for trespass in found if trespass.lost])
        renamed = {copy.digest for copy in self.outcome.new}
        for trespass in found:
            lost, is_holders = trespass.lost, trespass.blame.holder == Holder.YES
            if lost and lost not in committed and not (is_holders and lost.digest in renamed):
                lost.lost_at = clock.now()
            else:
                trespass.lost = None
            if trespass.lost or not is_holders:
                self.outcome.trespasses.append(trespass)

    def _may_be_committed(self, path: str, blame: Blame) -> bool:
        return bool(self.outcome.stamps[path] or path in self.tree.stamps) and not blame.is_holders_edit

    def _is_build_output(self, path: str, status: git.Status) -> bool:
        """Ignored by git, unless that is what was claimed, or the holder has worked on it."""
        ignored, claimed = status.ignored.covering(path), self.tree.claimed.covering(path)
        if not ignored or self._in_place(path) or (claimed and paths.covers(ignored[-1], claimed[0])):
            return False
        self.tree.ignored.add(str(ignored[-1]))
        if str(ignored[-1]) != path:
            self.outcome.stamps[path] = None  # Its folder is not entered again.
        return True

    def _handle_file(self, place: Place, blame: Blame, is_work: bool) -> Trespass | None:
        path, content, is_unreadable = place.path, None, False
        before = self._in_place(path)
        try:
            if is_work or before:
                content = self.captured[path][1] if path in self.captured else store.read(path)
        except NotKept as why:
            is_unreadable = True
            if is_work and not (before and blame.holder == Holder.NO):
                self.outcome.not_kept[str(why)].append(path)
        is_same = bool(before and content and before.digest == content.digest)
        if before and content and is_same and before.mode == content.mode:
            self._keep_using(before, blame)
            return None
        if before:
            # A client's own hook may run a formatter just after each edit, outside any tool call.
            is_same |= bool(content and is_work and not blame.others and _is_reformatted(before, content))
            before.in_place = False
            self.outcome.changed.append(before)
            self.spare += 1
        if content and is_work:
            is_as_before = before and is_same and blame.holder != Holder.YES
            self._keep(path, content, Source(before.source) if before and is_as_before else SOURCES[blame.holder])
        is_wiped = not (is_work and (content or is_unreadable))
        if is_same or blame is FIRST_SIGHT or not self._is_news(path, blame, before, is_wiped):
            return None
        return Trespass(place, blame, before if before and self._is_loss(before, is_wiped) else None, is_wiped)

    def _is_news(self, path: str, blame: Blame, before: Copy | None, is_wiped: bool) -> bool:
        if is_wiped and blame.explains_wipe:
            return False
        if blame.holder == Holder.YES:
            return is_wiped
        was, now = self.tree.stamps.get(path), self.outcome.stamps[path]
        is_rewritten = not (was and now and (was.size, was.written_ns) == (now.size, now.written_ns))
        return bool(before or (blame.others and is_rewritten))

    def _is_loss(self, displaced: Copy, is_wiped: bool) -> bool:
        """What someone else wrote counts only when it vanishes, and not if it was the wreck of an earlier loss."""
        if displaced.source != Source.OTHER:
            return True
        holders = next((copy for copy in self.copies[displaced.path] if copy.source != Source.OTHER), None)
        return is_wiped and not (holders and holders.lost_at and not _has_most_of(displaced, holders))

    def _in_place(self, path: str) -> Copy | None:
        return next((copy for copy in self.copies.get(path, ()) if copy.in_place), None)

    def _keep_using(self, copy: Copy, blame: Blame) -> None:
        """The copy is still right. It may be from an earlier claim, and now belongs to this one."""
        self.outcome.in_place.append(copy.path)
        if blame is FIRST_SIGHT:
            copy.holder, copy.holder_name, copy.kept_at = self.holder, self.holder.name, clock.now()
            copy.source = Source.HOLDER
            self.outcome.changed.append(copy)

    def _keep(self, path: str, content: Content, source: Source) -> None:
        try:
            if self.spare <= 0:
                raise NotKept(f"your claims hold over {MAX_KEPT_FILES:,} uncommitted files")
            versions.put(content)
        except NotKept as why:
            self.outcome.not_kept[str(why)].append(path)
        else:
            self.spare -= 1
            self.outcome.in_place.append(path)
            self.outcome.new.append(versions.new(path, content, source, self.holder))


def _data(copy: Copy) -> bytes:
    content = store.get(copy.digest, copy.mode)
    return content.data if content else b""


def _is_reformatted(copy: Copy, content: Content) -> bool:
    kept = _data(copy).translate(None, LAYOUT)
    return bool(kept) and kept == content.data.translate(None, LAYOUT)


def _has_most_of(later: Copy, earlier: Copy) -> bool:
    lines = set(_data(earlier).splitlines())
    return 2 * len(lines.intersection(_data(later).splitlines())) > len(lines)


def already_committed(top: str, copies: list[Copy]) -> set[Copy]:
    """A copy that has been committed since it was made is no loss."""
    if not (top and copies):
        return set()
    committed = git.committed(Path(top), [copy.path for copy in copies], min(copy.kept_at for copy in copies))
    return {copy for copy in copies if (volumes.folded(copy.path), git.blob_id(_data(copy))) in committed}
