"""Writes the checkpoints in this folder: one by deltalake, and the same rows in other forms by pyarrow."""

import shutil
import tempfile

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, write_deltalake

with tempfile.TemporaryDirectory() as folder:
    rows = pa.table({"total": pa.array([1], pa.int32()), "shop": ["a"], "seen": pa.array([0], pa.timestamp("us"))})
    write_deltalake(folder, rows, partition_by=["shop"], configuration={"delta.appendOnly": "false"})
    DeltaTable(folder).alter.add_constraint({"positive": "total > 0"})
    DeltaTable(folder).create_checkpoint()
    shutil.copy(f"{folder}/_delta_log/{1:020}.checkpoint.parquet", "deltalake.parquet")

actions = pq.read_table("deltalake.parquet", columns=["metaData", "protocol"])
pq.write_table(actions, "gzip-groups.parquet", compression="gzip", row_group_size=2, store_schema=False)
pq.write_table(
    actions,
    "zstd-v2.parquet",
    compression="zstd",
    data_page_version="2.0",
    use_dictionary=False,
    column_encoding={"metaData.schemaString": "DELTA_BYTE_ARRAY", "protocol.minReaderVersion": "DELTA_BINARY_PACKED"},
    store_schema=False,
)
for action in actions.column_names:
    pq.write_table(actions.select([action]), f"only-{action.lower()}.parquet", store_schema=False)
