"""Executes each version's statements, and compares Spark's schema with the registry's."""

import json
import pathlib
import subprocess
import sys

import pyspark
from pyspark.sql import SparkSession

SPARK_NAMES = {"int": "integer", "timestamptz": "timestamp", "timestamp": "timestamp_ntz"}


def columns(t, iceberg, path=(), enclosed=False):
    """Lists paths with their types and docs, and outside collections whether they are required."""
    if isinstance(t, str):
        yield path, SPARK_NAMES.get(t, t) if iceberg else t
        return
    for field in t.get("fields", []):
        at = (*path, field["name"])
        required = field["required"] if iceberg else not field["nullable"]
        yield at, required and not enclosed, field.get("doc") or field.get("metadata", {}).get("comment")
        yield from columns(field["type"], iceberg, at, enclosed)
    for part in ("element", "key", "value"):
        if inner := t.get(part if iceberg else part + "Type"):
            yield from columns(inner, iceberg, (*path, part), True)


folder = sys.argv[1]
jars = pathlib.Path(pyspark.__file__).parent / "jars" / "*"
subprocess.run(["javac", "-proc:none", "-cp", jars, "-d", folder, pathlib.Path(__file__).with_name("Schemas.java")], check=True)
spark = SparkSession.builder.master("local[1]").config(map={
    "spark.driver.extraClassPath": folder, "spark.sql.catalog.lake": "Schemas", "spark.sql.defaultCatalog": "lake",
    "spark.sql.warehouse.dir": folder, "spark.ui.enabled": "false",
    "spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1",
}).getOrCreate()
for name, steps in json.load(sys.stdin).items():
    table = name.split()[0]
    for step in steps:
        for statement in step["statements"]:
            spark.sql(statement)
        theirs = set(columns(spark.table(table).schema.jsonValue(), False))
        ours = set(columns(step["schema"], "schema-id" in step["schema"]))
        assert theirs == ours, f"{name}: {theirs ^ ours}"
    spark.sql(f"DROP TABLE {table}")
    print("verified", name, sum(len(step["statements"]) for step in steps), "statements")
