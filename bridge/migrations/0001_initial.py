import django.db.models.deletion
from django.db import migrations, models

import rooms.clock


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("rooms", "0002_search"),
    ]

    operations = [
        migrations.CreateModel(
            name="Approval",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("app", models.CharField(max_length=16)),
                ("chat_id", models.CharField(max_length=200)),
                (
                    "rights",
                    models.JSONField(
                        blank=True, help_text="What that chat could do. Empty if it was not known.", null=True
                    ),
                ),
                ("created_at", models.DateTimeField(default=rooms.clock.now)),
                (
                    "caller",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="approvals", to="rooms.chat"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("message", "Message"),
                            ("image", "Image"),
                            ("pause", "pause goal"),
                            ("resume", "resume goal"),
                            ("edit", "edit goal"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("confirming", "Confirming"),
                            ("ready", "Ready"),
                            ("delivering", "Delivering"),
                            ("sent", "Sent"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        db_index=True,
                        default="ready",
                        max_length=16,
                    ),
                ),
                ("sender", models.TextField(help_text="The caller, as the other chat is told.")),
                ("sender_mode", models.CharField(blank=True, max_length=32)),
                ("app", models.CharField(max_length=16)),
                ("chat_id", models.CharField(blank=True, max_length=200)),
                ("is_new_chat", models.BooleanField(default=False)),
                ("title", models.TextField(blank=True)),
                ("cwd", models.TextField()),
                (
                    "mode",
                    models.CharField(
                        blank=True, help_text="Its permission mode, if it has to be opened.", max_length=32
                    ),
                ),
                (
                    "rights",
                    models.JSONField(
                        blank=True, help_text="What the chat could do when the job was allowed.", null=True
                    ),
                ),
                ("offset", models.BigIntegerField(default=0, help_text="The size of its transcript at that time.")),
                ("text", models.TextField(blank=True)),
                ("send_now", models.BooleanField(default=False)),
                ("dest_dir", models.TextField(blank=True)),
                (
                    "confirmation",
                    models.CharField(blank=True, help_text="The window in which a person was asked.", max_length=64),
                ),
                (
                    "worker",
                    models.CharField(
                        choices=[("runbridge", "Bridge"), ("rundesktop", "Desktop")], default="runbridge", max_length=16
                    ),
                ),
                ("worker_pid", models.PositiveIntegerField(blank=True, null=True)),
                ("worker_started", models.FloatField(blank=True, null=True)),
                ("workers_lost", models.PositiveSmallIntegerField(default=0)),
                ("delivery", models.CharField(blank=True, help_text="How the chat took the message.", max_length=32)),
                (
                    "into",
                    models.BigIntegerField(blank=True, help_text="The job whose process it went into.", null=True),
                ),
                ("note", models.TextField(blank=True)),
                ("reply", models.TextField(blank=True, help_text="Or why it failed.")),
                ("created_at", models.DateTimeField(default=rooms.clock.now)),
                ("changed_at", models.DateTimeField(db_index=True, default=rooms.clock.now)),
                (
                    "caller",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="jobs",
                        to="rooms.chat",
                    ),
                ),
                (
                    "room",
                    models.ForeignKey(
                        help_text="Where it is shown and counted.",
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="rooms.room",
                    ),
                ),
            ],
        ),
    ]
