"""Rules for the git commands that print. Where the next command needs the names, the server runs the search itself."""

from claims.shell.call import Call
from claims.shell.commands.files import ARCHIVE
from claims.shell.commands.git.settings import ask, repository
from claims.shell.commands.listings import listing
from claims.shell.effects import UNKNOWN, Output

# No option that starts a program or writes a file is among these.
GREP_UNDERSTOOD = "-l --name-only --files-with-matches -e -E -F -P -w -i -I -z"
LS_FILES_UNDERSTOOD = "-z -m --modified -o --others -c --cached -i --ignored --exclude-standard"
DIFF_UNDERSTOOD = "-z -R --cached --staged --diff-filter --name-only --binary --no-color"


def prints(call: Call) -> None:
    call.writes(call.options("--output").all("--output"))


def rev_parse(call: Call) -> Output | None:
    if list(call.words) == ["--show-toplevel"]:
        return lambda: str(call.view.disk.checkout(call.cwd).root) if call.cwd else UNKNOWN
    return None


def ls_files(call: Call) -> Output | None:
    return names(call, "ls-files", "-z") if is_understood(call, LS_FILES_UNDERSTOOD) else None


def grep(call: Call) -> Output | None:
    lists = call.options("-e").has("-l --name-only --files-with-matches")
    return names(call, "grep", "-z") if lists and is_understood(call, GREP_UNDERSTOOD, "-e") else None


def diff(call: Call) -> Output | None:
    prints(call)
    if not is_understood(call, DIFF_UNDERSTOOD):
        return None
    if call.options().has("--name-only"):
        return names(call, "diff", "-z")
    changed = names(call, "diff", "-z", "--name-only", from_top=True)
    return lambda: "".join(f"--- a/{name}\n+++ b/{name}\n" for name in changed().splitlines())


def archive(call: Call) -> Output | None:
    options = call.options("-o --output --format --prefix --remote")
    call.writes(options.all("-o --output"))
    if options.has("--prefix --remote") or UNKNOWN in "".join(options.operands):
        return None
    return lambda: ARCHIVE + claimed(call, ask(call, "ls-tree", "-rz", "--name-only", "--", *options.operands))


def is_understood(call: Call, known: str, valued: str = "") -> bool:
    return set(call.options(valued).values) <= set(known.split()) and UNKNOWN not in "".join(call.words)


def names(call: Call, *arguments: str, from_top: bool = False) -> Output:
    return lambda: claimed(call, ask(call, *arguments, *call.words), from_top=from_top)


def claimed(call: Call, printed: str, *, from_top: bool = False) -> str:
    where = repository(call)
    start = where and (where.top if from_top else where.folder)
    return listing(name for name in printed.split("\0") if name and call.view.claimed.covers(f"{start}/{name}"))
