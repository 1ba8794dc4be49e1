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
            name="Denial",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.TextField()),
                ("at", models.DateTimeField(default=rooms.clock.now)),
                (
                    "agent",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="denials",
                        to="rooms.agent",
                    ),
                ),
                (
                    "chat",
                    models.ForeignKey(
                        blank=True,
                        help_text="Only if it has joined no room.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="rooms.chat",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PendingClaim",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("places", models.JSONField()),
                (
                    "until",
                    models.DateTimeField(
                        help_text="After this it holds nobody up, but can be taken up again for a while."
                    ),
                ),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="pending_claims", to="rooms.agent"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Claim",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.TextField(help_text="Absolute, with links resolved.")),
                ("checkout", models.TextField(blank=True, help_text="The working tree that the path is in.")),
                (
                    "repository",
                    models.TextField(blank=True, help_text="What that working tree shares with the others."),
                ),
                (
                    "origin",
                    models.TextField(blank=True, help_text="On a shared server, what that repository was cloned from."),
                ),
                ("machine", models.CharField(blank=True, help_text="Empty for the server's own.", max_length=40)),
                (
                    "minutes",
                    models.FloatField(help_text="The length of the lease, which each of the holder's edits renews."),
                ),
                ("created_at", models.DateTimeField(default=rooms.clock.now)),
                ("expires_at", models.DateTimeField()),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="claims", to="rooms.agent"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("agent", "path"), name="one_claim_per_path")],
            },
        ),
    ]
