"""The parts of the page that come from git. The page asks for each again and again, and says which version it has."""

import time
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from functools import partial, wraps
from hashlib import sha256
from itertools import accumulate, takewhile
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.template.loader import render_to_string
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from meatproxy_site.board.changes import rows
from rooms.home import limits
from rooms.members import directory, workplaces
from rooms.models import Task
from rooms.repositories.diffs import reading
from rooms.repositories.diffs.files import File, Status, shown_name
from rooms.repositories.diffs.reading import Diff
from rooms.repositories.diffs.shadow import Unreadable
from rooms.work import subjects
from rooms.work.subjects import Subject
from rooms.work.tasks import progress

# For one request. What is left after it is shown plain.
HIGHLIGHTING_S = 1.5
# Lines are asked for as the reader scrolls, from the diff that the list of files was made from.
KEPT_DIFFS = 2
# About two screens. These come with the list, which saves a request and a second layout of all the files.
FIRST_ROWS = 120
# A file with more changed lines is folded at first.
FOLD_LINES = 800
TAGS = {Status.ADDED: "new", Status.DELETED: "deleted"}

_latest: OrderedDict[Subject, Diff] = OrderedDict()


def subject_in(given: QueryDict) -> Subject:
    return subjects.named(directory.existing(given.get("room", "")), given.get("of", ""))


def followed(part: Callable[[Subject], tuple[str, dict[str, Any]]]) -> Callable[[HttpRequest], HttpResponse]:
    """The part returns its version and its context. A version that the page has already is not rendered."""

    @wraps(part)
    def view(request: HttpRequest) -> HttpResponse:
        try:
            version, context = part(subject := subject_in(request.GET))
        except Unreadable as refusal:
            version, context = refusal.reason, {"why_not": shown_name(refusal.reason)}
        version = sha256(ascii(version).encode()).hexdigest()[:16]
        if request.GET.get("have") == version:
            return HttpResponse(status=204)
        html = render_to_string(f"board/changes/{part.__name__}.html", context | {"subject": subject})
        return HttpResponse(html, headers={"Version": version})

    return view


@followed
def files(subject: Subject) -> tuple[str, dict[str, Any]]:
    diff = _read(subject)
    shown = sorted(sorted(diff.files, key=lambda file: not file.patch)[: reading.MAX_FILES], key=lambda file: file.path)
    # The template calls it, so a look that finds nothing new does not.
    context = {"diff": diff, "files": partial(_listed, shown), "more": len(diff.files) - len(shown)}
    return f"{diff.version} {diff.checkout} {diff.branch} {diff.since} {diff.left_out}", context


@followed
def counts(subject: Subject) -> tuple[str, dict[str, Any]]:
    diff = subject.work().diff()
    return f"{len(diff.files)} {diff.added} {diff.removed}", {"diff": diff}


@followed
def merging(subject: Subject) -> tuple[str, dict[str, Any]]:
    """What a merge would meet and, once a task is accepted, how to make it."""
    work, task = subject.work(), subject.task
    place = work.place
    neighbours = {each.place.root: each.name for each in workplaces.beside(subject.room, place.checkout)}
    found = place.conflicts(neighbours)
    context: dict[str, Any] = {
        "branch": place.base.branch,
        "with_base": found.with_base,
        "with_others": [(neighbours[root], paths) for root, paths in found.with_checkouts.items() if paths],
        "unknown": [neighbours[root] for root, paths in found.with_checkouts.items() if paths is None],
    }
    if task and task.status == Task.Status.DONE:
        context |= {"is_accepted": True, "commands": " &&\n".join(place.merge_commands(task.title, work.has))}
        context["changed_since"] = progress.submitted_work(task).since(task.submitted)
    return repr(context), context


def lines(request: HttpRequest) -> JsonResponse:
    """The rows of some files, by their ids."""
    subject, wanted = subject_in(request.GET), set(request.GET.getlist("file")[: limits.PAGE])
    if not ((diff := _latest.get(subject)) and diff.version == request.GET.get("version")):
        diff = _read(subject)
    until = time.monotonic() + HIGHLIGHTING_S
    chosen = (file for file in diff.files if _id_of(file) in wanted)
    return JsonResponse({_id_of(file): {"version": file.version, "html": rows.render(file, until)} for file in chosen})


def _read(subject: Subject) -> Diff:
    diff = _latest[subject] = subject.work().diff()
    with suppress(KeyError):  # Another request's thread has dropped it.
        _latest.move_to_end(subject)
        while len(_latest) > KEPT_DIFFS:
            _latest.popitem(last=False)
    return diff


def _listed(files: list[File]) -> list[dict[str, Any]]:
    listed, until = list(map(_described, files)), time.monotonic() + HIGHLIGHTING_S
    above = accumulate((file.length for file in files), initial=0)
    for file, entry, _ in zip(files, listed, takewhile(lambda count: count < FIRST_ROWS, above), strict=False):
        entry["lines"] = "" if entry["is_folded"] else rows.render(file, until)
    return listed


def _described(file: File) -> dict[str, Any]:
    folder, slash, base_name = file.name.rpartition("/")
    return {
        "name": file.name,
        "old_name": file.old_name,
        "status": file.status.value,
        "version": file.version,
        "unshown": file.unshown and file.unshown.value,
        "tags": list(filter(None, (TAGS.get(file.status), file.remark))),
        "counts": _counted(file),
        "id": _id_of(file),
        "folder": folder + slash,
        "base_name": base_name,
        "is_folded": file.added + file.removed > FOLD_LINES,
        "rows": min(file.length, rows.MAX_ROWS),
    }


def _counted(file: File) -> SafeString:
    """A template that is included twice for each of 500 files would cost more than git does."""
    both = (("plus", "+", file.added), ("minus", "\N{MINUS SIGN}", file.removed))
    shown = format_html_join(" ", '<span class="{}">{}{}</span>', (each for each in both if each[2]))
    return format_html('<span class="changes-counts">{}</span>', shown)


def _id_of(file: File) -> str:
    return f"file-{sha256(ascii(file.path).encode()).hexdigest()[:12]}"
