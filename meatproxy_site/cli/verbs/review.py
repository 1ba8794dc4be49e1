"""Review your agents' commit messages: install a commit-msg hook that opens each in your editor.

Hooks that are already there keep running, and your own commits are left alone.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from secrets_gate.programs import commit_hook

EXAMPLE = "meat-proxy review ~/code/ember"


def add_arguments(parser: ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("repository", nargs="?", type=Path, help="default: the one you are in")
    where.add_argument("--global", dest="everywhere", action="store_true", help="for all your repositories")
    parser.add_argument("--remove", action="store_true", help="remove the hook and put back what was there")


def run(options: Namespace) -> None:
    repository = None if options.everywhere else options.repository or Path()
    if options.remove:
        hook = commit_hook.remove(repository)
        print(f"Removed {hook}." if hook else "The hook was not installed there.")
        return
    print(f"Installed {commit_hook.install(repository)}.")
    if options.everywhere and not commit_hook.takes_configured_hooks():
        print("Before git 2.54, a repository that sets its own core.hooksPath, as husky does, will not run it.")
