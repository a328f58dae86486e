"""Adds a row to a table in a REST catalog, and prints all its rows. The arguments are the URL, the table and the row."""

import json
import sys

import pyarrow as pa
from pyiceberg.catalog.rest import RestCatalog

url, name, row = sys.argv[1:]
table = RestCatalog("rest", uri=url).load_table(name)
table.append(pa.Table.from_pylist([json.loads(row)], table.schema().as_arrow()))
for line in sorted(map(json.dumps, table.scan().to_arrow().to_pylist())):
    print(line)
