import json

from rooms.models import Agent
from rooms.work import pausing


def members():
    return set(Agent.objects.filter(left_at=None).values_list("name", flat=True))


def test_the_human_retires_an_agent_by_name_address_or_session(site, peer, claude, codex, ember):
    claude.claim("src/a.py")
    parked = claude.park()
    codex.join()

    assert site.cli("retire", " Claude ", cwd=ember).stdout == "Retired claude@ember.\n"
    assert json.loads(site.cli("retire", codex.session_id, "--json").stdout) == {"retired": ["codex@ember"]}

    assert "This wait is over" in parked.result()
    peer.claim("src/a.py")
    site.cli("retire", "peer@ember")
    assert members() == set()


def test_an_unknown_name_is_refused_with_who_is_there(site, peer):
    done = site.cli("retire", "pear", "--room", "ember")

    assert (done.returncode, members()) == (1, {"peer"})
    assert "there is no pear in ember. Here now: peer." in done.stderr


def test_a_chat_retires_only_itself_and_not_while_paused(site, peer, codex):
    shell = {"CODEX_SESSION_ID": codex.join().session_id}
    assert "not this chat's name" in site.cli("retire", "peer@ember", env=shell).stderr
    assert site.api("retire", "token", who="peer", room="ember").status_code in (401, 403)
    pause = pausing.pause(None)
    assert "paused" in site.cli("retire", env=shell).stderr
    pausing.resume(pause)

    assert site.cli("retire", env=shell).returncode == 0

    assert members() == {"peer"}
