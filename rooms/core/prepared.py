"""Queries of the hot paths, turned into SQL once. The ORM takes five times as long to build one as to run it."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.query import ModelIterable

Row = TypeVar("Row")


class _Argument(Expression):
    """Stands in the query for one argument of the function that builds it."""

    def __init__(self, position: int) -> None:
        super().__init__(output_field=Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", (self,)


def prepared(build: Callable[..., QuerySet[Any, Row]]) -> Callable[..., list[Row]]:
    """Make a function that returns a queryset return its rows, reusing the SQL of its first call.

    The arguments must be ids or strings, used only as values in filters. The rows are models, with any
    foreign keys in `select_related`, or the tuples of a `values_list`.
    """

    @cache
    def compiled(count: int) -> tuple[str, tuple[Any, ...], Callable[[list[Any]], list[Row]]]:
        queryset = build(*map(_Argument, range(count)))
        compiler = queryset.query.get_compiler(connection=connection)  # A proxy, so that any thread may use it.
        sql, parameters = compiler.as_sql()
        return sql, tuple(parameters), _reader(queryset, compiler)

    @wraps(build)
    def run(*arguments: int | str) -> list[Row]:
        sql, parameters, read = compiled(len(arguments))
        with connection.cursor() as cursor:
            cursor.execute(sql, [arguments[p.position] if isinstance(p, _Argument) else p for p in parameters])
            return read(cursor.fetchall())

    return run


def _reader(queryset: QuerySet[Any, Any], compiler: Any) -> Callable[[list[Any]], list[Any]]:
    converters = compiler.get_converters([column for column, *_ in compiler.select])
    if queryset._iterable_class is not ModelIterable:
        return lambda rows: list(map(tuple, compiler.apply_converters(rows, converters)))
    instance = _builder(compiler.klass_info, compiler.select)
    return lambda rows: list(map(instance, compiler.apply_converters(rows, converters)))


def _builder(table: dict[str, Any], columns: list[Any]) -> Callable[[list[Any]], Any]:
    """Makes one table's share of a row into a model, with the models that it points to."""
    model, indexes = table["model"], table["select_fields"]
    names = [columns[index][0].target.attname for index in indexes]
    related = [(other["field"], _builder(other, columns)) for other in table.get("related_klass_infos", ())]

    def instance(row: list[Any]) -> Any:
        found = model.from_db(DEFAULT_DB_ALIAS, names, [row[index] for index in indexes])
        for field, build in related:
            field.set_cached_value(found, None if getattr(found, field.attname) is None else build(row))
        return found

    return instance


def store(row: Model, **values: object) -> None:
    """Set these fields and save just them: `save(update_fields=...)` at a fifth of its cost."""
    for name, value in values.items():
        setattr(row, name, value)
    update(type(row), [row.pk], **values)


def update(model: type[Model], ids: list[int], **values: object) -> None:
    """`filter(pk__in=ids).update(...)`, for plain values."""
    database = connections[DEFAULT_DB_ALIAS]
    fields: list[Any] = [model._meta.get_field(name) for name in values]
    assignments = ", ".join(f'"{field.column}" = %s' for field in fields)
    stored = [field.get_db_prep_save(value, database) for field, value in zip(fields, values.values(), strict=True)]
    with database.cursor() as cursor:
        where = ", ".join(["%s"] * len(ids))
        cursor.execute(f'UPDATE "{model._meta.db_table}" SET {assignments} WHERE id IN ({where})', [*stored, *ids])


def insert(row: Model) -> None:
    """`save()`, for a new row of plain values whose id the database picks."""
    database = connections[DEFAULT_DB_ALIAS]
    sql, fields = _insertion(type(row))
    stored = [field.get_db_prep_save(getattr(row, field.attname), database) for field in fields]
    with database.cursor() as cursor:
        if database.vendor == "sqlite":
            cursor.execute(sql, stored)
            row.pk = cursor.lastrowid
        else:
            cursor.execute(f"{sql} RETURNING id", stored)
            (row.pk,) = cursor.fetchone()
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


@cache
def _insertion(model: Any) -> tuple[str, list[Any]]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns, marks = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES ({marks})', fields
