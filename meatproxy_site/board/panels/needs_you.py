from meatproxy_site.board import needs
from meatproxy_site.board.extensions import page
from meatproxy_site.board.view import View


@page(needs.PAGE, "Needs you", "board/needs.html", order=0)
def needs_you(view: View) -> None:
    """The frame fills this page itself, from the queue that it has already read for the count."""
