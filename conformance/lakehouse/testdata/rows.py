"""Makes a row for an Arrow schema, and says what it must read as under a later one."""

import datetime
import decimal
import zlib

import pyarrow as pa
from pyarrow import types


def is_list(t):
    return types.is_list(t) or types.is_large_list(t)


def sample(t, seed):
    """Gives each column another value, so that mixed-up columns show."""
    n = zlib.crc32(seed.encode()) % 10_000
    if types.is_struct(t):
        return {f.name: sample(f.type, f"{seed}.{f.name}") for f in t}
    if types.is_map(t):
        return [(sample(t.key_type, seed + ".key"), sample(t.item_type, seed + ".value"))]
    if is_list(t):
        return [sample(t.value_type, seed + ".element")]
    if types.is_timestamp(t):
        return datetime.datetime(2024, 1, 2, microsecond=n, tzinfo=datetime.UTC if t.tz else None)
    if types.is_date(t):
        return datetime.date.fromordinal(730_000 + n)
    if types.is_decimal(t):
        return decimal.Decimal(n).scaleb(-t.scale)
    if types.is_boolean(t):
        return True
    if types.is_integer(t) or types.is_floating(t):
        return n
    return seed.encode() if types.is_binary(t) or types.is_large_binary(t) else seed


def carried(value, old, new, identity):
    if types.is_struct(new):
        before = {identity(f): f for f in old}
        origins = {f: before.get(identity(f)) for f in new}
        return {f.name: None if o is None else carried(value[o.name], o.type, f.type, identity) for f, o in origins.items()}
    if types.is_map(new):
        return [(k, carried(v, old.item_type, new.item_type, identity)) for k, v in value]
    if is_list(new):
        return [carried(v, old.value_type, new.value_type, identity) for v in value]
    return value


class Rows:
    def __init__(self, identity):
        self.identity, self.written = identity, []

    def make(self, schema):
        row = sample(pa.struct(schema), f"v{len(self.written) + 1}")
        self.written.append((row, pa.struct(schema)))
        return pa.Table.from_pylist([row], schema)

    def check(self, table, schema):
        got = sorted(table.to_pylist(), key=lambda row: row["id"])
        want = [carried(row, old, pa.struct(schema), self.identity) for row, old in self.written]
        assert got == want, f"\n got {got}\nwant {want}"
