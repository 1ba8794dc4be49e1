"""Random actions on tasks, with deaths and crashes, checked at every step against a small model."""

import re
import subprocess
from dataclasses import dataclass, field
from itertools import count

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from rooms.models.tasks import MOST_RETURNS
from tests.support.cast import in_background
from tests.support.faults.mutants import EFFORT
from tests.support.faults.rig import Probed, log_of
from tests.support.servers import new_repository
from tests.support.tasks import Member, claimed, listed

WORKERS = ("ann", "bob", "cy")
FILES = ("a.py", "b.py", "c.py")
ACTIONS = ("take", "note", "submit", "return", "accept", "assign", "drop", "cancel")
AT_WORK, OVER = ("taken", "review"), ("done", "cancelled")
rooms = count()


@dataclass
class Task:
    paths: set
    after: list
    owner: str | None
    status: str = "open"
    has_claims: bool = False
    owner_left: bool = False
    reviews: int = 0
    workers: set = field(default_factory=set)

    def becomes(self, status, owner):
        self.has_claims &= status in AT_WORK and owner == self.owner
        self.status, self.owner, self.owner_left = status, owner, False


class Team(RuleBasedStateMachine):
    def __init__(self, server, home, seen):
        super().__init__()
        self.server, self.seen, self.tasks, self.processes = server, seen, {}, {}
        self.repository = new_repository(home / f"room{next(rooms)}")
        self.chats = {}
        for name in ("lead", *WORKERS):
            self.start(name)

    def start(self, name):
        self.processes[name] = subprocess.Popen(["sleep", "600"])
        chat = self.chats[name] = Member(self.server, "claude", name, self.repository, self.repository)
        chat.environment["CLAUDE_PID"] = str(self.processes[name].pid)
        chat.join()

    def holders(self):
        return {path: task.owner for task in self.tasks.values() if task.has_claims for path in task.paths}

    def is_ready(self, task):
        return all(self.tasks[earlier].status == "done" for earlier in task.after)

    def may(self, name, action, task, to):
        is_owner, is_lead = task.owner == name, name == "lead"
        is_free = all(self.holders().get(path, name) == name for path in task.paths)
        is_reviewer = task.status == "review" and not is_owner and (is_lead or name not in task.workers)
        allowed = {
            "take": task.owner in (None, name) and task.status != "review" and self.is_ready(task) and is_free,
            "note": True,
            "submit": is_owner and self.is_ready(task),
            "return": is_reviewer,
            "accept": is_reviewer,
            "assign": is_lead or task.owner in (None, name) or (task.owner == to and not task.owner_left),
            "drop": is_owner or (is_lead and task.owner is not None),
            "cancel": is_lead,
        }
        return task.status not in OVER and allowed[action]

    def apply(self, name, action, task, to):
        if action in ("take", "submit"):
            task.workers.add(name)
        if action == "take":
            task.becomes("taken", name)
            task.has_claims = True
        elif action == "return":
            task.becomes("open" if task.owner_left else "taken", task.owner)
        elif action == "assign":
            if name == "lead":
                task.after = [earlier for earlier in task.after if self.tasks[earlier].status != "cancelled"]
            if task.owner != to or task.owner_left:
                task.becomes("open", to)
        elif action == "drop":
            task.becomes("open", None)
        elif status := {"submit": "review", "accept": "done", "cancel": "cancelled"}.get(action):
            task.becomes(status, task.owner)
            task.reviews += action == "submit"

    def pick(self, dice):
        return dice.choice([key for key, task in self.tasks.items() if task.status not in OVER] or list(self.tasks))

    @initialize(dice=st.randoms(use_true_random=True))
    def begin(self, dice):
        for _ in range(2):
            self.add(dice)

    @rule(dice=st.randoms(use_true_random=True))
    def add(self, dice):
        paths, to = dice.sample(FILES, dice.randint(0, 2)), dice.choice([None, *WORKERS])
        after = [key for key, task in self.tasks.items() if task.status != "cancelled" and dice.random() < 0.15]
        key = self.chats["lead"].add(paths=paths, after=after, to=to)
        assert key not in self.tasks
        self.tasks[key] = Task(set(paths), after, to)

    @rule(dice=st.randoms(use_true_random=True))
    def act(self, dice):
        """A few at a time, and mostly those that are allowed, or no task would get far."""
        for _ in range(4):
            task, to = self.tasks[key := self.pick(dice)], dice.choice(WORKERS)
            moves = [(name, action) for name in self.chats for action in ACTIONS]
            allowed = [(name, action) for name, action in moves if self.may(name, action, task, to)]
            moves = allowed if allowed and dice.random() < 0.7 else moves
            [(name, action)] = dice.choices(moves, [4 if action in ("take", "submit") else 1 for _, action in moves])
            if action == "submit" and task.reviews >= MOST_RETURNS:  # What happens past that limit has its own test.
                continue
            arguments = {"note": f"a {action}", "to": to if action == "assign" else None}
            if self.may(name, action, task, to):
                self.chats[name].do(action, key, **arguments)
                self.apply(name, action, task, to)
                self.seen.add(action)
            else:
                self.chats[name].cannot(action, key, **arguments)
            self.each_task_is_there_with_the_models_one_owner_and_claims()

    @rule(dice=st.randoms(use_true_random=True))
    def race(self, dice):
        task = self.tasks[key := self.pick(dice)]
        eligible = {name for name in WORKERS if self.may(name, "take", task, None)}
        take = {"room": str(self.repository), "task": key, "action": "take"}
        runs = {name: in_background(self.chats[name].attempt, "task_update", me=name, **take) for name in WORKERS}
        winners = {name for name, run in runs.items() if not run.result().refused}
        assert winners <= eligible
        assert len(winners) == min(len(eligible), 1)
        for name in winners:
            self.apply(name, "take", task, None)

    @rule(name=st.sampled_from(WORKERS), server_too=st.sampled_from([False, False, True]))
    def die_and_be_replaced(self, name, server_too):
        self.chats["lead"].read()
        if server_too:
            self.server.kill()
            self.seen.add("a restart")
        self.processes[name].kill()
        self.processes[name].wait()
        if server_too:
            self.server.start()
        self.start(name)
        reopened = []
        for key, task in self.tasks.items():
            if task.owner == name and task.status == "review":
                task.owner_left, task.has_claims = True, False
            elif task.owner == name and task.status not in OVER:
                task.becomes("open", None)
                reopened.append(key)
                self.seen.add("a hand-over")
        told = re.findall(r"\[notice[^]]*\]: \w+ has died, so (.*) open again", self.chats["lead"].read())
        assert re.findall(r"T\d+", " ".join(told)) == reopened

    @invariant()
    def each_task_is_there_with_the_models_one_owner_and_claims(self):
        found = {key: (task["status"], task["owner"]) for key, task in listed(self.server, self.repository).items()}
        assert found == {key: (task.status, task.owner) for key, task in self.tasks.items()}
        assert claimed(self.server, self.repository) == self.holders()

    def teardown(self):
        for process in self.processes.values():
            process.kill()
            process.wait()


def test_every_task_keeps_one_owner_and_none_is_lost(home):
    seeded = settings(
        max_examples=3 * EFFORT,
        stateful_step_count=25,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    seen = set()
    with Probed(home / ".meat-proxy", max_per_hour=0) as server:
        run_state_machine_as_test(lambda: Team(server, home, seen), settings=seeded)
    assert seen == {*ACTIONS, "a restart", "a hand-over"}
    assert "Traceback" not in log_of(server)
