"""A relative path starts in the working tree where its caller is, however the room is named."""

import json
import uuid

import pytest

from tests.support.claims.project import git


@pytest.fixture
def worktree(ember, home):
    git(ember, "worktree", "add", "-qb", "feature", home / "feature")
    return home / "feature"


@pytest.fixture
def guarded(claude, ember, worktree):
    """The working trees in which src/a.py is denied to another chat."""
    claude.join()
    return lambda: [tree for tree in (ember, worktree) if claude.try_edit(tree / "src/a.py").refused]


@pytest.mark.parametrize("room", ["ember", "EMBER", "{ember}", "{ember}/src", "{worktree}", "."])
@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_chat_claims_and_releases_in_its_own_worktree(site, ember, worktree, guarded, client, room):
    chat, room = site.chat(client, worktree, "worker"), room.format(ember=ember, worktree=worktree)
    chat.claim("src/a.py", room=room)
    assert guarded() == [worktree]
    assert chat.call("release", paths=["src/a.py"], room=room) == "Released: src/a.py."


@pytest.mark.parametrize("room", ["ember", None])
def test_a_chat_that_moves_is_followed(site, ember, worktree, guarded, room):
    chat = site.chat("codex", ember)
    chat.claim("src/a.py", worktree / "src/a.py")
    chat.cwd = str(worktree)
    chat.call("release", paths=["src/a.py"], room=room)
    assert guarded() == [ember]


def test_a_label_stands_for_the_worktree_that_a_chat_named_before(site, ember, worktree, guarded):
    """Codex's folder stays where it started, whichever worktree it goes on to work in."""
    chat = site.chat("codex", ember)
    chat.call("history", room=str(worktree))
    chat.claim("src/a.py", room="ember")
    assert guarded() == [worktree]
    chat.call("release", room=None)
    git(ember, "worktree", "remove", worktree)
    chat.claim("src/a.py", room="ember")
    assert guarded() == [ember]


def test_a_chat_in_a_repository_inside_its_worktree_claims_in_that_worktree(site, ember, worktree, guarded):
    git(worktree, "init", "-q", "vendor")
    site.chat("codex", worktree / "vendor").claim("src/a.py", room=str(ember))
    assert guarded() == [worktree]


def test_a_subagent_claims_in_a_worktree_of_its_own(site, ember, worktree, guarded):
    parent, arguments = site.chat("claude", ember, "parent").join(), {"me": "parent", "room": "ember", "paths": ["src"]}
    use = {"tool_name": "mcp__meat-proxy__claim", "tool_input": arguments, "tool_use_id": uuid.uuid4().hex}
    parent.hook("PreToolUse", **use, agent_id="sub1", cwd=str(worktree))
    assert not parent.post("claim", arguments, parent.meta(use["tool_use_id"])).refused
    assert guarded() == [worktree]


def test_a_client_whose_folder_is_unknown_must_say_which_worktree(site, ember, worktree, guarded):
    plain = site.agent("plain", "ember")
    assert "your folder is not known" in plain.refused("claim", paths=["src/a.py"])
    plain.call("history", room=str(worktree))
    plain.claim("src/a.py")
    assert guarded() == [worktree]


@pytest.mark.parametrize("room", ["ember", "{ember}"])
def test_the_shell_verbs_start_in_the_shells_worktree(site, ember, worktree, guarded, room):
    common = ("--me", "worker", "--room", room.format(ember=ember), "--json")
    claimed = site.cli("claim", *common, "`a.py`", cwd=worktree / "src")
    assert json.loads(claimed.stdout)["paths"] == [str(worktree / "src/a.py")]
    assert guarded() == [worktree]
    site.cli("release", *common, "src/**", cwd=worktree)
    assert guarded() == []
