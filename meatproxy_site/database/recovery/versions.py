"""Which migrations a damaged database had. Its rows fit only the tables of that version."""

from collections.abc import Iterable, Mapping

from django.db.migrations.loader import MigrationLoader

from meatproxy_site.database import upgrades
from rooms.storage.salvage import Row

Step = tuple[str, str]


def of(rows: Iterable[Row], definitions: Mapping[str, str], loader: MigrationLoader) -> list[Step]:
    """From the rows of its table of migrations, or failing those, from the SQL that made its tables."""
    shaped = (row.values for row in rows if list(map(type, row.values)) == [type(None), str, str, str])
    applied = [(app, name) for _, app, name, _ in shaped if app in loader.migrated_apps]
    upgrades.refuse_if_unknown(applied, loader)
    steps = [step for step in applied if step in loader.graph.nodes]
    unrecorded = [last for last in loader.graph.leaf_nodes() if last[0] not in dict(steps)]
    for last in unrecorded:
        newest_first = [step for step in reversed(loader.graph.forwards_plan(last)) if step[0] == last[0]]
        steps.append(max(newest_first, key=lambda step: _likeness(step, definitions, loader)))
    return steps


def _likeness(step: Step, definitions: Mapping[str, str], loader: MigrationLoader) -> int:
    """The columns of that version which the file has, less those which it lacks."""
    score = 0
    for (app, name), model in loader.project_state(step).models.items():
        if app == step[0] and (sql := definitions.get(f"{app}_{name}")):
            score += sum(1 if f'"{field}"' in sql or f'"{field}_id"' in sql else -1 for field in model.fields)
    return score
