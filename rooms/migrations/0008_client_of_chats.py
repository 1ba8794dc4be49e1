from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("rooms", "0007_sightings_and_last_reads")]

    operations = [
        migrations.RemoveConstraint("chat", "one_chat_per_session"),
        migrations.RenameField("chat", "runtime", "client"),
        migrations.AddConstraint(
            "chat", models.UniqueConstraint(fields=("session_id", "client", "machine"), name="one_chat_per_session")
        ),
    ]
