from django.db import migrations, models

ENDINGS = [
    ("closed", "Its client closed it"),
    ("cleared", "It was cleared, and a new chat took its place"),
    ("died", "Its process died"),
    ("vanished", "Its client no longer has it open"),
    ("revoked", "Its machine's token was revoked or replaced"),
    ("by_human", "The human marked it as ended"),
]


class Migration(migrations.Migration):
    dependencies = [("rooms", "0008_client_of_chats")]

    operations = [
        migrations.AddField(
            "chat",
            "ending",
            models.CharField(blank=True, choices=ENDINGS, help_text="Why it ended, if that is known.", max_length=16),
        ),
        migrations.AlterField("chat", "ended_at", models.DateTimeField(blank=True, db_index=True, null=True)),
    ]
