from tests.support.cast import in_background, sample


def test_a_conflict_names_the_holder_and_the_time_left_and_claims_nothing(site, claude, codex):
    codex.claim("src", minutes=20)
    site.advance(minutes=6)
    assert "src is claimed by codex in ember for 14m more" in claude.refused("claim", paths=["README.md", "src/a.py"])
    assert "README.md" in codex.claim("README.md")


def test_a_folder_cannot_be_claimed_over_anothers_file_but_a_namesake_can(claude, codex):
    codex.claim("src/a.py")
    assert "src/a.py is claimed" in claude.refused("claim", paths=["."])
    assert "src/a.py.bak" in claude.claim("src/a.py.bak")


def test_claims_hold_on_real_paths_across_rooms(site, codex, ember, home):
    (home / "link").symlink_to(ember / "src")
    codex.claim("src/a.py")
    assert "codex in ember" in site.agent("other", "launch").refused("claim", paths=[f"{home}/link/../src/a.py"])


def test_claiming_again_extends(site, claude, codex):
    codex.claim("src/a.py", minutes=1)
    codex.claim("src/a.py", minutes=240)
    site.advance(minutes=5)
    assert "for 235m more" in claude.try_edit("src/a.py")


def test_an_expired_claim_blocks_nobody_and_its_holder_is_told(site, claude, codex):
    codex.claim("src/a.py", minutes=1)
    site.advance(minutes=2)
    assert not claude.try_edit("src/a.py").refused
    assert "Your claim on src/a.py expired" in codex.read()


def test_the_holders_own_edit_renews_its_lease(site, claude, codex):
    codex.claim("src", minutes=10)
    site.advance(minutes=9)
    assert not codex.try_edit("src/a.py").refused
    site.advance(minutes=9)
    assert claude.try_edit("src/b.py").refused


def test_release_frees_the_named_paths_or_all(claude, codex):
    codex.claim("src/a.py", "src/b.py", "README.md")
    assert codex.call("release", paths=["src/a.py"]) == "Released: src/a.py."
    assert [claude.try_edit(path).refused for path in ("src/a.py", "src/b.py")] == [False, True]
    assert codex.call("release", room=None) == "Released: src/b.py, README.md."
    assert codex.call("release") == "You hold no such claim."


def test_releasing_part_of_a_folder_claim_says_why_it_cannot(codex):
    codex.claim("src")
    assert "part of your claim on src" in codex.refused("release", paths=["src/a.py"])


def test_release_without_a_room_spares_a_namesake_in_another_chat(site, claude, codex, ember):
    namesake = site.chat("codex", ember)
    namesake.room = "launch"
    namesake.claim("src/b.py")
    codex.claim("src/a.py")
    assert codex.call("release", room=None) == "Released: src/a.py."
    assert claude.try_edit("src/b.py").refused


def test_an_unbound_name_with_claims_in_several_rooms_must_say_which(site):
    site.agent("bot", "one").claim("/code/a")
    site.agent("bot", "two").claim("/code/b")
    assert "several rooms: one, two" in site.agent("bot").refused("release", room=None)


def test_twenty_agents_racing_for_one_file_have_one_winner(site):
    racers = [site.agent(f"racer{number}").join() for number in range(20)]
    for round_number in range(50):
        paths = [f"/code/{round_number}.py"]
        running = [in_background(each.attempt, "claim", me=each.name, room="ember", paths=paths) for each in racers]
        [winner] = [racer for racer, call in zip(racers, running, strict=True) if not call.result().refused]
        assert sum(f"claimed by {winner.name} in" in call.result() for call in running) == 19
        winner.call("release")


def test_the_guard_denies_each_of_claudes_editing_tools_joined_or_not(claude, codex, ember):
    codex.claim("src")
    for tool in ("Edit", "Write", "MultiEdit", "NotebookEdit"):
        field = "notebook_path" if tool == "NotebookEdit" else "file_path"
        denial = claude.hook("PreToolUse", tool_name=tool, tool_input={field: f"{ember}/src/new/file"})
        assert denial.refused
        assert "src is claimed by codex" in denial
    assert not claude.hook("PreToolUse", tool_name="Read", tool_input={"file_path": f"{ember}/src/a.py"})
    assert not claude.try_edit("README.md")


def test_the_guard_checks_every_path_in_a_patch(claude, codex, ember):
    patch = sample("codex", "pre_tool_use_apply_patch")["tool_input"]["command"].replace(
        "/home/dev/project", str(ember)
    )
    for path in ("src/new.py", "src/a.py", "src/b.py", "src/moved.py", "src/c.py"):
        claude.claim(path)
        for text in (patch, patch.replace("\n", "\r\n")):
            assert f"{path} is claimed" in codex.hook(
                "PreToolUse", tool_name="apply_patch", tool_input={"command": text}
            )
        claude.call("release")


def test_the_guard_sees_through_a_link(claude, codex, ember):
    (ember / "alias.py").symlink_to("src/a.py")
    codex.claim("src/a.py")
    assert claude.try_edit("alias.py").refused


def test_a_subagent_edits_under_its_parents_claims(claude, codex):
    claude.claim("src")
    assert not claude.try_edit("src/a.py", agent_id="sub1").refused
    assert codex.try_edit("src/a.py", agent_id="sub2").refused
