import json

from tests.clients import product


def test_after_install_both_clients_load_the_skill_and_send_unprompted(rig):
    product.start(rig)
    room = str(rig.project)

    rig.claude.headless("/meat-proxy listen as scout", "--permission-mode", "default")
    first = rig.claude.shown()
    assert "A summary is no evidence" in first.text
    assert "listen as scout" in first.text
    assert "mcp__meat-proxy__send" in json.dumps(first.body)
    rig.claude.mcp(product.SERVER, "send", me="scout", room=room, text="Ready for a brief")

    rig.codex.headless("$meat-proxy lead add a limiter")
    first = rig.codex.shown()
    assert "A summary is no evidence" in first.text
    rig.codex.mcp(product.SERVER, "wait", me="codex", room=room)
    assert "Ready for a brief" in rig.codex.shown().text
    rig.codex.mcp(product.SERVER, "send", me="codex", room=room, text="DONE: nothing to add")
    assert "DONE: nothing to add" in rig.claude.shown().text
