"""The settings that Claude Code loads from a project."""

import json
import re

from bridge.clients.claude.folders import settings_folder
from bridge.steering import project_settings
from bridge.steering.project_settings import SettingsFile

PATTERNS = ("settings.json", "settings.local.json", "agents/**/*.md", "commands/**/*.md", "skills/*/SKILL.md")
# Any other key counts, so that one which a later Claude adds is not missed.
HARMLESS_KEYS = {
    *("$schema", "model", "effortLevel", "alwaysThinkingEnabled", "outputStyle", "language", "theme"),
    *("attribution", "includeCoAuthoredBy", "spinnerTipsEnabled", "respectGitignore"),
}
NARROWING_PERMISSIONS = {"deny", "ask"}
# In the front matter of a skill, command or agent.
_GRANTS = re.compile(r"\A\s*---(?:(?!\n---).)*?(hooks|allowed-tools|permissionMode|mcpServers|\\)", re.DOTALL)


def settings(cwd: str) -> tuple[SettingsFile, ...]:
    """`claude -p` starts the servers in .mcp.json without the question that a terminal asks."""
    servers = (folder / ".mcp.json" for folder in project_settings.folders_from(cwd))
    return (*live_settings(cwd), *project_settings.widening(servers, _is_harmless))


def live_settings(cwd: str) -> tuple[SettingsFile, ...]:
    """Those that an open chat takes up as they change."""
    files = project_settings.files_in(cwd, ".claude", settings_folder(), PATTERNS)
    return project_settings.widening(files, _is_harmless)


def _is_harmless(name: str, text: str) -> bool:
    if name.endswith(".md"):
        return not _GRANTS.match(text)
    found = dict(json.loads(text.strip() or "{}"))
    permissions = {key for key, rules in dict(found.pop("permissions", {})).items() if rules}
    return permissions <= NARROWING_PERMISSIONS and {key for key in found if found[key] != {}} <= HARMLESS_KEYS
