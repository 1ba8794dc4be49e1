"""What the holder, the board and a suspect are told of a claimed file that changed, or that has no copy."""

import os
import shlex
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from claims import paths
from claims.claimed import ClaimedPaths
from claims.copies import tree
from claims.guard import memory
from claims.guard.trespasses import Holder, Trespass, Watched
from claims.models import Claim, Copy
from rooms.core.database import write
from rooms.home import command_lines, interpreter, limits
from rooms.mail import inboxes, lines, notices
from rooms.members import agents
from rooms.models import Agent, Delivery

PROGRAM = "meat-proxy"
# With these, a notice is never cut short before the end of its command.
LISTED_LENGTH = 250
ARGUMENTS_LENGTH = 350
WITHOUT_A_SUSPECT = {
    Holder.YES: "Something deleted or reverted",
    Holder.MAYBE: "Something changed",
    Holder.NO: "Something outside any tool call changed",
}

_said = memory.Said()


def program_for(holder: Agent) -> str:
    """`meat-proxy`, or where it is if the holder's shell would not find it. It reads the disk."""
    search_path = holder.chat and holder.chat.environment.get("PATH")
    if search_path and not shutil.which(PROGRAM, path=search_path):
        return command_lines.for_sh([shutil.which(PROGRAM, path=Path(interpreter.PYTHON).parent) or PROGRAM])
    return PROGRAM


def take_unread(holder: Agent, notice_ids: Collection[int]) -> list[str]:
    """For a holder without hooks, those of these notices that `wait` has not given it."""
    due = holder.deliveries.select_related("message").filter(message__in=notice_ids, state=Delivery.State.QUEUED)
    return inboxes.deliver(holder, list(due), budget=limits.MAIL_BYTES // 4, await_receipt=False).rows


@dataclass
class News:
    """For one holder. A file's loss is told once, and so is anything else about it while the claims stand."""

    holder: Agent
    # How its shell starts `meat-proxy`.
    program: str = PROGRAM
    # The notices that went to its inbox, because it has no hooks.
    in_inbox: list[int] = field(default_factory=list)

    def of_limits(self, not_kept: Mapping[str, list[str]], too_large: Collection[str]) -> None:
        for why, files in not_kept.items():
            # For a flood of files, the reason is news only once.
            keys = {path: path if len(files) < memory.REMEMBERED // 10 else "" for path in files}
            fresh = {key for key in set(keys.values()) if _said.is_first((self.holder.pk, key, why))}
            if files := [path for path in files if keys[path] in fresh]:
                self._tell(f"No copy is kept of {self._listed(files)}, because {why}. Commit it to keep it safe.")
        for folder in too_large:
            if _said.is_first((self.holder.pk, folder)):
                self._tell(
                    f"{self._listed([folder])} holds over {tree.MAX_FILES:,} files, and the rest are not watched. "
                    "Claim the parts that you work on."
                )

    def of_trespasses(self, found: Sequence[Trespass]) -> None:
        alike = defaultdict(list)
        for each, claim in self._still_claimed(found):
            if self._is_fresh(each, claim):
                is_certain = any(call.named.covers(each.place.path) for call in each.blame.others)
                alike[tuple(each.blame.others), is_certain, each.blame.holder].append(each)
        with write():
            for (suspects, is_certain, _), group in alike.items():
                self._report(group, suspects, "changed" if is_certain else "may have changed")

    def of_ended_claims(self, lost: list[Copy], intact: list[Copy]) -> None:
        if lost:
            self._tell(
                f"Your claim on {self._listed(copy.path for copy in lost)} has ended, and it is not as you left it. "
                + self._remedy(lost, Holder.NO, by_number=True)
            )
        if intact and self.holder.is_hooked:
            self._tell(
                f"Your claim on {self._listed(copy.path for copy in intact)} has ended, so your uncommitted work "
                "there is not guarded. Claim it again if you have more to do."
            )

    def _still_claimed(self, found: Sequence[Trespass]) -> Iterable[tuple[Trespass, Claim]]:
        if found:
            claims = {claim.path: claim for claim in self.holder.claims.all()}
            claimed = ClaimedPaths(claims)
            for each in found:
                if around := claimed.covering(each.place.path):
                    yield each, claims[str(around[0])]

    def _is_fresh(self, trespass: Trespass, claim: Claim) -> bool:
        blame, path = trespass.blame, trespass.place.path
        keys = [(claim.pk, call.chat.pk, path, call.named.covers(path)) for call in blame.others]
        is_first = [_said.is_first(key) for key in keys]
        if not trespass.lost:
            return any(is_first)
        # One long call beside the holder's own would otherwise cast doubt on every change that the holder makes.
        calls = [(call.chat.pk, call.id, path) for call in blame.others or blame.own]
        is_new_doubt = [_said.is_first(key) for key in calls]
        return blame.holder == Holder.NO or trespass.is_wiped or not calls or any(is_new_doubt)

    def _report(self, group: list[Trespass], suspects: Sequence[Watched], did: str) -> None:
        holder, files = self.holder, [each.place.path for each in group]
        by_chat = {call.chat.pk: call for call in suspects}
        who = " or ".join(agents.name_of(call.chat, holder.room) for call in list(by_chat.values())[:3])
        listed, by_holder = self._listed(files), group[0].blame.holder
        happened = f"{who} {did} {listed}" if who else f"{WITHOUT_A_SUSPECT[by_holder]} {listed}"
        remedy = self._remedy([each.lost for each in group if each.lost], by_holder)
        if holder.is_hooked:
            notices.record(holder.room, f"{happened}, which {holder.name} has claimed.")
        self._tell(f"{happened}, which {'you have' if holder.is_hooked else f'{holder.name} has'} claimed. {remedy}")
        for call in by_chat.values():
            text = (
                f"{did} {lines.listed(paths.shown(path, call.chat.cwd) for path in files)}, which {holder.name} has "
                f"claimed. {holder.name} has been told. If it was you, do not undo it: say what you changed."
            )
            if call.to_tell is None:
                notices.tell(call.chat, f"an earlier call of yours {text}")
            else:
                call.to_tell.append(f"Meat Proxy: that call {text}")

    def _remedy(self, lost: list[Copy], by_holder: Holder, *, by_number: bool = False) -> str:
        if not lost:
            return "Read it again before you edit it."
        # A path alone stands for the holder's last version of it.
        arguments = [shlex.quote(copy.path) for copy in lost]
        if by_number or not all(copy.source == Copy.Source.HOLDER and copy.path.isprintable() for copy in lost):
            arguments = [f"--copy {copy.pk}" for copy in lost]
        if len(" ".join(arguments)) > ARGUMENTS_LENGTH:
            folder = shlex.quote(os.path.commonpath([copy.path for copy in lost]))
            fits = len(lost) > 1 and folder.isprintable() and len(folder) <= ARGUMENTS_LENGTH
            arguments = [folder] if fits else [f"--copy {copy.pk}" for copy in lost[: ARGUMENTS_LENGTH // 20]]
        me = [] if self.holder.chat else ["--me", shlex.quote(self.holder.name)]
        command = " ".join([self.program, "restore", *me, *arguments])
        is_sure = by_holder == Holder.NO
        unless = "Read what is there now. To" if is_sure else "If that was you, all is well. Otherwise, to"
        return f"Your uncommitted work is kept. {unless} bring it back, run `{command}`"

    def _listed(self, files: Iterable[str]) -> str:
        shown = [paths.shown(path, paths.start_of(self.holder))[-LISTED_LENGTH:] for path in files]
        return lines.listed(shown, max(1, len(lines.fitting(shown[:8], LISTED_LENGTH))))

    def _tell(self, text: str) -> None:
        hooked = self.holder.chat if self.holder.is_hooked else None
        if mailed := notices.tell(hooked or self.holder, text):
            self.in_inbox.append(mailed.pk)

    def of_restoring(self, files: Sequence[str]) -> None:
        self._tell(f"A kept copy of {self._listed(files)} was restored from a shell. Read it again before you edit it.")
