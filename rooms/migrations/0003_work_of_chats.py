from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("rooms", "0002_search")]

    operations = [
        migrations.AddField(
            model_name="agent",
            name="called_from",
            field=models.TextField(blank=True, help_text="The checkout of its chat's folder. It may name another."),
        ),
        migrations.AddField(
            model_name="chat",
            name="running_calls",
            field=models.JSONField(blank=True, default=list, help_text="The ids of such calls that have not ended."),
        ),
        migrations.AddField(
            model_name="chat",
            name="worked_at",
            field=models.DateTimeField(blank=True, help_text="When it last began or ended a tool not ours.", null=True),
        ),
        migrations.AddField(
            model_name="hookedcall",
            name="cwd",
            field=models.TextField(
                blank=True, help_text="Where it was made. A subagent may have a worktree of its own."
            ),
        ),
    ]
