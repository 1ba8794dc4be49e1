import sys

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def as_they_were_compared(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """The claims in force were made when the server's system decided this for every volume."""
    if sys.platform in ("darwin", "win32"):
        apps.get_model("claims", "Claim").objects.using(schema_editor.connection.alias).update(folding=3)


class Migration(migrations.Migration):
    dependencies = [("claims", "0005_former_claims")]

    operations = [
        migrations.AddField(
            model_name="claim",
            name="folding",
            field=models.PositiveSmallIntegerField(
                default=0, help_text="Its volume disregards: 1 case, 2 Unicode forms."
            ),
        ),
        migrations.RunPython(as_they_were_compared, migrations.RunPython.noop),
    ]
