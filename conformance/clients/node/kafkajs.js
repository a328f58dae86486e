// The registry client of KafkaJS. It has no headers, metadata or rules.
import { SchemaRegistry } from '@kafkajs/confluent-schema-registry'
import { drive } from './driver.js'

function connect({ url, login: { user, password, token } }) {
  const bearer = () => ({ request: (request) => request.enhance({ headers: { Authorization: `Bearer ${token}` } }) })
  return new SchemaRegistry(
    { host: url, auth: user && { username: user, password }, middlewares: token ? [bearer] : [] },
    { JSON: { strict: false } }, // Otherwise confluent:tags is an unknown keyword.
  )
}

async function schemaId(registry, job) {
  const subject = `${job.topic}-value`
  const schema = { type: job.schema.schemaType, schema: job.schema.schema, references: job.schema.references }
  switch (job.use) {
    case 'register':
      return (await registry.register(schema, { subject })).id
    case 'lookup':
      return registry.getRegistryIdBySchema(subject, schema)
    case 'latest':
      return registry.getLatestSchemaId(subject)
  }
  throw new Error(`kafkajs cannot use ${job.use}`)
}

await drive({
  async serialize(job, record) {
    const registry = connect(job)
    return { value: await registry.encode(await schemaId(registry, job), record) }
  },
  deserialize: (job, value) => connect(job).decode(value),
  // A missed lookup is wrapped in an error that keeps only the message.
  statusOf: (error) => error.status ?? (error.name === 'ConfluentSchemaRegistryError' ? 404 : 0),
})
