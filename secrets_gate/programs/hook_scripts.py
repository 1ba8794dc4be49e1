"""The shell scripts that `meat-proxy review` gives git as hooks.

`in_a_chat` is a test, in sh, that passes in the shell of any client.
"""

import shlex

from rooms.home import command_lines, interpreter

SIGNATURE = "# Written by `meat-proxy review`."
ABORT = 75  # Python's own failures exit with 1 or 2, and a broken install must not stop commits.

# Every hook that git looks for in its hooks folder.
NAMES = (
    *("applypatch-msg", "pre-applypatch", "post-applypatch", "pre-commit", "pre-merge-commit", "prepare-commit-msg"),
    *("commit-msg", "post-commit", "pre-rebase", "post-checkout", "post-merge", "pre-push", "post-rewrite"),
    *("pre-receive", "update", "proc-receive", "post-receive", "post-update", "push-to-checkout", "pre-auto-gc"),
    *("reference-transaction", "post-index-change", "sendemail-validate"),
    *("p4-changelist", "p4-prepare-changelist", "p4-post-changelist", "p4-pre-submit"),
)
LFS_NAMES = ("pre-push", "post-checkout", "post-commit", "post-merge")

REVIEW = """\
if {in_a_chat} || [ "$HERMES_AGENT" = true ]; then
    if [ -z "$COMMIT_REVIEWED" ]; then
        {program} "$1"
        [ $? != {abort} ] || exit 1
        export COMMIT_REVIEWED=1
    fi
fi
"""

FORWARD = f"""\
name=${{0##*/}} here=${{0%/*}}

# `git lfs install --force` writes over these, which would cut every repository off from its own.
for other in {" ".join(LFS_NAMES)}; do
    line=
    {{ read -r line; read -r line; }} 2>/dev/null <"$here/$other"
    case $line in "command -v git-lfs "*) cp "$here/update" "$here/$other" ;; esac
done

common=$(git rev-parse --git-common-dir 2>/dev/null) || exit 0
folder=$(git config --type=path --get-all core.hooksPath | grep -vFx "$here" | tail -n 1)
folder=${{folder:-$common/hooks}}

# Git LFS installs its hooks whenever it is used, but it finds these in their place. So it is shown the right folder.
case $name in {"|".join(LFS_NAMES)})
    if [ ! -e "$folder/$name" ] && git config filter.lfs.clean >/dev/null; then
        if [ -d "$common/lfs" ] || git config lfs.storage >/dev/null; then
            mkdir -p "$folder" && git -c core.hooksPath="$(cd "$folder" && pwd)" lfs update </dev/null >/dev/null 2>&1
            [ -e "$folder/$name" ] || ! command -v git-lfs >/dev/null || exec git lfs "$name" "$@"
        fi
    fi
esac

[ ! -x "$folder/$name" ] || exec "$folder/$name" "$@"

# Git leaves its own work to these two wherever they exist.
case $name in
proc-receive)
    echo "cannot find hook 'proc-receive'" >&2
    exit 1 ;;
push-to-checkout)
    GIT_DIR=$(git rev-parse --absolute-git-dir) && cd "$GIT_WORK_TREE" || exit 1
    head=$(git rev-parse -q --verify HEAD || git hash-object -t tree --stdin </dev/null)
    git update-index -q --ignore-submodules --refresh
    if ! git diff-files --quiet --ignore-submodules || ! git diff-index --quiet --cached --ignore-submodules "$head" --
    then
        echo "Working directory has staged or unstaged changes" >&2
        exit 1
    fi
    exec git read-tree -u -m "$1" ;;
esac
"""


def in_place_of(kept_folder: str, in_a_chat: str) -> str:
    """Reviews, then runs the commit-msg hook that was moved to this neighbouring folder."""
    kept = f'"$(dirname "$0")"/../{shlex.quote(kept_folder)}/commit-msg'
    return _script(_review(in_a_chat), f'next={kept}\n[ ! -x "$next" ] || exec "$next" "$@"\n')


def forwarding(name: str, in_a_chat: str) -> str:
    """For a folder that core.hooksPath names: runs the hook that git would have run without it."""
    return _script(_review(in_a_chat) if name == "commit-msg" else "", FORWARD)


def configured(in_a_chat: str) -> str:
    """For git's settings to name. Git runs the repository's own hook as well, which may be the review again."""
    own = '"$(git rev-parse --git-path hooks/commit-msg)"'
    return _script(f"! grep -qsF {shlex.quote(SIGNATURE)} {own} || [ ! -x {own} ] || exit 0\n", _review(in_a_chat))


def _review(in_a_chat: str) -> str:
    program = command_lines.for_sh(interpreter.running("secrets_gate.commit_review"))
    return REVIEW.format(in_a_chat=in_a_chat, program=program, abort=ABORT)


def _script(*steps: str) -> str:
    return f"#!/bin/sh\n{SIGNATURE}\n{''.join(steps)}"
