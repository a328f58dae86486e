"""Writes and reads records in Glue's framing, with the schemas that boto3 registers and fetches.

The input and the output are those of Serde.java. boto3 has no serializer, and Python no parser
for .proto texts, so a Protobuf record is here a message with the one varint field 1.
"""

import io
import json
import os
import re
import sys
import uuid
import zlib

import boto3
import fastavro

HEADER, PLAIN, ZLIB = 3, 0, 5

glue = boto3.client(
    "glue",
    endpoint_url=os.environ["AWS_ENDPOINT_URL"],
    region_name=os.environ["AWS_REGION"],
    aws_access_key_id=os.environ["AWS_ACCESS_KEY_ID"],
    aws_secret_access_key=os.environ["AWS_SECRET_ACCESS_KEY"],
)


def version_of(job):
    schema = {"RegistryName": "default-registry", "SchemaName": job["schema"]}
    try:
        version = glue.register_schema_version(SchemaId=schema, SchemaDefinition=job["definition"])
    except glue.exceptions.EntityNotFoundException:
        created = glue.create_schema(
            SchemaName=job["schema"], DataFormat=job["format"], Compatibility="BACKWARD", SchemaDefinition=job["definition"]
        )
        return created["SchemaVersionId"], created["SchemaVersionStatus"]
    return version["SchemaVersionId"], version["Status"]


def write(job):
    version, status = version_of(job)
    if status != "AVAILABLE":
        return {"error": f"The version is in {status} status."}
    record = json.loads(job["record"])
    if job["format"] == "AVRO":
        out = io.BytesIO()
        fastavro.schemaless_writer(out, json.loads(job["definition"]), record)
        payload = out.getvalue()
    elif job["format"] == "JSON":
        payload = job["record"].encode()
    else:
        payload = bytes([message_names(job["definition"]).index(job["message"]), 1 << 3, record["id"]])
    compression, payload = (ZLIB, zlib.compress(payload)) if job.get("compress") else (PLAIN, payload)
    return {"bytes": (bytes([HEADER, compression]) + uuid.UUID(version).bytes + payload).hex()}


def message_names(definition):
    """Lists the messages of a file without a package or nesting, as Glue numbers them."""
    return sorted(re.findall(r"message (\w+)", definition))


def read(job):
    data = bytes.fromhex(job["bytes"])
    version = glue.get_schema_version(SchemaVersionId=str(uuid.UUID(bytes=data[2:18])))
    payload = zlib.decompress(data[18:]) if data[1] == ZLIB else data[18:]
    if version["DataFormat"] == "AVRO":
        return {"record": json.dumps(fastavro.schemaless_reader(io.BytesIO(payload), json.loads(version["SchemaDefinition"])))}
    if version["DataFormat"] == "JSON":
        return {"record": payload.decode()}
    index, _, value = payload
    return {"record": json.dumps({"id": value}), "message": message_names(version["SchemaDefinition"])[index]}


for line in sys.stdin:
    job = json.loads(line)
    print(json.dumps(read(job) if "bytes" in job else write(job)))
