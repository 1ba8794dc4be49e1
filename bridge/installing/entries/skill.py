"""The playbook that a chat loads as the skill `meat-proxy`."""

import shlex
from pathlib import Path

from bridge.installing.settings_files.formats import WHOLE, Settings
from bridge.installing.settings_files.parts import Part
from rooms.home import interpreter

SIGNATURE = "<!-- Written by `meat-proxy install`, which replaces any edits. -->"


def part(settings_folder: Path) -> Part:
    return Part("skill", settings_folder / "skills" / "meat-proxy" / "SKILL.md", WHOLE, _add, _remove)


def text() -> str:
    playbook = Path(__file__).with_name("SKILL.md").read_text(encoding="utf-8")
    python, *arguments = interpreter.meat_proxy()
    program = shlex.join([Path(python).as_posix(), *arguments])
    return f"{playbook.replace('{program}', program)}\n{SIGNATURE}\n"


def _add(file: Settings) -> None:
    if SIGNATURE not in file.get("text", SIGNATURE):
        raise ValueError("it is someone else's skill of the same name, which would have to be moved away")
    file["text"] = text()


def _remove(file: Settings) -> None:
    if SIGNATURE in file.get("text", ""):
        file.clear()
