"""Makes the same calls of boto3 to the registry and to moto, and prints both answers to each.

What moto does not implement is asserted on the registry alone.
"""

import json
import logging
import os
import re
import sys

import boto3
from botocore.config import Config
from botocore.exceptions import ClientError
from moto.server import ThreadedMotoServer

ONE = '{"type": "record", "name": "R", "fields": [{"name": "a", "type": "int"}]}'
TWO = '{"type": "record", "name": "R", "fields": [{"name": "a", "type": "long"}]}'
BROKEN = '{"type": "record", "name": "R", "fields": [{"name": "a", "type": "string"}]}'
SHOP = {"RegistryName": "shop"}
ORDERS = {**SHOP, "SchemaName": "orders"}
ARN = "arn:aws:glue:us-east-1:123456789012:"
NO_UUID = "00000000-0000-4000-8000-000000000000"


def connect(url, secret=os.environ["AWS_SECRET_ACCESS_KEY"]):
    return boto3.client(
        "glue",
        endpoint_url=url,
        region_name="us-east-1",
        aws_access_key_id=os.environ["AWS_ACCESS_KEY_ID"],
        aws_secret_access_key=secret,
        config=Config(retries={"total_max_attempts": 1}),
    )


def call(operation, **request):
    try:
        answer = operation(**request)
    except ClientError as error:
        answer = {"error": error.response["Error"]["Code"]}
        # Serializers act on these sentences.
        if sentence := re.match(r".* is not found\.", error.response["Error"]["Message"]):
            answer["sentence"] = sentence[0]
    answer.pop("ResponseMetadata", None)
    return answer


def steps(glue):
    """Yields the name and the answer of each call."""

    def create(name, **more):
        request = {"RegistryId": SHOP, "SchemaName": name, "DataFormat": "AVRO", "Compatibility": "BACKWARD", "SchemaDefinition": ONE}
        return call(glue.create_schema, **{**request, **more})

    def put(key, value, **version):
        return call(glue.put_schema_version_metadata, MetadataKeyValue={"MetadataKey": key, "MetadataValue": value}, **version)

    yield "create a registry", call(glue.create_registry, RegistryName="shop", Description="Why.", Tags={"team": "pay"})
    yield "create it again", call(glue.create_registry, RegistryName="shop")
    yield "create one with a bad name", call(glue.create_registry, RegistryName="a b")
    yield "get it", call(glue.get_registry, RegistryId=SHOP)
    yield "get it by ARN", call(glue.get_registry, RegistryId={"RegistryArn": ARN + "registry/shop"})
    yield "get it by both", call(glue.get_registry, RegistryId={**SHOP, "RegistryArn": ARN + "registry/shop"})
    yield "get a missing registry", call(glue.get_registry, RegistryId={"RegistryName": "none"})

    created = create("orders", Description="Orders.", Tags={"pii": "no"})
    first = {"SchemaVersionId": created["SchemaVersionId"]}
    yield "create a schema", created
    yield "create the schema again", create("orders")
    yield "create one in a missing registry", create("orders", RegistryId={"RegistryName": "none"})
    yield "create one in the default registry", create("loose", RegistryId={})
    yield "create an invalid one", create("bad", SchemaDefinition="{")
    yield "create one in an unknown format", create("bad", DataFormat="XML")
    yield "create one at an unknown level", create("bad", Compatibility="SOME")
    yield "create one in JSON", create("json", DataFormat="JSON", SchemaDefinition='{"type": "object"}', Compatibility="FULL_ALL")
    yield "create one in Protobuf", create("proto", DataFormat="PROTOBUF", SchemaDefinition='syntax = "proto3";\n// Why.\nmessage M {}')
    yield "get Protobuf as it was sent", call(
        glue.get_schema_version, SchemaId={**SHOP, "SchemaName": "proto"}, SchemaVersionNumber={"LatestVersion": True}
    )

    yield "register a version", call(glue.register_schema_version, SchemaId=ORDERS, SchemaDefinition=TWO)
    yield "register the first again", call(glue.register_schema_version, SchemaId=ORDERS, SchemaDefinition=ONE.replace(" ", ""))
    yield "register in a missing schema", call(glue.register_schema_version, SchemaId={**SHOP, "SchemaName": "none"}, SchemaDefinition=ONE)
    yield "get the schema", call(glue.get_schema, SchemaId=ORDERS)
    yield "get the schema by ARN", call(glue.get_schema, SchemaId={"SchemaArn": ARN + "schema/shop/orders"})
    yield "get the schema by both", call(glue.get_schema, SchemaId={**ORDERS, "SchemaArn": ARN + "schema/shop/orders"})
    yield "get a version by UUID", call(glue.get_schema_version, **first)
    yield "get a version by number", call(glue.get_schema_version, SchemaId=ORDERS, SchemaVersionNumber={"VersionNumber": 1})
    yield "get the latest", call(glue.get_schema_version, SchemaId=ORDERS, SchemaVersionNumber={"LatestVersion": True})
    yield "get a missing number", call(glue.get_schema_version, SchemaId=ORDERS, SchemaVersionNumber={"VersionNumber": 9})
    yield "get a missing UUID", call(glue.get_schema_version, SchemaVersionId=NO_UUID)
    yield "get a version by both", call(glue.get_schema_version, SchemaId=ORDERS, **first)
    yield "look up", call(glue.get_schema_by_definition, SchemaId=ORDERS, SchemaDefinition=TWO)
    yield "look up in a missing schema", call(glue.get_schema_by_definition, SchemaId={**SHOP, "SchemaName": "none"}, SchemaDefinition=TWO)
    yield "look up a missing definition", call(glue.get_schema_by_definition, SchemaId=ORDERS, SchemaDefinition=BROKEN)
    yield "register a break", call(glue.register_schema_version, SchemaId=ORDERS, SchemaDefinition=BROKEN)

    yield "put metadata", put("owner", "pay", SchemaId=ORDERS, SchemaVersionNumber={"VersionNumber": 1})
    yield "put it again", put("owner", "pay", **first)
    yield "put a bad key", put("a b", "c", **first)
    for n in range(9):
        put(f"key{n}", "v", **first)
    yield "put an eleventh pair", put("more", "v", **first)

    yield "get a schema's tags", call(glue.get_tags, ResourceArn=ARN + "schema/shop/orders")
    yield "tag it", call(glue.tag_resource, ResourceArn=ARN + "schema/shop/orders", TagsToAdd={"tier": "1"})
    yield "untag it", call(glue.untag_resource, ResourceArn=ARN + "schema/shop/orders", TagsToRemove=["pii"])
    yield "get its new tags", call(glue.get_tags, ResourceArn=ARN + "schema/shop/orders")

    yield "disable a schema", call(glue.update_schema, SchemaId=ORDERS, Compatibility="DISABLED", Description="Closed.")
    yield "register in it", call(glue.register_schema_version, SchemaId=ORDERS, SchemaDefinition='"int"')
    yield "delete the schema", call(glue.delete_schema, SchemaId=ORDERS)
    yield "get the deleted schema", call(glue.get_schema, SchemaId=ORDERS)
    yield "get a version of it by UUID", call(glue.get_schema_version, **first)
    yield "create the deleted schema", create("orders")
    yield "delete the registry", call(glue.delete_registry, RegistryId=SHOP)
    yield "get the deleted registry", call(glue.get_registry, RegistryId=SHOP)


def comparable(answers):
    """Replaces times and accounts, and numbers the UUIDs in the order in which they appear."""
    uuids = {}
    text = json.dumps(answers)
    text = re.sub(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", lambda m: uuids.setdefault(m[0], f"UUID {len(uuids)}"), text)
    text = re.sub(r'"\d{4}-\d\d-\d\d[T ][^"]+"', '"TIME"', text)
    return json.loads(re.sub(r":\d{12}:", ":ACCOUNT:", text))


def check_beyond_moto(glue):
    def pages(operation, member, **request):
        paginator = glue.get_paginator(operation)
        return [page[member] for page in paginator.paginate(PaginationConfig={"PageSize": 2}, **request)]

    glue.create_registry(RegistryName="more")
    glue.update_registry(RegistryId={"RegistryName": "more"}, Description="Later.")
    registries = pages("list_registries", "Registries")
    assert [(r["RegistryName"], r.get("Description")) for r in registries[0]] == [("default-registry", None), ("more", "Later.")], registries
    for name in "abc":
        glue.create_schema(RegistryId={"RegistryName": "more"}, SchemaName=name, DataFormat="AVRO", SchemaDefinition=ONE)
    schemas = pages("list_schemas", "Schemas", RegistryId={"RegistryName": "more"})
    assert [[s["SchemaName"] for s in page] for page in schemas] == [["a", "b"], ["c"]], schemas

    a = {"RegistryName": "more", "SchemaName": "a"}
    for text in BROKEN, TWO:
        latest = {"SchemaVersionId": glue.register_schema_version(SchemaId=a, SchemaDefinition=text)["SchemaVersionId"]}
    versions = pages("list_schema_versions", "Schemas", SchemaId=a)
    assert [[v["Status"] for v in page] for page in versions] == [["AVAILABLE", "FAILURE"], ["AVAILABLE"]], versions

    for key, value in ("k", "1"), ("k", "2"), ("other", "3"):
        glue.put_schema_version_metadata(MetadataKeyValue={"MetadataKey": key, "MetadataValue": value}, **latest)
    info = glue.query_schema_version_metadata(MetadataList=[{"MetadataKey": "k"}], **latest)["MetadataInfoMap"]
    assert list(info) == ["k"] and {v["MetadataValue"] for v in [info["k"], *info["k"]["OtherMetadataValueList"]]} == {"1", "2"}, info
    token = glue.query_schema_version_metadata(MaxResults=1, **latest)["NextToken"]
    assert list(glue.query_schema_version_metadata(NextToken=token, **latest)["MetadataInfoMap"]) == ["other"]
    glue.remove_schema_version_metadata(MetadataKeyValue={"MetadataKey": "other", "MetadataValue": "3"}, **latest)
    assert list(glue.query_schema_version_metadata(**latest)["MetadataInfoMap"]) == ["k"]

    errors = glue.delete_schema_versions(SchemaId=a, Versions="2-4")["SchemaVersionErrors"]
    assert [e["VersionNumber"] for e in errors] == [4], errors
    assert glue.get_schema(SchemaId=a)["LatestSchemaVersion"] == 1

    assert glue.check_schema_version_validity(DataFormat="AVRO", SchemaDefinition=ONE)["Valid"]
    invalid = glue.check_schema_version_validity(DataFormat="PROTOBUF", SchemaDefinition="message {")
    assert not invalid["Valid"] and invalid["Error"], invalid


def main():
    url = os.environ["AWS_ENDPOINT_URL"]
    assert call(connect(url, secret="wrong").list_registries) == {"error": "InvalidSignatureException"}
    ours = comparable(dict(steps(connect(url))))
    check_beyond_moto(connect(url))

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer(ip_address="127.0.0.1", port=0, verbose=False)
    server.start()
    try:
        moto = comparable(dict(steps(connect("http://%s:%d" % server.get_host_and_port()))))
    finally:
        server.stop()
    json.dump([{"Name": name, "Ours": ours[name], "Moto": moto[name]} for name in ours], sys.stdout)


main()
