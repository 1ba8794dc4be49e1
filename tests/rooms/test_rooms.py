from rooms.models import Room
from tests.support.servers import git, new_repository


def label_of(site, room):
    return site.agent("probe", room).call("history").partition(". Turns")[0].removeprefix("Room ")


def test_subfolders_files_links_and_the_label_all_reach_the_repositorys_room(site, ember, home):
    (home / "link").symlink_to(ember)
    spellings = (
        ember,
        f"{ember}/",
        ember / "src",
        ember / "src/a.py",
        home / "link",
        "~/code/ember",
        "#Ember",
        " EMBER ",
    )
    assert {label_of(site, room) for room in spellings} == {"ember"}
    assert Room.objects.count() == 1


def test_worktrees_meet_in_one_room_and_show_their_branches(site, ember, home):
    worktree = home / "code/ember.worktrees/feat/x"
    git(ember, "worktree", "add", "-q", "-b", "feat/x", worktree)
    site.chat("codex", worktree).send("from the worktree")
    claude = site.chat("claude", ember)
    assert claude.read().texts == ["from the worktree"]
    assert "feat/x), claude (" in claude.call("history")


def test_a_relative_claim_starts_at_the_callers_own_worktree(site, claude, ember, home):
    git(ember, "worktree", "add", "-q", home / "other")
    codex = site.chat("codex", home / "other")
    codex.claim("src/a.py", room=str(ember))
    assert claude.try_edit(home / "other/src/a.py").refused
    assert not claude.try_edit("src/a.py").refused


def test_projects_with_one_folder_name_stay_apart_and_keep_their_labels(site, home):
    projects = [new_repository(home / folder) for folder in ("work/app", "home/app", "work-app", "a/home/app")]
    for _ in range(2):
        assert [label_of(site, project) for project in projects] == ["app", "home-app", "work-app", "a-home-app"]


def test_the_first_repository_of_its_name_takes_over_an_ad_hoc_room(site, ember, home):
    site.agent("early", "ember").send("before the repository")
    assert site.agent("late", ember).read().texts == ["before the repository"]
    assert label_of(site, new_repository(home / "fork/ember")) == "fork-ember"


def test_a_folder_keeps_its_room_when_it_becomes_a_repository(site, home):
    folder = home / "My Caf\u00e9 #1"
    folder.mkdir()
    before = label_of(site, folder)
    git(folder, "init", "-q")
    assert before == label_of(site, folder) == label_of(site, "my cafe\u0301 -1") == "My Caf\u00e9 -1"


def test_reading_history_without_a_name_makes_nothing(site):
    assert site.agent("visitor").call("history", me=None) == "Nobody has used this room yet."
    assert not Room.objects.exists()


def test_a_message_crosses_rooms_counts_there_and_can_be_answered(site):
    lead, worker = site.agent("lead", "web"), site.agent("worker", "api").join()
    question = lead.send("Which port?", to="worker@api")
    assert "lead@web -> worker: Which port?" in worker.read()
    assert "Turns: 1/12" in worker.call("history")
    assert "Turns: 0/12" in lead.call("history")
    worker.send("8080", reply_to=question.id)
    assert f"worker@api -> lead [re #{question.id}]: 8080" in lead.read()
    lead.send("to the channel", to="#api")
    assert worker.read().texts == ["to the channel"]


def test_a_chat_cannot_write_to_its_own_name_in_another_room(claude):
    claude.call("history", room="api")
    assert "your own name" in claude.refused("send", text="hello", to="claude@api")
