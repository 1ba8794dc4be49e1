"""Rules for Windows' own copying programs. Each runs the program that does the same."""

import re

from claims.shell.call import Call

# Git Bash doubles the slash.
SWITCH = re.compile(r"//?(-?[a-z]{1,8}\+?)(?::.*)?", re.IGNORECASE)
# With one of these nothing is copied, or only running it would tell what is.
CHOOSY = {"l", "d", "exclude", "xf", "xd", "xo", "xn", "xc", "maxage", "minage"}


def switches_and_paths(call: Call) -> tuple[set[str], list[str]]:
    found = [(word, SWITCH.fullmatch(word)) for word in call.words]
    return {switch[1].lower() for _, switch in found if switch}, [word for word, switch in found if not switch]


def xcopy(call: Call) -> None:
    call.may_write_more()
    switches, paths = switches_and_paths(call)
    if paths and not switches & CHOOSY:
        *sources, target = paths if paths[1:] else [*paths, "."]
        for source in sources:
            if call.is_folder(source):
                copy_folder(call, source, target, switches)
            else:
                call.run(["cp", "--", source, target])


def robocopy(call: Call) -> None:
    call.may_write_more()
    switches, paths = switches_and_paths(call)
    if len(paths) >= 2 and not switches & CHOOSY:
        source, target, *patterns = paths
        copy_folder(call, source, target, switches, patterns)


def copy_folder(call: Call, source: str, target: str, switches: set[str], patterns: list[str] | None = None) -> None:
    program = "mv" if switches & {"mov", "move"} else "cp"
    if switches & {"s", "e", "mir"} and not patterns:
        options = ["--delete"] * bool(switches & {"mir", "purge"}) + ["--remove-source-files"] * (program == "mv")
        call.run(["rsync", *options, "--", f"{source}/", target])
    elif folder := call.path(source):
        names = (name for pattern in patterns or ["*"] for name in call.view.names_matching(folder, pattern))
        files = [file for name in names if not call.is_folder(file := f"{source}/{name}")]
        call.run([program, "--", *files, f"{target}/"])
