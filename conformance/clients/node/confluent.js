// Confluent's JavaScript client.
import { createRequire } from 'node:module'
import { drive } from './driver.js'

// The client is CommonJS, and has to be given descriptors from the same build of the Protobuf runtime.
const require = createRequire(import.meta.url)
const confluent = require('@confluentinc/schemaregistry')
const { create, createFileRegistry, fromBinary, fromJson, toJson } = require('@bufbuild/protobuf')
const { FileDescriptorProtoSchema, FileDescriptorSetSchema } = require('@bufbuild/protobuf/wkt')

const schemaHeader = '__value_schema_id'
const serializers = { AVRO: confluent.AvroSerializer, JSON: confluent.JsonSerializer, PROTOBUF: confluent.ProtobufSerializer }
const deserializers = { AVRO: confluent.AvroDeserializer, JSON: confluent.JsonDeserializer, PROTOBUF: confluent.ProtobufDeserializer }

confluent.LocalKmsDriver.register()

function connect({ url, login: { user, password, token } }) {
  return new confluent.SchemaRegistryClient({
    baseURLs: [url],
    basicAuthCredentials: user && { credentialsSource: 'USER_INFO', userInfo: `${user}:${password}` },
    bearerAuthCredentials: token && { credentialsSource: 'STATIC_TOKEN', token, logicalCluster: 'cluster', identityPoolId: 'pool' },
  })
}

// The global executors bind to the first registry that they meet, so each job has its own.
function rules() {
  const registry = new confluent.RuleRegistry()
  registry.registerExecutor(new confluent.CelExecutor())
  registry.registerExecutor(new confluent.CelFieldExecutor())
  registry.registerExecutor(new confluent.FieldEncryptionExecutor())
  return registry
}

function descriptors({ files }) {
  const file = files.map((encoded) => fromBinary(FileDescriptorProtoSchema, Buffer.from(encoded, 'base64')))
  return createFileRegistry(create(FileDescriptorSetSchema, { file }))
}

async function serialize(job, record) {
  const client = connect(job)
  const { schemaType, schema, references } = job.schema
  const config = {
    autoRegisterSchemas: job.use === 'register',
    useLatestVersion: job.use === 'latest',
    useLatestWithMetadata: job.metadata,
    schemaIdSerializer: job.header ? confluent.HeaderSchemaIdSerializer : undefined,
    ruleConfig: { secret: job.secret },
    validate: true,
  }
  if (schemaType === 'PROTOBUF') {
    config.registry = descriptors(job.schema)
    record = fromJson(config.registry.getMessage(job.schema.message), record)
  } else if (schema && (job.use === 'register' || job.use === 'lookup')) {
    // These two serializers derive a schema from the record, and can be given one only by its id.
    const call = job.use === 'register' ? 'register' : 'getId'
    config.useSchemaId = await client[call](`${job.topic}-value`, { schemaType, schema, references })
    config.autoRegisterSchemas = false
  }
  const headers = {}
  const serializer = new serializers[schemaType](client, confluent.SerdeType.VALUE, config, rules())
  return { value: await serializer.serialize(job.topic, record, headers), header: headers[schemaHeader] }
}

async function deserialize(job, value, header) {
  const config = { ruleConfig: { secret: job.secret }, validate: true }
  const deserializer = new deserializers[job.schema.schemaType](connect(job), confluent.SerdeType.VALUE, config, rules())
  const { $typeName, ...record } = await deserializer.deserialize(job.topic, value, { [schemaHeader]: header })
  if (!$typeName) return record
  // The registry's descriptor has decoded the message. The job's prints it, since only that one has JSON names.
  const type = descriptors(job.schema).getMessage($typeName)
  return toJson(type, create(type, record))
}

await drive({ serialize, deserialize, statusOf: (error) => error.status })
