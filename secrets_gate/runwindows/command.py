"""Runs the one command that the human approved, and returns what the agent may know of it."""

import os
import shlex
import time
from collections.abc import Callable, Mapping
from typing import Any

from secrets_gate.question import Question
from secrets_gate.runwindows import ssh
from secrets_gate.runwindows.processes import Child, own_program
from secrets_gate.runwindows.redaction import Redactor

# Without a prompt by then, sudo needs no password, and a command that reads its input must be given the end of it.
PROMPT_WAIT_S = 20
SSH_FAILED = 255
MIN_PASSWORD = 8  # Anything shorter that sudo never asked for is taken for a word of approval.

Result = dict[str, Any]


class SudoDialogue:
    """Sends the password once, and only when sudo asks. Sent unasked, it would be the command's input."""

    def __init__(self, password: str) -> None:
        self.password = password
        self.sent = False
        self.give_up_at = time.monotonic() + PROMPT_WAIT_S
        self.prompt = f"[sudo %{os.urandom(8).hex()}]"

    def command(self, question: Question) -> list[str]:
        # sudo prints %% as %, so a command that lists processes cannot repeat the prompt by accident.
        # -k neither uses a ticket nor leaves one for the agent.
        arguments = ["-k", "-S", "-p", self.prompt.replace("%", "%%"), "--", *question.argv]
        if not question.host:
            return [own_program("sudo"), *arguments]
        enter = f"cd {shlex.quote(question.cwd)} && " if question.cwd else ""
        return ssh.command(question.host, f"{enter}exec sudo {shlex.join(arguments)}")

    def prompts(self, child: Child) -> int:
        return child.stderr.data().count(self.prompt.encode())

    def step(self, child: Child) -> None:
        if self.prompts(child):
            self.sent |= child.feed(f"{self.password}\n".encode())
        elif time.monotonic() > self.give_up_at:
            child.feed(b"")

    def verdict(self, child: Child, question: Question) -> Result:
        if self.prompts(child) > 1 and self.sent:
            return {
                "status": "wrong_password",
                "detail": "sudo asked again, so the password is wrong or has expired (see stderr). Nothing ran.",
            }
        if self.prompts(child) and not self.sent:
            return {"status": "failed", "detail": f"sudo took over {PROMPT_WAIT_S} s to ask, and got no password."}
        if question.host and child.process.returncode == SSH_FAILED:
            if self.sent:
                return {"status": "unknown", "detail": "ssh or the command ended with 255. Check what it did."}
            return {"status": "ssh_failed", "detail": "ssh ended with 255 before sudo asked for a password."}
        return {}


def run(
    question: Question, value: str, environ: Mapping[str, str], seconds: float, stopped: Callable[[], bool]
) -> Result:
    if question.via == "sudo" and "\n" in value:
        return {"status": "failed", "detail": "The password had several lines, so it was not used. Nothing ran."}
    redactor = Redactor(value)
    sudo = SudoDialogue(value) if question.via == "sudo" else None
    # On Windows `Token` is TOKEN, which the environment may hold already.
    env_name = question.env_name.upper() if os.name == "nt" else question.env_name
    try:
        child = Child(
            sudo.command(question) if sudo else question.argv,
            {**environ, env_name: value} if question.via == "env" else environ,
            redactor.capture(),
            redactor.capture(),
            None if question.host else question.cwd,
        )
    except OSError as error:
        return {"status": "failed", "detail": f"The command could not start: {error.strerror} ({error.filename})."}

    deadline = time.monotonic() + seconds
    with child:
        if not sudo:
            child.feed(f"{value}\n".encode() if question.via == "stdin" else b"")
        while not (finished := child.finished()) and not stopped() and time.monotonic() < deadline:
            if sudo:
                sudo.step(child)

    if sudo and not sudo.sent and len(value) < MIN_PASSWORD:
        redactor = Redactor("")  # A mere "y" that approved the command. Masking it would garble the output.
    code = child.process.returncode
    result: Result = {"status": "ran", "exit_code": code, "timed_out": not finished and not stopped()}
    for name, stream in (("stdout", child.stdout), ("stderr", child.stderr)):
        result[name] = redactor.text(stream, cut_short=not finished or code < 0)
    if sudo:
        result["stderr"] = result["stderr"].replace(sudo.prompt, "")
    if not finished:
        cause = "The window runner was stopped" if stopped() else f"It was still going after {seconds:g} s"
        doubt = " It may still be running as root." if sudo else ""
        result |= {"status": "unknown" if stopped() else "ran", "detail": f"{cause}, so the command was ended.{doubt}"}
    elif sudo:
        result |= sudo.verdict(child, question)
    return result
