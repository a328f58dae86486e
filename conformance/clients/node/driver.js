// Runs the jobs of the Go tests with one client: a line of JSON in, a line out.
import { createInterface } from 'node:readline'

export async function drive({ serialize, deserialize, statusOf }) {
  async function answer({ job, record, message }) {
    if (record) {
      const { value, header } = await serialize(job, record)
      return { message: { value: value.toString('base64'), header: header?.toString('base64') } }
    }
    const header = message.header && Buffer.from(message.header, 'base64')
    return { record: await deserialize(job, Buffer.from(message.value, 'base64'), header) }
  }

  for await (const line of createInterface({ input: process.stdin })) {
    const reply = await answer(JSON.parse(line)).catch((error) => ({
      failure: { status: statusOf(error) ?? 0, text: String(error) },
    }))
    console.log(JSON.stringify(reply))
  }
  process.exit()
}
