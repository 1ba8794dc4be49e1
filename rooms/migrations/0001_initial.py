import django.db.models.deletion
from django.db import migrations, models

import rooms.clock


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Exchange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("turns", models.PositiveIntegerField(default=0)),
                ("opened_at", models.DateTimeField(default=rooms.clock.now)),
                ("last_at", models.DateTimeField(default=rooms.clock.now)),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
                (
                    "ending",
                    models.CharField(
                        blank=True,
                        choices=[("done", "Done"), ("reset", "Reset"), ("silence", "Silence")],
                        max_length=16,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Machine",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=40, unique=True)),
                ("token_hash", models.CharField(max_length=64, unique=True)),
                ("issued_at", models.DateTimeField(default=rooms.clock.now)),
                ("revoked_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Room",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("label", models.CharField(max_length=100)),
                ("key", models.TextField(help_text="The label as it is matched.", unique=True)),
                (
                    "repository",
                    models.TextField(blank=True, help_text="What all its checkouts share.", null=True, unique=True),
                ),
                (
                    "origin",
                    models.TextField(
                        blank=True, db_index=True, help_text="On a shared server, what its clones came from."
                    ),
                ),
                ("folder", models.TextField(blank=True, help_text="Its main checkout on the server's own machine.")),
                ("created_at", models.DateTimeField(default=rooms.clock.now)),
                ("archived_at", models.DateTimeField(blank=True, null=True)),
                (
                    "read_up_to",
                    models.BigIntegerField(default=0, help_text="The newest message that the human has seen."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Chat",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("runtime", models.CharField(max_length=32)),
                ("session_id", models.CharField(max_length=200)),
                ("machine", models.CharField(blank=True, help_text="Empty for the server's own.", max_length=40)),
                ("cwd", models.TextField(blank=True)),
                ("permission_mode", models.CharField(blank=True, max_length=64)),
                (
                    "environment",
                    models.JSONField(blank=True, default=dict, help_text="The few variables that its hooks report."),
                ),
                (
                    "connection",
                    models.CharField(
                        blank=True, db_index=True, help_text="Its MCP connection's label.", max_length=200
                    ),
                ),
                ("pid", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "pid_started",
                    models.FloatField(
                        blank=True, help_text="Tells its process from a later one on that pid.", null=True
                    ),
                ),
                ("busy", models.BooleanField(default=False, help_text="In the middle of a turn.")),
                (
                    "wake_route",
                    models.CharField(blank=True, help_text="How it can be woken while idle, if at all.", max_length=32),
                ),
                (
                    "wake_faults",
                    models.JSONField(blank=True, default=dict, help_text="The routes that failed it, each with why."),
                ),
                (
                    "waiter",
                    models.BigIntegerField(
                        default=0, help_text="The ticket of the background hook that waits to wake it."
                    ),
                ),
                (
                    "woken_by",
                    models.CharField(
                        blank=True, help_text="The route of a wake-up that no hook has followed.", max_length=32
                    ),
                ),
                ("woken_at", models.DateTimeField(blank=True, null=True)),
                (
                    "may_replace",
                    models.JSONField(
                        blank=True, default=list, help_text="Sessions of which one was cleared to start it."
                    ),
                ),
                ("started_at", models.DateTimeField(default=rooms.clock.now)),
                (
                    "hooked_at",
                    models.DateTimeField(blank=True, help_text="When one of its hooks last fired.", null=True),
                ),
                ("prompted_at", models.DateTimeField(blank=True, null=True)),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("session_id", "runtime", "machine"), name="one_chat_per_session")
                ],
            },
        ),
        migrations.CreateModel(
            name="Agent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=64)),
                ("key", models.TextField(help_text="The name as it is matched.")),
                ("machine", models.CharField(blank=True, help_text="Empty for the server's own.", max_length=40)),
                ("checkout", models.TextField(blank=True)),
                ("branch", models.TextField(blank=True)),
                (
                    "joined_at",
                    models.DateTimeField(blank=True, help_text="Empty while mail awaits its first call.", null=True),
                ),
                (
                    "seen_at",
                    models.DateTimeField(blank=True, help_text="Its last tool call or parked wait.", null=True),
                ),
                ("left_at", models.DateTimeField(blank=True, null=True)),
                ("listening_until", models.DateTimeField(blank=True, null=True)),
                (
                    "wait_ticket",
                    models.CharField(blank=True, help_text="Only the wait with this ticket takes mail.", max_length=32),
                ),
                ("missed_some", models.BooleanField(default=False, help_text="It has yet to be pointed to `history`.")),
                (
                    "chat",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="agents",
                        to="rooms.chat",
                    ),
                ),
                (
                    "room",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="agents", to="rooms.room"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Dialog",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("tool", models.CharField(max_length=64)),
                ("key", models.TextField(help_text="Tells it from the chat's other dialogs.")),
                (
                    "attended",
                    models.BooleanField(default=False, help_text="An answer can be passed to the client just now."),
                ),
                ("closed_at", models.DateTimeField(blank=True, db_index=True, null=True)),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="dialogs", to="rooms.agent"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="HookedCall",
            fields=[
                ("tool_use_id", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("subagent", models.BooleanField(default=False)),
                ("at", models.DateTimeField(default=rooms.clock.now)),
                (
                    "chat",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="hooked_calls", to="rooms.chat"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sender_name", models.TextField()),
                ("from_human", models.BooleanField(default=False)),
                ("recipient_name", models.TextField(blank=True, help_text="Empty for a broadcast.")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("msg", "Msg"),
                            ("question", "Question"),
                            ("handoff", "Handoff"),
                            ("ack", "Ack"),
                            ("claim", "Claim"),
                            ("release", "Release"),
                            ("notice", "Notice"),
                            ("steer", "Steer"),
                        ],
                        default="msg",
                        max_length=16,
                    ),
                ),
                ("text", models.TextField()),
                ("is_done", models.BooleanField(default=False)),
                (
                    "key",
                    models.CharField(blank=True, help_text="Makes a retried send safe.", max_length=200, null=True),
                ),
                (
                    "counted",
                    models.PositiveBigIntegerField(
                        blank=True,
                        help_text="Its place among the room's messages that count toward the hourly limit.",
                        null=True,
                    ),
                ),
                ("created_at", models.DateTimeField(default=rooms.clock.now)),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                (
                    "exchange",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="messages",
                        to="rooms.exchange",
                    ),
                ),
                (
                    "reply_to",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="replies",
                        to="rooms.message",
                    ),
                ),
                (
                    "sender",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="sent",
                        to="rooms.agent",
                    ),
                ),
                (
                    "room",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="rooms.room",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("wakes", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=rooms.clock.now)),
                (
                    "chat",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="notices", to="rooms.chat"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reminder",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(default=rooms.clock.now)),
                (
                    "agent",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="reminder", to="rooms.agent"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("task", models.TextField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("working", "Working"),
                            ("waiting", "Waiting"),
                            ("blocked", "Blocked"),
                            ("idle", "Idle"),
                            ("done", "Done"),
                        ],
                        max_length=16,
                    ),
                ),
                ("detail", models.TextField(blank=True)),
                ("repository", models.TextField(blank=True)),
                ("branch", models.TextField(blank=True)),
                ("ticket", models.TextField(blank=True)),
                ("lane", models.TextField(blank=True)),
                ("stage", models.TextField(blank=True)),
                (
                    "role",
                    models.CharField(
                        blank=True, choices=[("main", "Main"), ("lead", "Lead"), ("worker", "Worker")], max_length=16
                    ),
                ),
                ("by_subagent", models.BooleanField(default=False)),
                ("reported_at", models.DateTimeField(default=rooms.clock.now)),
                (
                    "agent",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="report", to="rooms.agent"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Pause",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reason", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=rooms.clock.now)),
                (
                    "agent",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pauses",
                        to="rooms.agent",
                    ),
                ),
                (
                    "room",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pauses",
                        to="rooms.room",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="exchange",
            name="room",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="exchanges", to="rooms.room"
            ),
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("unconfirmed", "Unconfirmed"),
                            ("submitted", "Submitted"),
                            ("acknowledged", "Acknowledged"),
                            ("replied", "Replied"),
                            ("expired", "Expired"),
                            ("unknown", "Unknown"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("wakes", models.BooleanField(default=True, help_text="Worth interrupting its recipient for.")),
                ("old", models.BooleanField(default=False, help_text="Sent before its present reader had the name.")),
                ("noticed", models.BooleanField(default=False, help_text="The busy chat has been told of it.")),
                ("woke", models.BooleanField(default=False, help_text="It has had its one wake-up.")),
                ("changed_at", models.DateTimeField(default=rooms.clock.now)),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="rooms.agent",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="rooms.message"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "deliveries",
                "indexes": [models.Index(fields=["state", "agent", "message"], name="inbox")],
                "constraints": [
                    models.UniqueConstraint(fields=("agent", "message"), name="one_delivery_per_recipient")
                ],
            },
        ),
        migrations.CreateModel(
            name="Ask",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("detail", models.TextField(blank=True, help_text="A dialog's plan, or what its options mean.")),
                ("to", models.TextField(help_text="Whom it is meant for. Anyone on the board can answer.")),
                (
                    "kind",
                    models.CharField(
                        choices=[("decide", "Decide"), ("act", "Act"), ("approve", "Approve")], max_length=16
                    ),
                ),
                ("options", models.JSONField(blank=True, default=list)),
                ("raised_at", models.DateTimeField(default=rooms.clock.now)),
                ("closed_at", models.DateTimeField(blank=True, db_index=True, null=True)),
                (
                    "ending",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("answered", "Answered"),
                            ("dismissed", "Dismissed"),
                            ("withdrawn", "Withdrawn"),
                            ("closed", "Closed in the terminal"),
                        ],
                        max_length=16,
                    ),
                ),
                ("answer", models.TextField(blank=True)),
                ("answered_by", models.TextField(blank=True)),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="asks",
                        to="rooms.agent",
                    ),
                ),
                (
                    "dialog",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="asks",
                        to="rooms.dialog",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        blank=True,
                        help_text="Its line in the transcript.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="rooms.message",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("agent", "raised_at"), name="one_ask_per_moment")],
            },
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["room", "id"], name="messages_by_room"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["room", "counted"], name="messages_by_count"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(fields=("sender", "key"), name="one_message_per_key"),
        ),
        migrations.AddIndex(
            model_name="exchange",
            index=models.Index(fields=["room", "closed_at"], name="exchanges_by_closing"),
        ),
        migrations.AddConstraint(
            model_name="exchange",
            constraint=models.UniqueConstraint(
                condition=models.Q(("closed_at", None)), fields=("room",), name="one_open_exchange"
            ),
        ),
        migrations.AddConstraint(
            model_name="agent",
            constraint=models.UniqueConstraint(fields=("room", "key"), name="one_agent_per_name"),
        ),
    ]
