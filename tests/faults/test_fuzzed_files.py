"""Whatever is in a file that we parse, the result is a value or a refusal. Listed cases were found by fuzzing."""

import json
import os
import traceback
from itertools import chain

import pytest

from bridge.clients.capabilities import INSTALLING
from bridge.clients.claude.transcripts import rows as transcript
from bridge.clients.codex.transcripts import rollout
from bridge.installing.settings_files import parts
from bridge.transcripts import turns
from rooms.home import config
from rooms.home.refused import Refused
from rooms.members import directory, names
from rooms.repositories import checkouts
from secrets_gate.commands import hosts
from tests.support.faults import mutants


def assert_no_crash(parse, inputs):
    """Reports one input for each place that crashed."""
    crashes = {}
    for given in inputs:
        try:
            parse(given)
        except Refused:
            pass
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = [frame for frame in frames if "/lib/python" not in frame.filename][-1]
            crashes.setdefault(f"{type(error).__name__} in {last.name}", ascii(given)[:200])
    assert not crashes, json.dumps(crashes, indent=1)


def test_config_files(home):
    def parse(content):
        (home / "config.toml").write_bytes(content)
        config.load({"MEATPROXY_HOME": str(home)})

    good = ['port = 9000\ntools = ["talk"]\nexec = "a --b"\ndesktop = true\n[desktop_labels]\nsend = "Send"\n']
    assert_no_crash(parse, chain([b"exec = " + b"[" * 2000], mutants.of_files(good, 300)))


@pytest.mark.parametrize("key", ["home", *config.SETTINGS])
def test_settings_in_the_environment(home, key):
    def parse(value):
        config.load({"MEATPROXY_HOME": str(home), f"MEATPROXY_{key.upper()}": value})

    good = ["12", "talk, team", '["vim", "-n"]', '{"a": 1}', "~/hosts.toml", "on"]
    assert_no_crash(parse, chain(mutants.WORDS, mutants.of_texts(good, 50)))


def test_names_and_addresses_are_refused_or_settle_at_once():
    def parse(written):
        assert names.room_label(label := names.label_from(written)) == label
        assert names.agent_name(name := names.agent_name(written)) == name
        assert name.isprintable()
        assert directory.address_of(name.replace("/", "").replace(":", ""), "/").label

    found = ["a" + "[" * 100]
    assert_no_crash(parse, chain(found, mutants.WORDS, mutants.of_texts(["claude", "Zoë Smith", "lead:api/2"], 1000)))


@pytest.mark.parametrize("file", [".git", "main/.git/worktrees/w/HEAD", "main/.git/worktrees/w/commondir"])
def test_gits_own_files(home, file):
    good = {
        ".git": "gitdir: main/.git/worktrees/w\n",
        "main/.git/worktrees/w/HEAD": "ref: refs/heads/feature\n",
        "main/.git/worktrees/w/commondir": "../..\n",
    }
    (home / "main/.git/worktrees/w").mkdir(parents=True)
    for name, text in good.items():
        (home / name).write_text(text)

    def parse(content):
        (home / file).write_bytes(content)
        assert b"\0" not in "".join(map(str, checkouts.locate(home))).encode(), "no database could store it"

    assert_no_crash(parse, mutants.of_files([good[file]], 200))


def test_a_pipe_called_dot_git_does_not_hang_the_server(home):
    os.mkfifo(home / ".git")
    assert checkouts.locate(home).root == home


CLAUDE_ROWS = [
    {"uuid": "1", "parentUuid": None, "type": "user", "permissionMode": "plan", "message": {"content": "Go"}},
    {"uuid": "2", "type": "user", "origin": {"kind": "peer", "body": "Hello"}},
    {"uuid": "3", "attachment": {"type": "queued_command", "prompt": [{"text": "More"}]}},
    {"uuid": "4", "type": "user", "message": {"content": [{"type": "tool_result", "content": "ok"}]}},
    {"uuid": "5", "type": "assistant", "message": {"content": [{"type": "tool_use", "name": "Read", "input": {}}]}},
    {"uuid": "6", "type": "assistant", "message": {"id": "m", "stop_reason": "end_turn", "content": [{"text": "A"}]}},
]
CODEX_ROWS = [
    {"type": "event_msg", "payload": payload}
    for payload in [
        {"type": "task_started", "thread_settings": {"cwd": "/"}},
        {"type": "item_completed", "item": {"type": "UserMessage", "content": [{"text": "Go"}]}},
        {"type": "item_completed", "item": {"type": "CommandExecution", "command": ["sh", "ls"], "exit_code": 0}},
        {"type": "item_completed", "item": {"type": "FileChange", "changes": {"a": {}}, "status": "completed"}},
        {"type": "item_completed", "item": {"type": "McpToolCall", "tool": "t", "arguments": {}, "status": "failed"}},
        {"type": "task_complete", "last_agent_message": "A", "error": {"message": "no"}},
    ]
]


@pytest.mark.parametrize(
    ("reader", "rows"), [(transcript, CLAUDE_ROWS), (rollout, CODEX_ROWS)], ids=["claude", "codex"]
)
def test_transcripts(home, reader, rows):
    def parse(content):
        (file := home / "chat.jsonl").write_bytes(content)
        for turn in turns.last_turns(reader.newest_first(file), 5):
            "".join([*turn.prompts, *turn.steps, turn.answer, turn.error])
        transcript.permission_mode(file)
        rollout.settings(file)

    def lines(document):
        return "\n".join(map(json.dumps, document if isinstance(document, list) else [document]))

    reshaped = (lines(document).encode() for document in mutants.of_documents([rows], 300))
    assert_no_crash(parse, chain(reshaped, mutants.of_files([lines(rows)], 100)))


@pytest.mark.parametrize(
    ("file", "good", "found"),
    [
        (
            ".ssh/config",
            'Host web "db" *.lan\n  User me\nInclude conf.d/* ~/more\n',
            [b"Include ~nobody-at-all/x", b"Include * * * *"],
        ),
        (".ssh-manager/.env", 'SSH_SERVER_WEB_HOST=127.0.0.1\nSSH_SERVER_WEB_PORT="22"\n', []),
        ("hosts.toml", '[ssh_servers.web]\nhost = "127.0.0.1"\nport = 22\n', [b"a = " + b"[" * 2000]),
    ],
    ids=["ssh", "env", "toml"],
)
def test_host_lists(site, home, file, good, found):
    def parse(content):
        (home / file).write_bytes(content)
        hosts.find("not listed, so ssh is never run")

    (home / file).parent.mkdir(exist_ok=True)
    site.configure(ssh_manager_file=home / file if file.endswith(".toml") else "")
    assert_no_crash(parse, chain(found, mutants.of_files([good], 200)))


@pytest.mark.parametrize("client", INSTALLING.all())
def test_the_clients_settings_files(site, home, client):
    for group in parts.by_file(INSTALLING.require(client).parts()):
        file = group[0].file
        assert file.is_relative_to(home)
        file.parent.mkdir(parents=True, exist_ok=True)

        def parse(content, file=file, group=group):
            file.write_bytes(content)
            parts.removing(group)
            for part in group:
                part.is_current()
            file.write_bytes(parts.adding(group).after)
            assert all(part.is_current() for part in group)

        good = parts.adding(group).after.decode()
        inputs = mutants.of_files([good], 30)
        if file.suffix == ".json":
            reshaped = (json.dumps(each).encode() for each in mutants.of_documents([json.loads(good)], 100))
            inputs = chain([b'{"a":' + b"[" * 600 + b"]" * 600 + b"}"], inputs, reshaped)
        assert_no_crash(parse, inputs)
