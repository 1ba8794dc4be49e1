"""The playbook that a chat loads as the skill `meat-proxy`."""

import shlex
from pathlib import Path

from bridge.installing.entries import own_files
from bridge.installing.settings_files.parts import Part
from rooms.home import interpreter


def part(settings_folder: Path) -> Part:
    return own_files.part("skill", settings_folder / "skills" / "meat-proxy" / "SKILL.md", text, "<!-- {} -->")


def text() -> str:
    playbook = Path(__file__).with_name("SKILL.md").read_text(encoding="utf-8")
    python, *arguments = interpreter.meat_proxy()
    program = shlex.join([Path(python).as_posix(), *arguments])
    return playbook.replace("{program}", program)
