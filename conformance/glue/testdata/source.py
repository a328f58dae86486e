"""Runs moto as the source of a migration. Each line of the input is a command, and gets a line of output.

moto lacks ListSchemas, ListSchemaVersions and QuerySchemaVersionMetadata. They are added here over its
own data, and the two lists have pages of two.
"""

import logging
import sys

import boto3
from moto.core.responses import ActionResult
from moto.glue.responses import GlueResponse
from moto.server import ThreadedMotoServer

ORDERS = {"RegistryName": "shop", "SchemaName": "orders"}


def page(response, elements):
    start = int(response._get_param("NextToken") or 0)
    token = {"NextToken": str(start + 2)} if start + 2 < len(elements) else {}
    return ActionResult({"Schemas": elements[start : start + 2], **token})


def list_schemas(self):
    registry = self.glue_backend.registries[self._get_param("RegistryId")["RegistryName"]]
    return page(self, [schema.as_dict() for schema in registry.schemas.values()])


def list_schema_versions(self):
    names = self._get_param("SchemaId")
    schema = self.glue_backend.registries[names["RegistryName"]].schemas[names["SchemaName"]]
    return page(self, [version.as_dict() for version in reversed(schema.schema_versions.values())])


def query_schema_version_metadata(self):
    wanted = self._get_param("SchemaVersionId")
    schemas = [schema for registry in self.glue_backend.registries.values() for schema in registry.schemas.values()]
    version = next(schema.schema_versions[wanted] for schema in schemas if wanted in schema.schema_versions)
    infos = {
        key: {"MetadataValue": values[-1], "OtherMetadataValueList": [{"MetadataValue": value} for value in values[:-1]]}
        for key, values in version.metadata.items()
    }
    return ActionResult({"MetadataInfoMap": infos})


def connect(url, key_id="testing", secret="testing"):
    return boto3.client("glue", endpoint_url=url, region_name="us-east-1", aws_access_key_id=key_id, aws_secret_access_key=secret)


def enum(symbols):
    return '{"type": "enum",\n "name": "State", "symbols": [%s]}' % ", ".join(f'"{symbol}"' for symbol in symbols)


def fill(glue):
    glue.create_registry(RegistryName="empty")
    registry = glue.create_registry(RegistryName="shop", Description="The shop.")
    glue.tag_resource(ResourceArn=registry["RegistryArn"], TagsToAdd={"team": "pay"})
    shop = {"RegistryId": {"RegistryName": "shop"}, "DataFormat": "AVRO", "SchemaDefinition": enum("A")}
    glue.create_schema(SchemaName="frozen", Compatibility="DISABLED", **shop)
    orders = glue.create_schema(SchemaName="orders", Compatibility="BACKWARD_ALL", Description="Orders.", **shop)
    glue.tag_resource(ResourceArn=orders["SchemaArn"], TagsToAdd={"pii": "no"})
    for symbols in "AB", "ABC":
        glue.register_schema_version(SchemaId=ORDERS, SchemaDefinition=enum(symbols))
    for topic in "orders", "orders.retry":
        pair = {"MetadataKey": "x-amz-meta-transport", "MetadataValue": topic}
        glue.put_schema_version_metadata(SchemaVersionId=orders["SchemaVersionId"], MetadataKeyValue=pair)


def change(glue):
    glue.register_schema_version(SchemaId=ORDERS, SchemaDefinition=enum("ABCD"))
    glue.update_schema(SchemaId=ORDERS, Compatibility="FULL", Description="All orders.")


def pick(answer, *members):
    return {member: answer.get(member) for member in members}


def listed(glue, operation, **request):
    return [element for part in glue.get_paginator(operation).paginate(**request) for element in part["Schemas"]]


def contents(glue):
    """Reads all that a migration must keep, by the names of registries and schemas and by UUIDs."""
    found = {}
    for registry in glue.list_registries()["Registries"]:
        name = registry["RegistryName"]
        if name != "default-registry":  # moto makes up a description for it.
            found["registry", name] = registry.get("Description"), glue.get_tags(ResourceArn=registry["RegistryArn"])["Tags"]
        for schema in listed(glue, "list_schemas", RegistryId={"RegistryName": name}):
            names = pick(schema, "RegistryName", "SchemaName")
            settings = pick(
                glue.get_schema(SchemaId=names), "Description", "DataFormat", "Compatibility", "SchemaCheckpoint", "NextSchemaVersion"
            )
            found["schema", name, schema["SchemaName"]] = settings, glue.get_tags(ResourceArn=schema["SchemaArn"])["Tags"]
            for version in listed(glue, "list_schema_versions", SchemaId=names):
                by_id = pick(version, "SchemaVersionId")
                infos = glue.query_schema_version_metadata(**by_id)["MetadataInfoMap"].items()
                pairs = {(key, value["MetadataValue"]) for key, info in infos for value in [info, *info.get("OtherMetadataValueList", [])]}
                details = pick(glue.get_schema_version(**by_id), "SchemaDefinition", "VersionNumber", "Status")
                found["version", version["SchemaVersionId"]] = names, details, pairs
    return found


def compare(glue, *target):
    theirs, ours = contents(glue), contents(connect(*target))
    for key, value in theirs.items():
        assert ours.get(key) == value, (key, value, ours.get(key))
    return f"{sum(key[0] == 'version' for key in theirs)} versions agree"


def main():
    for operation in list_schemas, list_schema_versions, query_schema_version_metadata:
        setattr(GlueResponse, operation.__name__, operation)
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer(ip_address="127.0.0.1", port=0, verbose=False)
    server.start()
    url = "http://%s:%d" % server.get_host_and_port()
    glue = connect(url)
    # moto would make this registry only with its first schema, after serializers have looked for one.
    glue.create_registry(RegistryName="default-registry")
    for line in sys.stdin:
        command, *arguments = line.split()
        print({"fill": fill, "change": change, "compare": compare}[command](glue, *arguments) or url, flush=True)
    server.stop()


main()
