"""Open the windows for secrets and drafts on this screen.

The server starts a worker by itself when it needs one. Run one by hand to choose where the windows appear.
"""

from argparse import Namespace

from meatproxy_site.cli import human
from secrets_gate import worker

EXAMPLE = "meat-proxy runwindows"


def run(options: Namespace) -> None:
    started_by_server = worker.is_child_of_server()
    if not started_by_server:
        human.refuse_in_an_agents_shell("runwindows")
    worker.serve(by_hand=not started_by_server)
