from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("secrets_gate", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="secretrequest",
            name="asked_at",
            field=models.DateTimeField(blank=True, help_text="When its window opened.", null=True),
        ),
    ]
