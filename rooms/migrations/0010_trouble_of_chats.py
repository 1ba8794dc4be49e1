import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("rooms", "0009_ending_of_chats"),
    ]

    operations = [
        migrations.AddField(
            model_name="agent",
            name="waits_for",
            field=models.TextField(blank=True, help_text="The key of the one sender that its latest wait was for."),
        ),
        migrations.AddField(
            model_name="chat",
            name="running_tools",
            field=models.JSONField(blank=True, default=dict, help_text="By call: the tool, and when it began."),
        ),
        migrations.AddField(
            model_name="chat",
            name="transcript",
            field=models.TextField(blank=True, help_text="The file in which its client records it, on this machine."),
        ),
        migrations.AddField(
            model_name="chat",
            name="trouble",
            field=models.CharField(
                blank=True,
                choices=[("approval", "approval"), ("limit", "limit"), ("error", "error"), ("died", "died")],
                db_index=True,
                max_length=16,
            ),
        ),
        migrations.AddField(
            model_name="chat",
            name="trouble_cause",
            field=models.TextField(blank=True, help_text="The call that a prompt is about."),
        ),
        migrations.AddField(
            model_name="chat",
            name="trouble_detail",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="chat",
            name="trouble_since",
            field=models.DateTimeField(blank=True, help_text="When its latest trouble began.", null=True),
        ),
        migrations.AddField(
            model_name="chat",
            name="trouble_until",
            field=models.DateTimeField(blank=True, help_text="When its limit resets, if that is known.", null=True),
        ),
        migrations.AddField(
            model_name="chat",
            name="usage",
            field=models.JSONField(
                blank=True, default=dict, help_text="What its client last said of its context and plan."
            ),
        ),
        migrations.CreateModel(
            name="TroubleNotice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="trouble_notices", to="rooms.agent"
                    ),
                ),
                (
                    "chat",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trouble_notices",
                        to="rooms.chat",
                    ),
                ),
                (
                    "message",
                    models.OneToOneField(
                        blank=True,
                        help_text="If told by mail.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="trouble_notice",
                        to="rooms.message",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("chat", "agent"), name="one_notice_per_trouble")],
            },
        ),
    ]
