"""Which versions of a file are kept, for how long, and in how much room."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import timedelta

from django.db.models import Exists, F, OuterRef, Q

from claims import paths
from claims.copies import store
from claims.copies.store import Content, NotKept
from claims.models import Claim, Copy, beneath
from rooms import clock
from rooms.core.database import in_database, write
from rooms.models import Agent

# Long enough to notice a loss after a holiday.
MAX_AGE = timedelta(days=14)
MAX_TOTAL_BYTES = 1 << 30
# Pruning for size stops here, so that it is not due again at once.
PRUNED_BYTES = MAX_TOTAL_BYTES * 3 // 4
# Of one file from one source, not counting those that were lost. Git is for a longer history.
MAX_VERSIONS = 10
# Every small file takes a block.
BLOCK_BYTES = 4096
# Within every database's limit on a query's parameters.
BATCH = 500
CHANGING = ("in_place", "lost_at", "kept_at", "source", "holder_id", "holder_name")

_used = 0
_written_since_pruning = 0


def new(path: str, content: Content, source: Copy.Source, holder: Agent | None) -> Copy:
    """Not yet saved. It is in place, unless a restore is about to replace it."""
    return Copy(
        name=os.fsencode(path),
        key=paths.index_key(path),
        digest=content.digest,
        size=len(content.data),
        mode=content.mode,
        source=source,
        holder=holder,
        holder_name=holder.name if holder else "",
        in_place=source != Copy.Source.REPLACED,
    )


def of(files: Collection[str]) -> dict[str, list[Copy]]:
    """Each file's copies, the newest first."""
    keys = list(set(map(paths.index_key, files)))
    batches = (Copy.objects.filter(key__in=keys[start : start + BATCH]) for start in range(0, len(keys), BATCH))
    return _by_path(copy for batch in batches for copy in batch)


def under(found: Sequence[str]) -> dict[str, list[Copy]]:
    """The same for these files and all that is in these folders."""
    copies = Copy.objects.filter(beneath(found))
    return _by_path(copy for copy in copies if any(paths.covers(path, copy.path) for path in found))


def _by_path(copies: Iterable[Copy]) -> dict[str, list[Copy]]:
    found = defaultdict(list)
    for copy in sorted(copies, key=lambda copy: -copy.pk):
        found[copy.path].append(copy)
    return dict(found)


def in_place(holder_id: int) -> list[str]:
    """The files that were as this agent's copies have them when they were last looked at."""
    return [copy.path for copy in Copy.objects.filter(holder_id=holder_id, in_place=True).only("name")]


def record(new: Sequence[Copy], changed: Sequence[Copy], earlier: dict[str, list[Copy]]) -> None:
    surplus = []
    for copy in new:
        alike = [old for old in earlier.get(copy.path, ()) if old.source == copy.source and not old.lost_at]
        surplus += [old.pk for old in alike[MAX_VERSIONS - 1 :] if not old.left_by_id]
    with write():
        for copy in changed:
            fields = {name: getattr(copy, name) for name in CHANGING}
            Copy.objects.filter(pk=copy.pk).update(**fields)
        Copy.objects.bulk_create(new, BATCH)
        _delete(surplus)


def put(content: Content) -> None:
    """Store its bytes, if there is room."""
    global _used, _written_since_pruning
    size = max(len(content.data), BLOCK_BYTES)
    _written_since_pruning += size
    if _used + size > MAX_TOTAL_BYTES:
        raise NotKept(f"the copies have reached their limit of {MAX_TOTAL_BYTES >> 20:,} MiB")
    store.put(content)
    _used += size


async def make_room() -> None:
    """Before copying. It prunes once half of the room that pruning leaves has been asked for."""
    if _written_since_pruning > (MAX_TOTAL_BYTES - PRUNED_BYTES) // 2:
        await prune()


async def prune() -> None:
    global _used, _written_since_pruning
    _written_since_pruning = 0
    sizes = await in_database(_prune_rows)
    await asyncio.to_thread(store.remove_all_but, sizes)
    _used = sum(sizes.values())


def _prune_rows() -> dict[str, int]:
    """Drop what is too old, and then what there is no room for. Returns the size of each content that stays.

    The copy of a file that is still claimed always stays. Of the rest, those that were lost go last.
    """
    claim = Claim.objects.filter(agent=OuterRef("holder"), created_at__lte=OuterRef("kept_at"))
    is_needed = Q(Exists(claim), in_place=True)
    with write():
        long_ago = clock.now() - MAX_AGE
        Copy.objects.filter(kept_at__lt=long_ago).exclude(lost_at__gte=long_ago).exclude(is_needed).delete()
        sizes = dict(Copy.objects.filter(is_needed).values_list("digest", "size"))
        total, surplus = sum(sizes.values()), []
        by_worth = Copy.objects.exclude(is_needed).order_by(F("lost_at").desc(nulls_last=True), "-in_place", "-pk")
        for pk, digest, size in by_worth.values_list("pk", "digest", "size"):
            if digest in sizes:
                continue
            if total + size > PRUNED_BYTES:
                surplus.append(pk)
            else:
                sizes[digest], total = size, total + size
        _delete(surplus)
    return sizes


def _delete(ids: Sequence[int]) -> None:
    for start in range(0, len(ids), BATCH):
        Copy.objects.filter(pk__in=ids[start : start + BATCH]).delete()
