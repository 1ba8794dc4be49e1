import os
import unicodedata

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

import rooms.clock


def index_key(path: str) -> bytes:
    """As claims were looked up when this migration was written."""
    return unicodedata.normalize("NFC", path.rstrip(os.sep) + os.sep).casefold().encode(errors="replace")[:500]


def fill_keys(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for claim in apps.get_model("claims", "Claim").objects.using(schema_editor.connection.alias):
        claim.key = index_key(claim.path)
        claim.inner_key = index_key(claim.path[len(claim.checkout.rstrip(os.sep)) :])
        claim.save(update_fields=["key", "inner_key"])


class Migration(migrations.Migration):
    dependencies = [("claims", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="claim",
            name="key",
            field=models.BinaryField(db_index=True, default=b"", help_text="The path as it is looked up."),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="claim",
            name="inner_key",
            field=models.BinaryField(
                db_index=True, default=b"", help_text="The same for its path inside the working tree."
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="claim",
            name="used_at",
            field=models.DateTimeField(
                db_index=True, default=rooms.clock.now, help_text="When it was last claimed or edited."
            ),
        ),
        migrations.AlterField(model_name="claim", name="expires_at", field=models.DateTimeField(db_index=True)),
        migrations.AlterField(
            model_name="claim",
            name="minutes",
            field=models.FloatField(help_text="The length of the lease, which starts again while the holder works."),
        ),
        migrations.RunPython(fill_keys, migrations.RunPython.noop),
    ]
