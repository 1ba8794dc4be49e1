"""What the guard adds to a shell command's hooks, through a real server: `python -m tests.bench.guard`."""

import tests.support.isolation  # isort: skip

import time
from statistics import median, quantiles

from tests.support.claims.project import CLAIMED, harmed, labelled, make_project, write
from tests.support.claims.shell import bash
from tests.support.servers import Unprepared

ROUNDS = 2
READ = {"tool_name": "Read", "tool_input": {"file_path": "README.md"}}
LARGE_FOLDER = 5_000


def hooks_ms(chat, use):
    """Both hooks of one call, without the start of the hook's own process, which the guard does not affect."""
    start = time.perf_counter()
    chat.hook("PreToolUse", **use)
    before = time.perf_counter()
    chat.hook("PostToolUse", **use)
    return 1000 * (before - start), 1000 * (time.perf_counter() - before)


def added(chat, commands):
    """Each command's cost over a Read, which the guard does not look at, measured next to it."""
    for command in commands * ROUNDS:
        plain, guarded = hooks_ms(chat, bash(command) | READ), hooks_ms(chat, bash(command))
        yield guarded[0] - plain[0], guarded[1] - plain[1], sum(guarded) - sum(plain)


def report(title, chat, commands):
    before, after, both = zip(*added(chat, commands), strict=True)
    print(
        f"{title}: median {median(both):+.1f} ms ({median(before):+.1f} before, {median(after):+.1f} after),"
        f" 90th percentile {quantiles(both, n=10)[-1]:+.1f} ms"
    )


def main():
    project = make_project(tests.support.isolation.ROOT / "ember")
    harmful, harmless = labelled("harmful"), labelled("harmless")
    print(f"caught {sum(bool(harmed(command, project)) for command in harmful)} of {len(harmful)} harmful commands")
    print(f"denied {sum(bool(harmed(command, project)) for command in harmless)} of {len(harmless)} harmless ones")
    with Unprepared(tests.support.isolation.ROOT / "proxy") as server:
        claude, codex = server.chat("claude", project).join(), server.chat("codex", project)
        report("no claims", claude, harmless)
        codex.claim(*CLAIMED)
        report("another agent holds 4 claims", claude, harmless)
        report("  `git reset --hard`, denied", claude, ["git reset --hard"] * 10)
        write(project, {f"web/parts/{number // 50}/{number}.ts": "" for number in range(LARGE_FOLDER)})
        report(f"  one of them on {LARGE_FOLDER:,} files", claude, harmless)


if __name__ == "__main__":
    main()
