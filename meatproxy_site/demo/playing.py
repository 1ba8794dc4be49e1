"""The demo from start to clean-up."""

import asyncio
import signal
import webbrowser
from contextlib import suppress
from threading import Thread

from meatproxy_site.cli.output import show
from meatproxy_site.demo import script, stage
from meatproxy_site.demo.player import LEAD, Player, ServerStopped
from rooms.home.refused import Refused

INTRODUCTION = """\
This demo is scripted: no model is running. The server, the tool calls, the hooks and the guard are real.
It uses a throw-away home, repository and port, and Ctrl+C removes them."""


async def run(pace: float, *, open_browser: bool) -> None:
    """Runs until Ctrl+C, SIGTERM or the terminal's closing."""
    show(INTRODUCTION)
    task = asyncio.create_task(_play(pace, open_browser))

    def stop() -> None:
        if not task.cancelling():  # A second Ctrl+C must not cut the clean-up short.
            task.cancel()

    with suppress(NotImplementedError):  # On Windows, Ctrl+C cancels this task by itself.
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            asyncio.get_running_loop().add_signal_handler(getattr(signal, name), stop)
    with suppress(asyncio.CancelledError):
        await task
    with suppress(OSError):  # The terminal may be gone.
        show("\nThe demo is removed. `meat-proxy install` connects your own agents.")


async def _play(pace: float, open_browser: bool) -> None:
    async with stage.set_up() as scene:
        lead = Player(LEAD, "claude", scene.repository, scene, pace)
        codex = Player("codex", "codex", stage.worktree(scene, "codex"), scene, pace)
        second = Player("claude-2", "claude", stage.worktree(scene, "claude-2"), scene, pace)
        await lead.start("/meat-proxy lead add rate limiting to search")
        await asyncio.gather(codex.start("$meat-proxy listen"), second.start("/meat-proxy listen"))
        show(f"\nHome: {scene.home}\nBoard (this link works once): {scene.sign_in_link}\n")
        if open_browser:  # Some browsers do not return until they are closed.
            Thread(target=webbrowser.open, args=[scene.sign_in_link], daemon=True).start()
        await lead.think()
        try:
            await script.Team(lead, codex, second).play()
        except ServerStopped:
            raise Refused("the demo's server has stopped. Run `meat-proxy demo` again.") from None
