"""Runs the jobs of the Go tests with Confluent's Python client: a line of JSON in, a line out."""

import json
import sys
from base64 import b64decode, b64encode
from uuid import uuid4

from confluent_kafka import Consumer, KafkaException, Producer
from confluent_kafka.schema_registry import Schema, SchemaRegistryClient, header_schema_id_serializer
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pool, json_format, message_factory

SCHEMA_HEADER = "__value_schema_id"


def connect(job):
    conf, login = {"url": job["url"]}, job["login"]
    if "user" in login:
        conf["basic.auth.user.info"] = f"{login['user']}:{login['password']}"
    if "token" in login:
        conf["bearer.auth.credentials.source"] = "STATIC_TOKEN"
        conf["bearer.auth.token"] = login["token"]
        conf["bearer.auth.logical.cluster"] = "cluster"
        conf["bearer.auth.identity.pool.id"] = "pool"
    return SchemaRegistryClient(conf)


def message_class(schema):
    pool = descriptor_pool.DescriptorPool()
    for file in schema["files"]:
        pool.AddSerializedFile(b64decode(file))
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(schema["message"]))


def encode_message(value, headers):
    return {"value": b64encode(value).decode(), "header": b64encode(headers[SCHEMA_HEADER]).decode() if headers else None}


def decode_message(message):
    headers = {SCHEMA_HEADER: b64decode(message["header"])} if "header" in message else None
    return b64decode(message["value"]), headers


def serialize(client, job, record):
    schema = job["schema"]
    conf = {
        "auto.register.schemas": job["use"] == "register",
        "use.latest.version": job["use"] == "latest",
        "use.latest.with.metadata": job.get("metadata"),
    }
    if job["header"]:
        conf["schema.id.serializer"] = header_schema_id_serializer

    if schema["schemaType"] == "PROTOBUF":
        cls = message_class(schema)
        serializer, record = ProtobufSerializer(cls, client, conf), json_format.ParseDict(record, cls())
    elif schema["schemaType"] == "AVRO":
        serializer = AvroSerializer(client, Schema.from_dict(schema), conf=conf)
    else:
        serializer = JSONSerializer(Schema.from_dict(schema), client, conf=conf)

    headers = {}
    value = serializer(record, SerializationContext(job["topic"], MessageField.VALUE, headers))
    return encode_message(value, headers)


def deserialize(client, job, message):
    schema = job["schema"]
    value, headers = decode_message(message)
    context = SerializationContext(job["topic"], MessageField.VALUE, headers)
    if schema["schemaType"] == "PROTOBUF":
        deserializer = ProtobufDeserializer(message_class(schema), schema_registry_client=client)
        return json_format.MessageToDict(deserializer(value, context))
    if schema["schemaType"] == "AVRO":
        reader = Schema.from_dict(schema) if job.get("resolve") else None
        return AvroDeserializer(client, reader)(value, context)
    return JSONDeserializer(None, schema_registry_client=client)(value, context)


def produce(place, message):
    def delivered(error, _):
        if error:
            raise KafkaException(error)

    value, headers = decode_message(message)
    producer = Producer({"bootstrap.servers": place["broker"], "log_level": 4, "message.timeout.ms": 60_000})
    producer.produce(place["topic"], value, headers=headers or {}, on_delivery=delivered)
    producer.flush()


def consume(place, count):
    group = place.get("group", str(uuid4()))
    conf = {"bootstrap.servers": place["broker"], "log_level": 4, "group.id": group, "auto.offset.reset": "earliest"}
    consumer = Consumer(conf)
    consumer.subscribe([place["topic"]])
    messages = consumer.consume(count, timeout=60)
    consumer.close()
    for message in messages:
        if message.error():
            raise KafkaException(message.error())
    return [encode_message(message.value(), dict(message.headers() or [])) for message in messages]


def answer(request):
    try:
        if "count" in request:
            return {"messages": consume(request["place"], request["count"])}
        if "place" in request:
            produce(request["place"], request["message"])
            return {}
        with connect(request["job"]) as client:
            if "record" in request:
                return {"message": serialize(client, request["job"], request["record"])}
            return {"record": deserialize(client, request["job"], request["message"])}
    except Exception as error:
        return {"failure": {"status": getattr(error, "http_status_code", 0), "text": f"{type(error).__name__}: {error}"}}


for line in sys.stdin:
    print(json.dumps(answer(json.loads(line))), flush=True)
