"""Rules for the git commands that bring in commits. Git refuses them over uncommitted work, but for these ways."""

from claims.shell.call import Call, Options
from claims.shell.commands.git import harms
from claims.shell.commands.git.harms import DISCARDS, Harm
from claims.shell.commands.git.settings import ask, chosen
from claims.shell.effects import Work

STRATEGY = "-s --strategy -X --strategy-option"
FLAGS = "--autostash --no-autostash --abort --skip --continue --quit"


def autostash(call: Call, name: str, options: Options, *settings: str) -> None:
    if chosen(call, options, "autostash", *settings):
        Harm("stash away", f"{name} --no-autostash").note(call, f"{name} --autostash", Work.TRACKED)


def is_resumed(call: Call, name: str, options: Options, resets: Work) -> bool:
    """Whether it goes on with, or gives up, one that is under way. Giving up resets the files."""
    call.may_write_more()
    for flag in ("--abort", "--skip"):
        if options.has(flag):
            DISCARDS.note(call, f"{name} {flag}", resets)
    return options.has("--abort --skip --continue --quit --edit-todo --show-current-patch")


def merge(call: Call) -> None:
    options = call.options(f"{STRATEGY} -m --message -F --file", flags=FLAGS)
    harms.makes(call, "commit")
    if not is_resumed(call, "git merge", options, Work.STAGED):
        autostash(call, "git merge", options, "merge.autoStash")
        for revision in options.operands:
            harms.overwrites_ignored(call, "git merge", revision)


def rebase(call: Call) -> None:
    """A plain one keeps every commit's work. One that picks among them, or leaves some behind, may not."""
    options = call.options(f"{STRATEGY} --onto -x --exec", flags=f"{FLAGS} --interactive --root")
    if is_resumed(call, "git rebase", options, Work.TRACKED):
        return
    autostash(call, "git rebase", options, "rebase.autoStash")
    for line in options.all("-x --exec"):
        call.script(line)
    upstream, onto = [*options.operands, "@{upstream}"][0], options.last("--onto")
    harms.overwrites_ignored(call, "git rebase", onto or upstream)
    if options.operands[1:]:
        harms.switches(call, options.operands[1])
    if options.has("-i --interactive --autosquash"):
        harms.rewinds(call, "git rebase -i", "HEAD~999999" if options.has("--root") else upstream)
    elif onto and not upstream.startswith("-"):
        harms.undoes(call, "git rebase --onto", "commit", [upstream, f"^{onto}"], anywhere=False)


def pull(call: Call) -> None:
    call.may_write_more()
    options = call.options(STRATEGY, flags=f"{FLAGS} --rebase --no-rebase")
    branch = ask(call, "symbolic-ref", "-q", "--short", "HEAD").strip()
    rebases = options.has("-r") or chosen(call, options, "rebase", f"branch.{branch}.rebase", "pull.rebase")
    autostash(call, "git pull", options, "pull.autoStash", "rebase.autoStash" if rebases else "merge.autoStash")
    harms.makes(call, "commit")


def sequencer(name: str, call: Call) -> None:
    harms.makes(call, "commit")
    is_resumed(call, name, call.options(flags=FLAGS), Work.STAGED)


def merge_file(call: Call) -> None:
    options = call.options("-L")
    if not options.has("-p --stdout"):
        call.writes(options.operands[:1])


def bisect(call: Call) -> None:
    call.may_write_more()
    if list(call.words[:1]) == ["run"]:
        call.run(call.words[1:])
