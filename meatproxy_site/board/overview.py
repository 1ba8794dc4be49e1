"""All rooms lists the first few rows of a side panel, so that it opens as quickly for a large team as for a small."""

from meatproxy_site.board.view import View


def is_brief(view: View, panel: str) -> bool:
    """Until the link in board/more_rows.html has been followed."""
    return not view.room and view.params.get("more") != panel
