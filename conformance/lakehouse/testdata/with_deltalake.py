"""Creates a table with deltalake, adds each version's columns, and reads all rows back."""

import json
import os
import sys

import pyarrow as pa
from deltalake import DeltaTable, Schema, write_deltalake
from rows import Rows


def unordered(node):
    if isinstance(node, list):
        return {field["name"]: unordered(field) for field in node}
    return {key: unordered(value) for key, value in node.items()} if isinstance(node, dict) else node


for name, steps in json.load(sys.stdin).items():
    path, rows = f"{sys.argv[1]}/{name}", Rows(lambda field: field.name)
    for n, step in enumerate(steps):
        ours = Schema.from_json(json.dumps(step["schema"]))
        if n == 0:
            DeltaTable.create(path, ours)
        else:
            DeltaTable(path).alter.add_columns(ours.fields)
        theirs = json.loads(DeltaTable(path).schema().to_json())
        assert unordered(theirs) == unordered(step["schema"]), f"\n{theirs}\n{step['schema']}"
        arrow = pa.schema(ours.to_arrow())
        write_deltalake(path, rows.make(arrow), mode="append")
        rows.check(DeltaTable(path).to_pyarrow_table(), arrow)
    print("verified", name, len(steps), "versions", flush=True)
os._exit(0)  # Arrow's reader threads can abort an interpreter that is shutting down.
