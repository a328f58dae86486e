"""Confirms example records with codecs that share no code with the registry.

Usage: confirm.py PROTOC SCRATCH < claims.jsonl

A claim says that a writer's schema allows a record, and that a reader's rejects or misreads it.
Each function below returns whether that is so, or raises Unusable if the codec cannot load a schema.
"""

import base64
import collections
import functools
import io
import json
import pathlib
import subprocess
import sys
import tempfile
import warnings

# Confluent takes two fields under one number, and no Protobuf library does.
BEYOND_ANY_CODEC = {"proto-pair-duplicate-number-first-ignored"}


class Unusable(Exception):
    pass


def self_contained(text, logical):
    """An Avro schema with each named type defined where it is first used, as fastavro needs it."""
    definitions, used = {}, set()

    def walk(node, space, named):
        if isinstance(node, list):
            return [walk(branch, space, named) for branch in node]
        if isinstance(node, str):
            return named(next((name for name in [f"{space}.{node}", node] if name in definitions), node))
        node = {key: value for key, value in node.items() if logical or key != "logicalType"}
        if node["type"] in ("record", "error", "enum", "fixed"):
            space = node["name"].rpartition(".")[0] or node.get("namespace", space) or ""
            name = f"{space}.{node['name'].rpartition('.')[2]}".lstrip(".")
            if named is define:
                definitions.setdefault(name, {**node, "name": name, "namespace": space})
            elif name in used:
                return name
            else:
                used.add(name)
        elif node["type"] not in ("array", "map") and "logicalType" not in node:
            return walk(node["type"], space, named)
        if "fields" in node:
            node["fields"] = [{**field, "type": walk(field["type"], space, named)} for field in node["fields"]]
        return node | {key: walk(node[key], space, named) for key in ("items", "values") if key in node}

    def define(name):
        return name

    def inline(name):
        return walk(definitions[name], "", inline) if name in definitions else name

    for part in [*(text["Imports"] or []), text]:
        walk(json.loads(part["Schema"]), "", define)
    return walk(json.loads(text["Schema"]), "", inline)


def avro(claim):
    import fastavro

    def load(side, logical=True):
        try:
            return fastavro.parse_schema(self_contained(claim[side], logical), _ignore_default_error=True)
        except Exception as error:
            raise Unusable(error)

    data = base64.b64decode(claim["Example"]["base64"])
    writer, reader, plain_writer, plain_reader = load("Writer"), load("Reader"), load("Writer", False), load("Reader", False)
    root_type = plain_writer["type"] if isinstance(plain_writer, dict) else plain_writer
    if root_type == "bytes":  # Serializers leave the length out here, and fastavro needs it.
        with_length = io.BytesIO()
        fastavro.schemaless_writer(with_length, "bytes", data)
        data = with_length.getvalue()
    stream = io.BytesIO(data)
    written = fastavro.schemaless_reader(stream, writer)
    if stream.read():
        return False
    try:
        resolved = fastavro.schemaless_reader(io.BytesIO(data), plain_writer, plain_reader)
    except Exception:
        return True
    if not claim["Warning"]:
        return False
    # fastavro gives a value its writer's logical type, where Avro's other libraries give it the reader's.
    stream = io.BytesIO()
    fastavro.schemaless_writer(stream, plain_reader, resolved)
    try:
        return fastavro.schemaless_reader(io.BytesIO(stream.getvalue()), reader) != written
    except (OverflowError, ValueError):
        return True


def json_schema(claim):
    import jsonschema
    import referencing
    import referencing.jsonschema

    def allows(text, record):
        schema = json.loads(text["Schema"])
        validator = jsonschema.validators.validator_for(schema, default=jsonschema.Draft7Validator)
        draft = referencing.jsonschema.specification_with(validator.META_SCHEMA["$schema"])
        imports = referencing.Registry().with_resources(
            (part["Name"], referencing.Resource.from_contents(json.loads(part["Schema"]), draft)) for part in text["Imports"] or []
        )
        formats = jsonschema.FormatChecker() if claim["Rule"] == "format-changed" else None
        try:
            return validator(schema, registry=imports, format_checker=formats).is_valid(record)
        except Exception as error:
            raise Unusable(error)

    record = json.loads(base64.b64decode(claim["Example"]["base64"]))
    return record == claim["Example"]["json"] and allows(claim["Writer"], record) and not allows(claim["Reader"], record)


@functools.cache
def compiled(text):
    from google.protobuf import descriptor_pb2, descriptor_pool

    text, folder = json.loads(text), pathlib.Path(tempfile.mkdtemp(dir=sys.argv[2]))
    parts = [*(text["Imports"] or []), {"Name": "main.proto", **text}]
    descriptor = None
    if " " not in text["Schema"]:  # It is a descriptor in base64, and a stub leads protoc to its imports.
        descriptor = descriptor_pb2.FileDescriptorProto.FromString(base64.b64decode(text["Schema"]))
        descriptor.name = "main.proto"
        parts[-1]["Schema"] = "".join(f'import "{name}";' for name in descriptor.dependency)
    for part in parts:
        (folder / part["Name"]).parent.mkdir(parents=True, exist_ok=True)
        (folder / part["Name"]).write_text(part["Schema"].replace("option map_entry = true;", ""))  # protoc keeps it for itself.
    built_in = pathlib.Path(__file__).resolve().parents[2] / "formats/protobuf/internal/link/builtin"
    protoc = subprocess.run([sys.argv[1], "-I.", f"-I{built_in}", "--include_imports", "-oset", "main.proto"], cwd=folder, capture_output=True, text=True)
    if protoc.returncode:
        raise Unusable(protoc.stderr.strip())
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString((folder / "set").read_bytes()).file:
        pool.Add(descriptor if descriptor and file.name == "main.proto" else file)
    return pool


def values(message):
    """What a message holds by field number, whatever the names and types: "a" is its bytes, and 1 is [1]."""

    def plain(value):
        if hasattr(value, "ListFields"):
            return values(value)
        return value.encode() if isinstance(value, str) else value

    held = {}
    for field, value in message.ListFields():
        if hasattr(value, "items"):
            held[field.number] = [{1: [plain(key)], 2: [plain(item)]} for key, item in sorted(value.items())]
        else:
            held[field.number] = [plain(item) for item in (value if field.is_repeated else [value])]
    return held


def protobuf(claim):
    from google.protobuf import json_format, message, message_factory

    def load(text, name):
        pool = compiled(json.dumps(text))
        package = pool.FindFileByName("main.proto").package
        for candidate in [claim["Example"]["type"], f"{package}.{name}".lstrip(".")]:
            try:
                return message_factory.GetMessageClass(pool.FindMessageTypeByName(candidate))
            except KeyError:
                pass
        raise Unusable(f"no message {name}")

    package = compiled(json.dumps(claim["Writer"])).FindFileByName("main.proto").package
    name = claim["Example"]["type"].removeprefix(package + ".")
    data = base64.b64decode(claim["Example"]["base64"])
    writer, reader = load(claim["Writer"], name), load(claim["Reader"], name)
    written = writer.FromString(data)
    written.DiscardUnknownFields()
    if not written.IsInitialized() or written.ByteSize() != len(data):
        return False
    try:
        seen = reader.FromString(data)
    except (message.DecodeError, UnicodeDecodeError):
        return True
    if not seen.IsInitialized() or values(seen) != values(written):
        return True
    # A warning, or a change of message type, may be about names: the same number, read as something else.
    about_names = claim["Warning"] or claim["Rule"] == "FIELD_NAMED_TYPE_CHANGED"
    return about_names and json_format.MessageToDict(seen) != json_format.MessageToDict(written)


def main():
    warnings.simplefilter("ignore")
    tally = collections.Counter()
    for line in sys.stdin:
        claim = json.loads(line)
        try:
            outcome, why = {"AVRO": avro, "JSON": json_schema, "PROTOBUF": protobuf}[claim["Type"]](claim), ""
        except Unusable as error:
            outcome, why = None if claim["Name"].split()[0] in BEYOND_ANY_CODEC else False, error
        except Exception as error:
            outcome, why = False, repr(error)
        tally[outcome] += 1
        if outcome is False:
            print("not confirmed:", claim["Name"], claim["Rule"], json.dumps(claim["Example"])[:300], str(why)[:200])
    print(f"{tally[True]} of {tally.total()} examples confirmed, {tally[None]} with a schema that no codec loads")
    sys.exit(tally[True] == 0 or tally[False] > 0)


main()
