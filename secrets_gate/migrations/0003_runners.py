from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("secrets_gate", "0002_asked_at")]

    operations = [
        migrations.RemoveField("secretrequest", "heard_at"),
        migrations.AddField("secretrequest", "runner_pid", models.PositiveIntegerField(blank=True, null=True)),
        migrations.AddField("secretrequest", "runner_started", models.FloatField(blank=True, null=True)),
    ]
