from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("rooms", "0005_words_and_seen"),
    ]

    operations = [
        migrations.AddField(
            model_name="message",
            name="machine",
            field=models.TextField(blank=True, help_text="Its sender's, if not the server's own.", null=True),
        ),
        migrations.RunSQL(
            "UPDATE rooms_message SET machine = (SELECT machine FROM rooms_agent WHERE id = sender_id) "
            "WHERE sender_id IN (SELECT id FROM rooms_agent WHERE machine <> '')",
            migrations.RunSQL.noop,
        ),
    ]
