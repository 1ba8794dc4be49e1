"""The list of needs is data, which any door can show."""

from rooms.needs import registry


def test_needs_of_every_kind_form_one_list_with_the_longest_waiting_first(site, claude):
    site.configure(max_turns=2)
    claude.send("are you there?", to="reviewer")
    site.advance(minutes=1)
    claude.call("session_ask", room=claude.room, text="Merge\nnow?")
    site.advance(minutes=1)
    claude.send("anyone?", to="reviewer")

    needs = registry.current()
    assert [(need.kind, need.text, need.room.label, need.agent and need.agent.name) for need in needs] == [
        ("unheard", "reviewer has not joined", "ember", "reviewer"),
        ("ask", "claude asks: Merge now?", "ember", "claude"),
        ("cap", "Turn cap reached (2/2)", "ember", None),
    ]
    site.advance(minutes=1)
    assert [(need.key, need.since) for need in registry.current()] == [(need.key, need.since) for need in needs]


def test_a_need_that_comes_again_has_a_new_identity(site, claude):
    keys = set()
    for text in ("Merge?", "", "Merge?"):
        claude.call("session_ask", room=claude.room, text=text)
        keys |= {need.key for need in registry.current()}
    assert len(keys) == 2
