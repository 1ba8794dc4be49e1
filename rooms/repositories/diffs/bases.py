"""Where a piece of work began, and what it is to be compared with now that others' work has been merged into it."""

import re
import time
from pathlib import Path
from typing import NamedTuple

from rooms.repositories import checkouts, git
from rooms.repositories.checkouts import Checkout
from rooms.repositories.diffs import reflog
from rooms.repositories.diffs.shadow import Shadow, Unreadable

# Only a repository without a reflog is asked, once for each agent.
ASKING_S = 2
# Work that is merged in from one of these is other people's, whichever branch the work began on.
USUAL_BRANCHES = ("refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master")
CREATED_FROM = re.compile(r"branch: Created from (?:refs/(?:heads|remotes)/)?(?!HEAD\b|[0-9a-f]{7,}$)([^\s~^@]+)$")


class Base(NamedTuple):
    """It is stored as a JSON list, and `Base(*stored)` reads it."""

    # Empty if the repository had no commit yet.
    commit: str = ""
    # The branch that the work began from, and is to be merged into.
    branch: str = ""
    # When, in seconds since 1970.
    at: float = 0
    # The work has had a branch of its own from the start.
    is_forked: bool = False

    @property
    def refs(self) -> list[str]:
        """What its branch may be called."""
        return [f"refs/{kind}/{self.branch}" for kind in ("heads", "remotes", "remotes/origin")] if self.branch else []

    def __str__(self) -> str:
        commit = self.commit[:7] or "no commit"
        return f"{self.branch} at {commit}" if self.branch else commit


def forked(commit: str, branch: str) -> Base:
    """For a worktree that is being made from this commit of that branch."""
    return Base(commit, branch, time.time(), is_forked=True)


def now(root: Path, earlier: Base | None = None) -> Base:
    """For work that begins at this moment. It is bound for the same branch as the `earlier` work there."""
    base = as_of(checkouts.locate(root), time.time())
    return base._replace(branch=earlier.branch, is_forked=True) if earlier and earlier.is_forked else base


def as_of(checkout: Checkout, at: float) -> Base:
    """Where the checkout was at that time or, if it was made later, where it began."""
    if not checkouts.git_folder_of(checkout.root):
        return Base(at=at)
    moves = reflog.of_head(checkout.root)
    if not moves:
        commit = (git.printed_by(checkout.root, ["rev-parse", "-q", "--verify", "HEAD"], ASKING_S) or "").strip()
    elif earlier := [move for move in moves if move.at <= at]:
        commit = earlier[-1].commit
    else:
        commit = "" if moves[0].why.startswith("commit (initial)") else moves[0].commit
        at = moves[0].at
    if checkout.is_worktree and (parent := _parent_branch(checkout)) not in ("", checkout.branch):
        return Base(commit, parent, at, is_forked=True)
    left = (re.match(r"checkout: moving from (\S+)", move.why) for move in moves if move.at > at)
    return Base(commit, next((found[1] for found in left if found), checkout.branch), at)


def _parent_branch(worktree: Checkout) -> str:
    history = reflog.read(worktree.repository / "logs/refs/heads" / worktree.branch)
    named = CREATED_FROM.match(history[0].why) if history else None
    # A branch that only follows its namesake on a remote was not forked from that.
    is_forked = named and named[1].partition("/")[2] != worktree.branch
    return named[1] if named and is_forked else checkouts.locate(worktree.main).branch


class Span(NamedTuple):
    # Empty before the first commit.
    head: str
    # A commit, or a tree where no one commit holds all that is other people's.
    start: str


def span(shadow: Shadow, base: Base, known_to: str = "") -> Span:
    """The newest state that holds none of this work. What the commit `known_to` holds is left out too."""
    names = base.refs
    moves = [move for move in reflog.of_head(shadow.root) if move.at >= int(base.at)]
    visited = [move.commit for move in moves if move.why.startswith("checkout: ") or "(start): " in move.why]
    known = commits(shadow, ["HEAD", base.commit, *names, *USUAL_BRANCHES, *visited])
    head = known.get("HEAD", "")
    if base.commit and base.commit not in known:
        raise Unreadable(f"the commit {base.commit[:7]}, where the work began, is no longer in {shadow.root}.")
    if not (head and base.commit):
        return Span(head, base.commit or shadow.git("hash-object", "-t", "tree", "--stdin").strip())
    if head == base.commit:
        return Span(head, head)
    known.pop(f"refs/heads/{shadow.checkout.branch}", None)
    # What the branch that it forked from holds is no longer a change, even if this work made it.
    sure = {known[name] for name in names if name in known and base.is_forked}
    others = {known[name] for name in (*names, *USUAL_BRANCHES, *visited) if name in known} - sure - {base.commit}
    own = {move.commit for move in moves if move.makes_a_commit}
    tips = {base.commit, known_to or base.commit, *sure, *(_without(own, others, base.commit, shadow) if moves else ())}
    common = shadow.git("merge-base", "--all", head, *sorted(tips), may_fail=True).split()
    return Span(head, _merged(common, shadow) if common else base.commit)


def commits(shadow: Shadow, names: list[str]) -> dict[str, str]:
    """Those of the names that mean a commit."""
    names = [name for name in dict.fromkeys(names) if name and name.isprintable()]
    asked = "".join(f"{name}^{{commit}}\n" for name in names)
    if not (answers := shadow.ask_original("cat-file", "--batch-check=%(objectname)", given=asked).splitlines()):
        raise git.NoAnswer("git does not take it for a repository. Try `git status` there")
    return {name: answer for name, answer in zip(names, answers, strict=False) if " " not in answer}


def _without(own: set[str], tips: set[str], since: str, shadow: Shadow) -> set[str]:
    """All that the tips hold short of these commits. A branch that the work was pushed to must not hide it."""
    if not (own and tips):
        return tips
    holding: set[str] = set()
    reached = set(tips)
    for line in shadow.git("rev-list", "--parents", "--topo-order", "--reverse", *tips, f"^{since}").splitlines():
        commit, *parents = line.split()
        if commit in own or holding.intersection(parents):
            holding.add(commit)
            reached.update(parents)
    return reached - holding


def _merged(several: list[str], shadow: Shadow) -> str:
    merged = several[0]
    for other in several[1:]:
        try:
            tree = shadow.git("merge-tree", "--write-tree", merged, other, may_fail=True).partition("\n")[0]
        except git.NoAnswer:  # Before git 2.38. The diff then shows some of other people's work too.
            break
        merged = shadow.commit(tree, merged, other)
    return merged if merged == several[0] else shadow.git("rev-parse", f"{merged}^{{tree}}").strip()
