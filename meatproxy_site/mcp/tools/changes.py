"""changes."""

import asyncio
from typing import Annotated

from pydantic import Field

from meatproxy_site.mcp.tools import Answer, as_caller
from rooms.core.tools import READS, tool
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.repositories.diffs import merging, texts
from rooms.repositories.diffs.files import shown_name
from rooms.work import subjects

# About 6,000 tokens, so that a reviewer can stop after the list and the first files.
PAGE_BYTES = 24_000


@tool("team", READS, is_repeatable=True)
async def changes(
    of: Annotated[str, Field(description="A name, or a task such as T3")], room: str = "", page: int = 1, path: str = ""
) -> Answer:
    """List the changed files, then their diff: commits, edits and new files."""
    name, work = await as_caller(subjects.asked_for, room, of)
    page_bytes = min(PAGE_BYTES, limits.rows_bytes())

    def read() -> Answer:
        diff = work.diff()
        files = diff.under(path)
        if diff.files and not files:
            raise Refused(f"{name} has changed nothing at {path[:200]!r}. Leave path out to list the files.")
        heading = f"{name} in {shown_name(str(diff.checkout))}: {texts.summary(diff)}."
        if work.how_to_commit(name):
            heading += f" {merging.UNCOMMITTED}"
        pages = texts.pages(heading, files, page_bytes)
        if not 1 <= page <= len(pages):
            raise Refused(f"page must be from 1 to {len(pages)}, not {page}.")
        more = f" Call again with page={page + 1}, or with a path." if page < len(pages) else ""
        # The pages are cut afresh at each call, so the reader has to see when they no longer fit together.
        foot = f"\nPage {page} of {len(pages)}, of version {diff.version[:7]}.{more}" if len(pages) > 1 else ""
        return Answer(pages[page - 1] + foot, texts.data(diff))

    return await asyncio.to_thread(read)
