"""The playbook that a chat loads as the skill `meat-proxy`."""

from pathlib import Path

from bridge.installing.entries import own_files
from bridge.installing.settings_files.parts import Part
from rooms.home import command_lines, interpreter


def part(settings_folder: Path) -> Part:
    return own_files.part("skill", settings_folder / "skills" / "meat-proxy" / "SKILL.md", text, "<!-- {} -->")


def text() -> str:
    playbook = Path(__file__).with_name("SKILL.md").read_text(encoding="utf-8")
    in_sh, typed = command_lines.for_sh(interpreter.meat_proxy()), command_lines.for_typing(interpreter.meat_proxy())
    return playbook.replace("{program}", in_sh if typed == in_sh else f"{in_sh}`, or in PowerShell `{typed}")
