"""Finished tasks pile up, and must slow nothing."""

import json

from django.db import connection, connections

from rooms import clock
from rooms.core import database
from rooms.models import Agent, Room, Task
from tests.faults.test_queries import SPARE_STEPS, cost_of
from tests.support.cast import http
from tests.support.faults.rig import signed_in


def add_finished(count):
    room, (lead, ann) = Room.objects.get(), (Agent.objects.get(name=name) for name in ("lead", "ann"))
    done = {"room": room, "title": "Old", "status": "done", "lead": lead, "owner": ann, "finished_at": clock.now()}
    Task.objects.bulk_create(Task(number=room.last_task + 1 + each, **done) for each in range(count))
    Room.objects.update(last_task=room.last_task + count)


def test_no_call_reads_more_for_ten_thousand_finished_tasks(site, lead, ann):
    cookie = signed_in(site)

    def measure():
        costs = {"adding": cost_of(lambda: tasks.append(lead.add(to="ann", paths=["src/a.py"])))}
        return costs | {
            "listing": cost_of(lead.tasks),
            "listing all": cost_of(lambda: lead.tasks(all=True)),
            "taking": cost_of(lambda: ann.do("take", tasks[-1])),
            "sending": cost_of(lambda: ann.send("Which key?", to="lead")),
            "a done": cost_of(lambda: lead.send("DONE")),
            "the reminder": cost_of(lambda: ann.hook("SessionStart", source="compact")),
            "the board": cost_of(lambda: http.get(f"{site.url}/rooms/ember/", headers=cookie).raise_for_status()),
            "submitting": cost_of(lambda: ann.do("submit", tasks[-1])),
            "accepting": cost_of(lambda: lead.do("accept", tasks[-1])),
        }

    tasks = []
    add_finished(200)  # Fills a page.
    measure()  # A first call does some things once.
    before = measure()
    add_finished(10_000)
    after = measure()
    database._thread.submit(connections.close_all).result()  # And with it, the counting.

    assert before["listing"].steps or connection.vendor != "sqlite"
    assert len(after["listing"].queries) == len(before["listing"].queries)
    slower = {call: cost.steps for call, cost in after.items() if cost.steps > before[call].steps + 4 * SPARE_STEPS}
    assert slower == {}


def test_the_shell_lists_every_finished_task_and_the_tool_a_page_at_a_time(site, ember, lead, ann):
    lead.add("Unfinished")
    add_finished(250)

    first = lead.tasks(all=True).splitlines()

    assert (first[0][:7], first[1][:9], len(first)) == ("T1 open", "T152 done", 102)
    assert first[-1].endswith("before=152.")
    assert lead.tasks(before=152).startswith("T52 done")
    printed = json.loads(site.cli("tasks", "--all", "--json", cwd=ember).stdout)
    assert [task["id"] for task in printed["tasks"]] == [f"T{number}" for number in range(1, 252)]
    assert len(site.cli("tasks", "--all", cwd=ember).stdout.splitlines()) == 251
