"""The files that the apps leave on disk, written in the shapes that the real clients were seen to write."""

import json
import os
import sqlite3
import time
import uuid
from contextlib import closing
from pathlib import Path

THREADS = (
    "id, rollout_path, cwd, title, name, source, thread_source, originator, archived, updated_at, updated_at_ms INTEGER"
)
GOALS = "thread_id, objective, status, token_budget, tokens_used"


def append(file, *rows):
    with file.open("a", encoding="utf-8") as stream:
        stream.writelines(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows)


def insert(database, table, columns, **row):
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
        connection.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)


class CodexChat:
    app = "codex"

    def __init__(self, title, cwd, age=0, id=None, **columns):
        self.folder = Path.home() / ".codex"
        self.id, self.cwd = id or str(uuid.uuid4()), str(cwd)
        self.file = self.folder / "sessions" / f"rollout-{self.id}.jsonl"
        self.file.parent.mkdir(parents=True, exist_ok=True)
        append(self.file, {"type": "session_meta", "payload": {"id": self.id, "cwd": self.cwd}})
        updated = int((time.time() - age) * 1000)
        row = {"id": self.id, "rollout_path": str(self.file), "cwd": self.cwd, "name": title, "updated_at_ms": updated}
        insert(self.folder / "state_5.sqlite", "threads", THREADS, **row, **columns)

    def event(self, kind, **payload):
        append(self.file, {"type": "event_msg", "payload": {"type": kind, **payload}})
        return self

    def asked(self, text):
        self.event("task_started")
        append(self.file, {"type": "response_item", "payload": {"role": "user", "content": "<environment_context>"}})
        return self.event("item_completed", item={"type": "UserMessage", "content": [{"type": "text", "text": text}]})

    def ran(self, command, output):
        item = {"type": "CommandExecution", "command": ["bash", "-lc", command], "aggregated_output": output}
        return self.event("item_completed", item=item | {"exit_code": 1})

    def answered(self, text):
        self.event("item_completed", item={"type": "AgentMessage", "content": [{"type": "Text", "text": text}]})
        return self.event("task_complete", last_agent_message=text)

    def with_goal(self, objective, status):
        insert(
            self.folder / "goals_1.sqlite", "thread_goals", GOALS, thread_id=self.id, objective=objective, status=status
        )
        return self

    def may(self, *, write=(), network="restricted", reviewer="user", profile=None):
        entries = [{"path": {"type": "path", "path": str(folder)}, "access": "write"} for folder in write]
        profile = profile or {"type": "managed", "file_system": {"entries": entries}, "network": network}
        settings = {"cwd": self.cwd, "approvals_reviewer": reviewer, "permission_profile": profile}
        append(self.file, {"type": "turn_context", "payload": settings})
        return self


class ClaudeChat:
    app = "claude_cli"

    def __init__(self, title, cwd, mode="default"):
        self.id, self.cwd, self.mode, self.last = str(uuid.uuid4()), str(cwd), mode, None
        self.file = Path.home() / ".claude/projects/lossy-name" / f"{self.id}.jsonl"
        self.file.parent.mkdir(parents=True, exist_ok=True)
        append(self.file, {"type": "custom-title", "customTitle": title} if title else {"type": "mode"})

    def row(self, kind, **fields):
        parent, self.last = self.last, str(uuid.uuid4())
        append(self.file, {"parentUuid": parent, "type": kind, **fields, "uuid": self.last, "cwd": self.cwd})
        return self

    def asked(self, text):
        self.row("user", message={"content": text}, permissionMode=self.mode)
        append(self.file, {"type": "api-request-blob", "message": {"role": "user", "content": text}})
        return self

    def ran(self, command, output):
        call = {"type": "tool_use", "name": "Bash", "input": {"command": command}}
        self.row("assistant", message={"content": [call], "stop_reason": "tool_use"})
        return self.row("user", message={"content": [{"type": "tool_result", "content": output, "is_error": True}]})

    def answered(self, *blocks):
        message = {"id": str(uuid.uuid4()), "stop_reason": "end_turn"}
        for text in blocks:
            self.row("assistant", message=message | {"content": [{"type": "text", "text": text}]})
        return self

    def aged(self, seconds):
        os.utime(self.file, (time.time() - seconds,) * 2)
        return self

    def in_desktop_app(self, title, **fields):
        folder = Path.home() / ".config/Claude/claude-code-sessions/account/org"
        folder.mkdir(parents=True, exist_ok=True)
        entry = {"sessionId": f"local_{self.id}", "cliSessionId": self.id, "title": title, "cwd": self.cwd, **fields}
        (folder / f"local_{self.id}.json").write_text(json.dumps(entry))
        self.app = "claude_code"
        return self
