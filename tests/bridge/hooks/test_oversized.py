"""Past a limit, a call is denied unread while another agent holds a claim. Size is no way past the guard."""

import json

import pytest

from tests.support.cast import http
from tests.support.claims.shell import bash
from tests.support.installed_hooks import denial


def patch(paths):
    files = "".join(f"*** Add File: {path}\n+x\n" for path in paths)
    return {"tool_name": "apply_patch", "tool_input": {"command": f"*** Begin Patch\n{files}*** End Patch\n"}}


def with_json(chat, text):
    """A harmful command with this among its arguments, and the other fields after them."""
    use = {"tool_input": {"command": "rm src/a.py", "more": "MORE"}} | chat.payload("PreToolUse", tool_name="Bash")
    return json.dumps(use).replace('"MORE"', text).encode()


CALLS = {
    "files": (lambda chat: patch(f"new/{n}" for n in range(50_000)), "the limit is 1,000"),
    "folders": (lambda chat: patch("a/" * 1900 + str(n) for n in range(100)), "20,000 folders"),
    "long cwd": (lambda chat: bash("rm a.py") | {"cwd": "/" + "x" * 2**20}, "working directory"),
    "deep cwd": (lambda chat: bash("rm a.py") | {"cwd": "/a" * 1900}, "working directory"),
    "lists": (lambda chat: with_json(chat, "[" + "[]," * 2**20 + "0]"), "512 KiB of JSON"),
    "strings": (lambda chat: with_json(chat, "[" + '"",' * 2**20 + "0]"), "512 KiB of JSON"),
    "size": (lambda chat: with_json(chat, "[" + "[]," * 10**7 + "0]"), "over 8 MiB"),
    "nesting": (lambda chat: with_json(chat, "[" * 100_000 + "]" * 100_000), "nested too deep"),
    "digits": (lambda chat: with_json(chat, "9" * 100_000), "JSON is broken"),
}


@pytest.mark.parametrize("kind", CALLS)
def test_a_call_past_a_limit_is_denied_only_while_another_agent_holds_a_claim(claude, codex, kind):
    make, said = CALLS[kind]
    codex.claim("README.md")
    assert denial(codex, make(codex)) == ""
    claude.claim("src/a.py")
    assert said in denial(codex, make(codex))


def test_the_server_too_reads_only_the_ends_of_a_body_that_was_sent_whole(claude, codex):
    claude.claim("src/a.py")
    assert "over 8 MiB" in codex.hook("PreToolUse", **bash("true"), more="x" * 30 * 2**20)


def test_the_last_file_of_the_largest_patch_is_checked(claude, codex):
    claude.claim("src/a.py")
    harmless = [f"new/{number}" for number in range(999)]
    assert "src/a.py is claimed" in denial(codex, patch([*harmless, "src/a.py"]))
    assert denial(codex, patch([*harmless, "src/b.py"])) == ""


def test_a_path_far_below_a_claim_is_checked(claude, codex):
    claude.claim("src")
    assert "src is claimed" in denial(codex, patch(["src/" + "a/" * 500]))


def test_long_text_is_no_excess(claude, codex, ember):
    codex.claim("src/a.py")
    content = '[{"quoted": "\\"},' * 200_000
    for name, said in (("a.py", "is claimed"), ("b.py", "")):
        use = {"tool_name": "Write", "tool_input": {"content": content, "file_path": f"{ember}/src/{name}"}}
        assert said in (reason := denial(claude, use))
        assert bool(said) == bool(reason)


@pytest.mark.parametrize("route", ["mcp", "api/tool"])
def test_the_other_doors_refuse_too_many_values(site, route):
    refused = http.post(f"{site.url}/{route}", content="[" + "[]," * 300_000 + "0]", headers=site.headers)
    assert (refused.status_code, "512 KiB of JSON" in refused.text) == (400, True)


@pytest.mark.parametrize(
    ("paths", "said"),
    [
        (["a/" * 1900 + str(n) for n in range(100)], "65,536 characters"),
        (["a/" * 1900], "100 folders deep"),
        (["a/" * 99 + "b"], "100 folders deep"),
        ([f"{n}/" + "a/" * 50 for n in range(100)], "1,000 different folders"),
        (["{a,b}" * 40], "too many paths"),
    ],
    ids=["in all", "deep", "deep with its checkout", "folders", "braces"],
)
def test_a_claim_or_release_past_a_limit_is_refused(codex, paths, said):
    assert said in codex.refused("claim", paths=paths)
    assert said in codex.refused("release", paths=paths)
