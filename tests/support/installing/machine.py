"""A person's machine: a throw-away HOME with both clients' settings folders, and no program on its PATH."""

import json
import subprocess
import sys
import tomllib
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.isolation import free_port
from tests.support.servers import Doors

THEIR_CODEX_CONFIG = """\
# My models
model = "gpt-5.5"  # for now

[mcp_servers.search]
command = "search-server"

# How it looks
[tui]
animations = false
"""
THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "audit-log"}]}
THEIR_SETTINGS = {
    "theme": "café",
    "permissions": {"deny": ["Read(.env)"], "allow": ["Bash(ls:*)"]},
    "hooks": {"PreToolUse": [THEIR_HOOK]},
}
THEIR_STATE = {"numStartups": 3, "mcpServers": {"search": {"command": "search-server"}}}
SERVICE_FILES = {
    "systemctl": ".config/systemd/user/meat-proxy.service",
    "launchctl": "Library/LaunchAgents/com.meatproxy.server.plist",
}


class Machine(Doors):
    def __init__(self, user, home_name=".meat-proxy"):
        super().__init__(user / home_name, free_port())
        self.user = user
        # Alone on the PATH, so that no test can reach the real launchctl or systemctl.
        self.programs = user.parent / "programs"
        self.claude_state = user / ".claude.json"
        self.claude_settings = user / ".claude/settings.json"
        self.codex_config = user / ".codex/config.toml"
        self.codex_hooks = user / ".codex/hooks.json"
        for folder in (self.programs, user / ".claude", user / ".codex"):
            folder.mkdir()

    @property
    def env(self):
        return super().env | {"PATH": str(self.programs)}

    def furnish(self):
        """Give both clients settings that someone cares about."""
        self.claude_state.write_text(json.dumps(THEIR_STATE))
        self.claude_settings.write_text(json.dumps(THEIR_SETTINGS, indent=4, ensure_ascii=False))
        self.codex_config.write_text(THEIR_CODEX_CONFIG)
        self.codex_hooks.write_text(json.dumps({"hooks": {"PreToolUse": [THEIR_HOOK]}}, indent="\t"))
        return self

    def run(self, *arguments, **options):
        done = self.cli(*arguments, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def wire(self, *arguments, **options):
        return self.run("install", "--no-service", *arguments, **options)

    def checks(self, **options):
        """What `status --json` says, by "section: name"."""
        done = self.cli("status", "--json", **options)
        report = json.loads(done.stdout)
        assert done.returncode == (0 if report["ok"] else 1)
        return {f"{check['section']}: {check['name']}": check for check in report["checks"]}

    def failures(self, **options):
        found = {name: check for name, check in self.checks(**options).items() if check["state"] == "fail"}
        return {name: f"{check['detail']} {check['fix']}" for name, check in found.items()}

    def files(self):
        """The bytes of every file outside our own home."""
        found = (path for path in self.user.rglob("*") if path.is_file() and self.home not in path.parents)
        return {str(path.relative_to(self.user)): path.read_bytes() for path in found}

    def holders_of_the_token(self):
        return [name for name, content in self.files().items() if self.key().encode() in content]

    def pid(self):
        return self.api("server", "token").json()["pid"]

    def servers(self):
        """The servers that this test has caused to start."""
        found = []
        for process in psutil.process_iter(["cmdline"]):
            with suppress(psutil.Error):
                is_a_server = (process.info["cmdline"] or [])[-2:] == ["meatproxy_site", "serve"]
                if is_a_server and process.environ().get("MEATPROXY_HOME") == str(self.home):
                    found.append(process)
        return found

    def switch_off(self):
        for server in self.servers():
            with suppress(psutil.NoSuchProcess):
                server.kill()


def give_manager(machine, name):
    script = Path(__file__).with_name("service_manager.py").read_text()
    (machine.programs / name).write_text(f"#!{sys.executable} -I\n{script}")
    (machine.programs / name).chmod(0o755)
    return machine.user / SERVICE_FILES[name]


def read(file):
    text = file.read_text(encoding="utf-8-sig")
    return tomllib.loads(text) if file.suffix == ".toml" else json.loads(text)


def headers_from(command):
    """As a client gets them, with next to no environment."""
    return json.loads(subprocess.check_output(command, shell=True, env={}))


def edit_json(file, change):
    settings = read(file)
    change(settings)
    file.write_text(json.dumps(settings, indent=2))
