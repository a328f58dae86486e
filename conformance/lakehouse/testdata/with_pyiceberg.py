"""Evolves a table with pyiceberg's own operations, so that it hands out the ids itself."""

import json
import sys

from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.schema import Schema, index_by_id, index_name_by_id
from rows import Rows


def columns(schema):
    names = index_name_by_id(schema)
    return {
        i: (names[i], str(f.field_type) if f.field_type.is_primitive else "nested", f.required, f.doc)
        for i, f in index_by_id(schema).items()
    }


def paths(schema):
    names = index_name_by_id(schema)
    return {i: tuple(name.split(".")) for i, name in names.items()}


def evolve(table, ours):
    old, new = index_by_id(table.schema()), index_by_id(ours)
    kept = old.keys() & new.keys()
    renamed = [i for i in kept if old[i].name != new[i].name]
    for name_of in (lambda i: f"parked{i}", lambda i: new[i].name):  # Two columns may swap names.
        for i in renamed:
            with table.update_schema() as update:
                update.rename_column(paths(table.schema())[i], name_of(i))
    for i in sorted(new.keys() - kept):
        if i not in index_by_id(table.schema()):
            with table.update_schema() as update:
                update.add_column(paths(ours)[i], new[i].field_type, new[i].doc, new[i].required)
    at = paths(table.schema())
    with table.update_schema() as update:
        for i in old.keys() - kept:
            update.delete_column(at[i])
        for i in kept:
            if new[i].field_type.is_primitive and new[i].field_type != old[i].field_type:
                update.update_column(at[i], field_type=new[i].field_type)
            if old[i].required and not new[i].required:
                update.make_column_optional(at[i])


folder = sys.argv[1]
catalog = SqlCatalog("test", uri=f"sqlite:///{folder}/catalog.db", warehouse=f"file://{folder}")
catalog.create_namespace("lake")
for name, steps in json.load(sys.stdin).items():
    table, rows = None, Rows(lambda field: field.metadata[b"PARQUET:field_id"])
    for step in steps:
        ours = Schema.model_validate_json(json.dumps(step["schema"]))
        if table is None:
            table = catalog.create_table(("lake", name), ours)
        else:
            evolve(table, ours)
        assert columns(table.schema()) == columns(ours), f"\n{columns(table.schema())}\n{columns(ours)}"
        table.append(rows.make(ours.as_arrow()))
        rows.check(table.scan().to_arrow(), ours.as_arrow())
    print("verified", name, len(steps), "versions")
