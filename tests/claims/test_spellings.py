"""A claim protects what its words mean, or is refused with what to claim."""

import pytest

from tests.support.claims.project import write
from tests.support.installed_hooks import denial

A, B, NEW, README = "src/a.py", "src/b.py", "src/deep/new.py", "README.md"
MEANINGS = {
    (A, B, NEW): [
        "src/**",
        "src/*",
        "src/**/*",
        "./src/**/*.*",
        "src/...",
        "src/",
        "{ember}/src/**",
        "src\\**",
        "{{src,lib}}/**",
        "@src",
    ],
    (A, B, NEW, README): ["**", "*", "**/*", "./..."],
    (A, B): [
        *["src/{{a,b}}.py", "src/{{a, b}}.py", "src/[ab].py", "{ember}/src/[ab].py"],
        *["src/a.py, src/b.py", "src/a.py src/b.py", "src/a.py\r\nsrc/b.py", '["src/a.py", "src/b.py"]'],
    ],
    (A,): [
        *["src/a.py:10", "src/a.py:10-20", "src/a.py#L3", "src/a.py::test_it", "src/a.py (the parser)"],
        *["`src/a.py`", '"src/a.py"', "[a](src/a.py)", "- src/a.py", "src/a.py,", "\ufeff src/a.py\r\n"],
        *["file://{ember}/src/a.py", "src\\a.py", ".\\src\\a.py", "@src/a.py", "@/src/a.py", "src/a%2Epy"],
        *["/src/a.py", "ember/src/a.py", "b/src/a.py", "SRC/A.py", "~/code/ember/src/a.py", "src//./a.py/"],
    ],
}
ROUTES = ["app/[id].tsx", "app/[...rest]/page.tsx", "app/(shop)/@modal/(.)cart.tsx", "app/+page@(app).svelte"]
ROUTES += ["app/$id.tsx", "app/[user-id].tsx", "app/{{name}}.py", "app/Notes, old (2).md", "@types/new.d.ts"]
ODD_NAMES = ["app/*.tsx", "app/what?.md", "app/{i,d}.tsx", "app/i.tsx:10", "app/[a-z].tsx", "app/i.tsx, d.tsx"]


def protected(chat, paths):
    return tuple(path for path in paths if chat.try_edit(path).refused)


@pytest.mark.parametrize("meant", MEANINGS, ids="+".join)
def test_a_spelling_protects_what_it_means_until_it_is_released(claude, codex, ember, meant):
    for spelling in (each.format(ember=ember) for each in MEANINGS[meant]):
        codex.claim(spelling)
        assert protected(claude, (A, B, NEW, README)) == meant, spelling
        codex.call("release", paths=[spelling])
        assert codex.call("release") == "You hold no such claim.", spelling


def test_the_installed_hook_denies_a_file_under_a_claimed_pattern(claude, codex):
    assert codex.claim("src/**") == "Claimed for 20 minutes: src."
    assert "src is claimed by codex" in denial(claude, claude.editing(A))


def test_any_other_pattern_is_refused_with_the_folder_to_claim(claude, codex):
    in_src = [
        "*.py",
        "**/*.py",
        "a*",
        "?.py",
        "[a-c].py",
        "[!b].py",
        "@(a|b).py",
        "!(b).py",
        "{1..3}.py",
        "*/a.py",
        "[[:alpha:]].py",
        "{a,b}*",
    ]
    for pattern, folder in [("*.py", "."), ("**/a.py", "."), *((f"src/{each}", "src") for each in in_src)]:
        assert f"Name the folder {folder!r}" in codex.refused("claim", paths=[README, pattern]), pattern
    assert not protected(claude, [README])


def test_what_can_be_no_file_is_refused(codex):
    for written in ("$PWD/src", "${ROOT}/src", "%CD%/src", "<repo>/src", "C:\\ember\\src", "https://x/y", ".../a.py"):
        assert "is not a path" in codex.refused("claim", paths=[written]), written
    assert "'src/a.py' is a file" in codex.refused("claim", paths=["src/a.py/parse"])


def test_a_name_that_exists_means_only_itself(claude, codex, ember):
    everything = [*ROUTES, *ODD_NAMES, "app/i.tsx", "app/d.tsx"]
    write(ember, dict.fromkeys(everything, ""))
    for name in everything:
        codex.claim(name)
        assert protected(claude, {name, "app/i.tsx", "app/d.tsx"}) == (name,)
        codex.call("release")


def test_a_route_can_be_claimed_before_it_is_made(claude, codex):
    for name in ROUTES:
        assert codex.claim(name).startswith(f"Claimed for 20 minutes: {name}.\n")
    assert protected(claude, ROUTES) == tuple(ROUTES)


def test_a_pattern_may_follow_a_folder_that_looks_like_one(claude, codex, ember):
    write(ember, {"app/[id]/page.tsx": "", "app/i/page.tsx": "", "a*/b.py": ""})
    codex.claim("app/[id]/**")
    assert protected(claude, ["app/[id]/page.tsx", "app/i/page.tsx"]) == ("app/[id]/page.tsx",)
    assert "Name the folder 'a*'" in codex.refused("claim", paths=["a*/*.py"])


def test_accents_may_be_encoded_either_way(claude, codex, ember):
    write(ember, {"cafe\u0301.md": ""})
    codex.claim("caf\u00e9.md")
    assert claude.try_edit("cafe\u0301.md").refused


def test_a_chat_in_a_subfolder_may_name_a_file_from_there(site, claude, ember):
    site.chat("codex", ember / "src").claim("a.py")
    assert protected(claude, [A, B]) == (A,)


def test_a_claim_says_when_nothing_is_there(codex):
    assert "Nothing is at scr/a.py yet" in codex.claim("scr/a.py", B)
