from pathlib import Path

from django.db import models

from bridge.launching.terminals import Terminal
from bridge.launching.worktrees import Place
from bridge.steering.rights import Rights, from_json
from rooms import clock
from rooms.core.jobs import RunnerJob
from rooms.home import processes
from rooms.models import Agent, Chat, Room
from rooms.models.members import NAME_LENGTH

# Announced whenever any job changes.
JOBS = "jobs"


class JobQuerySet(models.QuerySet["Job"]):
    def unfinished(self) -> "JobQuerySet":
        return self.filter(state__in=Job.UNFINISHED)


class Job(RunnerJob):
    """Something that one chat asked of another, from the request to the reply."""

    class Kind(models.TextChoices):
        MESSAGE = "message"
        IMAGE = "image"
        PAUSE = "pause", "pause goal"
        RESUME = "resume", "resume goal"
        EDIT = "edit", "edit goal"

    class State(models.TextChoices):
        CONFIRMING = "confirming"
        READY = "ready"
        # A runner has it, so it may have reached the chat. It is never handed out to be delivered again.
        DELIVERING = "delivering"
        SENT = "sent"
        DONE = "done"
        FAILED = "failed"

    class Runner(models.TextChoices):
        BRIDGE = "runbridge"
        DESKTOP = "rundesktop"

    UNFINISHED = (State.CONFIRMING, State.READY, State.DELIVERING, State.SENT)

    kind = models.CharField(max_length=16, choices=Kind)
    state = models.CharField(max_length=16, choices=State, default=State.READY, db_index=True)
    room = models.ForeignKey(Room, models.CASCADE, related_name="jobs", help_text="Where it is shown and counted.")
    caller = models.ForeignKey(Chat, models.SET_NULL, null=True, blank=True, related_name="jobs")
    sender = models.TextField(help_text="The caller, as the other chat is told.")
    sender_mode = models.CharField(max_length=32, blank=True)

    app = models.CharField(max_length=16)
    chat_id = models.CharField(max_length=200, blank=True)
    is_new_chat = models.BooleanField(default=False)
    title = models.TextField(blank=True)
    cwd = models.TextField()
    mode = models.CharField(max_length=32, blank=True, help_text="Its permission mode, if it has to be opened.")
    rights = models.JSONField(null=True, blank=True, help_text="What the chat could do when the job was allowed.")
    offset = models.BigIntegerField(default=0, help_text="The size of its transcript at that time.")

    text = models.TextField(blank=True)
    send_now = models.BooleanField(default=False)
    dest_dir = models.TextField(blank=True)
    confirmation = models.CharField(max_length=64, blank=True, help_text="The window in which a person was asked.")

    runner = models.CharField(max_length=16, choices=Runner, default=Runner.BRIDGE)
    runners_lost = models.PositiveSmallIntegerField(default=0)

    delivery = models.CharField(max_length=32, blank=True, help_text="How the chat took the message.")
    into = models.BigIntegerField(null=True, blank=True, help_text="The job whose process it went into.")
    note = models.TextField(blank=True)
    reply = models.TextField(blank=True, help_text="Or why it failed.")
    created_at = models.DateTimeField(default=clock.now)
    changed_at = models.DateTimeField(default=clock.now, db_index=True)

    objects = JobQuerySet.as_manager()

    def __str__(self) -> str:
        return f"job {self.pk}"

    @property
    def is_finished(self) -> bool:
        return self.state not in self.UNFINISHED

    @property
    def status(self) -> str:
        """The state as callers and the board are told it."""
        if self.state == self.State.CONFIRMING:
            return "waiting on approval"
        return str(self.state) if self.is_finished else self.delivery or "pending"

    @property
    def target(self) -> str:
        return f"{self.app} {self.title or self.chat_id[:8]!r}"

    @property
    def allowed_rights(self) -> Rights | None:
        return from_json(self.rights)


class Approval(models.Model):
    """A person's word that one chat may steer another. It lapses if the other's permissions grow."""

    caller = models.ForeignKey(Chat, models.CASCADE, related_name="approvals")
    app = models.CharField(max_length=16)
    chat_id = models.CharField(max_length=200)
    rights = models.JSONField(null=True, blank=True, help_text="What that chat could do. Empty if it was not known.")
    created_at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return f"{self.caller} may steer {self.app} {self.chat_id[:8]}"

    def covers(self, rights: Rights | None) -> bool:
        approved = from_json(self.rights)
        return approved.covers(rights) if approved and rights else approved == rights


class Worktree(models.Model):
    """A worktree and a branch that were made for a worker. The row lasts for as long as either is kept."""

    main = models.TextField(help_text="The repository's main checkout.")
    folder = models.TextField(unique=True)
    branch = models.TextField()

    def __str__(self) -> str:
        return self.folder

    @property
    def place(self) -> Place:
        return Place(Path(self.main), Path(self.folder), self.branch)


class Worker(models.Model):
    """One launch of a client, from the request to its closing. Only `bridge.launching.workers` writes one."""

    class State(models.TextChoices):
        REQUESTED = "requested"
        READY = "ready"
        PREPARING = "preparing"
        SETTING_UP = "setting up"
        # The client runs, and its chat has yet to be heard from.
        STARTING = "starting"
        RUNNING = "running"
        CLOSING = "closing"
        CLOSED = "closed"

    IN_TERMINAL = (State.SETTING_UP, State.STARTING)
    ON_ITS_WAY = (State.READY, State.PREPARING, *IN_TERMINAL)

    room = models.ForeignKey(Room, models.CASCADE, related_name="workers")
    name = models.CharField(max_length=NAME_LENGTH)
    key = models.TextField(help_text="The name as it is matched.")
    state = models.CharField(max_length=16, choices=State, default=State.READY, db_index=True)
    changed_at = models.DateTimeField(default=clock.now)

    client = models.CharField(max_length=32)
    model = models.CharField(max_length=200, blank=True)
    prompt = models.TextField(blank=True, help_text="As the client is given it.")
    task = models.PositiveIntegerField(null=True, blank=True, help_text="Its number in the room.")
    source = models.TextField(help_text="The checkout that it was launched from.")
    base_commit = models.CharField(max_length=64, blank=True)
    base_branch = models.TextField(blank=True)
    environment_file = models.CharField(max_length=64, blank=True, help_text="Holds the terminal's, until it starts.")

    lead = models.ForeignKey(Agent, models.SET_NULL, null=True, blank=True, related_name="+")
    lead_rights = models.JSONField(null=True, blank=True, help_text="Empty if the human launched it.")
    mode = models.CharField(max_length=32, blank=True, help_text="The permission mode that its lead's rights allow.")
    terms = models.TextField(blank=True, help_text="What the human was asked to approve, if they were.")

    is_here = models.BooleanField(default=False, help_text="It works in the source, and has no worktree.")
    worktree = models.ForeignKey(Worktree, models.SET_NULL, null=True, blank=True, related_name="workers")
    made_folder = models.BooleanField(default=False, help_text="This launch made the worktree's folder.")
    port = models.PositiveIntegerField(null=True, blank=True)

    session_id = models.CharField(max_length=200, blank=True, help_text="Its chat's, once that is known.")
    resumes = models.BooleanField(default=False)
    tmux_session = models.TextField(blank=True)
    tmux_socket = models.TextField(blank=True)
    pid = models.PositiveIntegerField(null=True, blank=True)
    pid_started = models.FloatField(null=True, blank=True)

    held_up = models.TextField(blank=True, help_text="What its start waits at.")
    failure = models.TextField(blank=True, help_text="Why it did not start.")
    failure_seen = models.BooleanField(default=False)
    outcome = models.TextField(blank=True, help_text="What became of its worktree when it was closed.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["room", "key"], condition=~models.Q(state="closed"), name="one_open_worker_per_name"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def address(self) -> str:
        return f"{self.name}@{self.room.label}"

    @property
    def folder(self) -> str:
        return self.worktree.folder if self.worktree else self.source

    @property
    def has_exited(self) -> bool:
        """The person may quit a worker's client like any other, or it may crash."""
        return self.state == self.State.RUNNING and self.pid is not None and not self.live_pid

    @property
    def live_pid(self) -> int | None:
        return self.pid if self.pid and processes.is_running(self.pid, self.pid_started or 0) else None

    @property
    def terminal(self) -> Terminal:
        return Terminal(self.tmux_session, self.tmux_socket)

    @property
    def attach_command(self) -> list[str]:
        return ["meat-proxy", "attach", *(["--"] if self.name.startswith("-") else []), self.address]
