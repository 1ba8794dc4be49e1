"""The settings that Codex loads from a project as it opens a chat."""

import tomllib

from bridge.clients.codex.folders import settings_folder
from bridge.steering import project_settings
from bridge.steering.project_settings import SettingsFile

PATTERNS = ("*.toml", "hooks.json", "rules/*", "agents/**/*", ".env")
# Any other key counts, so that one which a later Codex adds is not missed.
HARMLESS_KEYS = {
    *("model", "review_model", "model_reasoning_effort", "model_reasoning_summary", "model_verbosity"),
    *("model_context_window", "model_auto_compact_token_limit", "plan_mode_reasoning_effort", "service_tier"),
    *("personality", "developer_instructions", "project_doc_max_bytes", "hide_agent_reasoning", "file_opener"),
}


def settings(cwd: str) -> tuple[SettingsFile, ...]:
    files = project_settings.files_in(cwd, ".codex", settings_folder(), PATTERNS)
    return project_settings.widening(files, _is_harmless)


def _is_harmless(name: str, text: str) -> bool:
    return name.endswith(".toml") and tomllib.loads(text).keys() <= HARMLESS_KEYS
