import django.db.models.deletion
from django.db import migrations, models

import rooms.clock
import secrets_gate.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("rooms", "0002_search"),
    ]

    operations = [
        migrations.CreateModel(
            name="SecretRequest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reply_id", models.CharField(default=secrets_gate.models.new_reply_id, max_length=16, unique=True)),
                ("shown", models.JSONField(help_text="Who asks, why and what runs, as the window shows it.")),
                (
                    "fingerprint",
                    models.CharField(db_index=True, help_text="The same for identical calls.", max_length=64),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "waiting for a window"),
                            ("asking", "window open"),
                            ("running", "running"),
                            ("ran", "ran"),
                            ("answered", "answered"),
                            ("allowed", "allowed"),
                            ("cancelled", "refused in the window"),
                            ("denied", "denied on the board"),
                            ("withdrawn", "withdrawn"),
                            ("expired", "not answered in time"),
                            ("no_window", "no window"),
                            ("wrong_password", "wrong password"),
                            ("ssh_failed", "ssh failed"),
                            ("failed", "failed"),
                            ("worker_stopped", "worker stopped"),
                            ("server_stopped", "server stopped"),
                            ("unknown", "outcome unknown"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("detail", models.TextField(blank=True)),
                ("exit_code", models.BigIntegerField(blank=True, null=True)),
                ("timed_out", models.BooleanField(default=False)),
                (
                    "output",
                    models.TextField(
                        blank=True, help_text="JSON: redacted output until it is collected, or a shared text."
                    ),
                ),
                ("created_at", models.DateTimeField(default=rooms.clock.now)),
                ("heard_at", models.DateTimeField(blank=True, help_text="Its worker's last sign of life.", null=True)),
                ("approved_at", models.DateTimeField(blank=True, null=True)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                ("collected_at", models.DateTimeField(blank=True, null=True)),
                (
                    "chat",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="secret_requests",
                        to="rooms.chat",
                    ),
                ),
            ],
        ),
    ]
