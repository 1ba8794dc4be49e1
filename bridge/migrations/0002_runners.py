from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("bridge", "0001_initial")]

    operations = [
        migrations.RenameField("job", "worker", "runner"),
        migrations.RenameField("job", "worker_pid", "runner_pid"),
        migrations.RenameField("job", "worker_started", "runner_started"),
        migrations.RenameField("job", "workers_lost", "runners_lost"),
    ]
