// The registry that the page is tested on.

export const markup = `<img src=x onerror="document.title='owned'">`;
export const oddSubjects = [`a/b ${markup}`, "..", "100% & ?#", ":.eu:line\u2028break"];

const address = { type: "record", name: "Address", namespace: "shop", doc: "Where a parcel goes.", fields: [
  { name: "city", type: "string" },
  { name: "postcode", type: "string", "confluent:tags": ["PII"] },
] };
export const fields = [
  { name: "id", type: { type: "string", logicalType: "uuid" }, doc: "Drawn by the checkout." },
  { name: "placed", type: { type: "long", logicalType: "timestamp-millis" } },
  { name: "email", type: "string", doc: "For the receipt.", "confluent:tags": ["PII"] },
  { name: "shipTo", type: "shop.Address" },
  { name: "state", type: { type: "enum", name: "State", symbols: ["NEW", "PAID", "SENT"] }, default: "NEW" },
  { name: "coupon", type: ["null", "string"], default: null },
];
const references = [{ name: "shop.Address", subject: "address", version: 1 }];
export const order = (list) => ({ references, schema: JSON.stringify({ type: "record", name: "Order", namespace: "shop", doc: "One checkout.", fields: list }) });
const payment = (more) => ({ schemaType: "PROTOBUF", schema: `syntax = "proto3";
package shop;
message Payment {
  int64 cents = 1;
  map<string, string> labels = 2;
  oneof method { Card card = 3; string iban = 4; }
${more}  message Card { string last_digits = 1; Brand brand = 2; }
  enum Brand { OTHER = 0; VISA = 1; }
}` });
const click = (more) => ({ schemaType: "JSON", schema: JSON.stringify({
  type: "object", description: "One click in the shop.", required: ["at"], additionalProperties: false,
  properties: {
    at: { type: "string", format: "date-time" }, postcode: { type: "string", maxLength: 10 },
    device: { type: "object", properties: { kind: { enum: ["phone", "desktop"], default: "phone" } }, additionalProperties: false }, ...more,
  },
}) });

export const record = (name, list) => ({ schema: JSON.stringify({ type: "record", name, fields: list }) });

export async function send(method, path, body) {
  const response = await fetch(process.env.SEEDED_URL + path, {
    method, body: body && JSON.stringify(body),
    headers: { "Content-Type": "application/json", Authorization: `Basic ${btoa(`ci:${process.env.ADMIN_KEY}`)}`, "User-Agent": "connect/8.3" },
  });
  return { status: response.status, ...await response.json() };
}

export async function register(subject, body, status = 200) {
  const answer = await send("POST", `/subjects/${encodeURIComponent(subject === ".." ? ":.:.." : subject)}/versions`, body);
  if (answer.status !== status) throw new Error(`${subject}: ${JSON.stringify(answer)}`);
  return answer;
}

export async function seed() {
  await register("address", { schema: JSON.stringify(address) });
  await register("orders-value", order(fields.slice(0, 4)));
  await register("orders-value", order(fields.slice(0, 5)));
  await register("orders-value", {
    ...order(fields), metadata: { properties: { owner: "checkout", slack: "#checkout" } },
    ruleSet: { domainRules: [{ name: "hasEmail", kind: "CONDITION", mode: "WRITE", type: "CEL", expr: "message.email != ''" }] },
  });
  await register("orders-value", order([...fields, { name: "channel", type: "string" }]), 409);
  await register("returns-value", { references: [{ name: "shop.Order", subject: "orders-value", version: 3 }], schema: '["null","shop.Order"]' });
  await register("payments-value", payment(""));
  await register("payments-value", payment("  optional string note = 5;\n"));
  await register(":.eu:clicks-value", click({}));
  await register(":.eu:clicks-value", click({ referrer: { type: "string", format: "uri" } }));
  await register("unborn-value", { schema: '{"type": "recrod"}' }, 422);
  await send("PUT", "/config/purchases", { alias: "orders-value" });
  await send("PUT", "/config/:.eu:", { compatibility: "BACKWARD", validateFields: true });
  await send("PUT", "/ext/v1/policies/:.eu:clicks-*", { refuse: ["time-unit-changed"] });
  await send("PUT", "/config", { compatibility: "BACKWARD" });

  const odd = (doc) => ({
    schema: JSON.stringify({ type: "record", name: "Odd", doc, fields: [{ name: "f", type: "string", doc, default: doc, "confluent:tags": [markup] }] }),
    metadata: { properties: { [markup]: markup } }, references,
  });
  for (const subject of oddSubjects.slice(0, 3)) {
    await register(subject, odd(markup));
    await register(subject, odd(`${markup}</pre><script>alert(1)</script>`));
    await register(subject, { schema: markup }, 422);
  }
  await register(oddSubjects[3], { schema: '"int"' });
}

export const optional = (name) => ({ name, type: ["null", "string"], default: null });
export const proto = (body) => ({ schemaType: "PROTOBUF", schema: `syntax = "proto3";\n${body}\n` });
export const latest = (subject) => send("GET", `/subjects/${subject}/versions/latest`);

export async function must(method, path, body) {
  const answer = await send(method, path, body);
  if (answer.status !== 200) throw new Error(`${path}: ${JSON.stringify(answer)}`);
  return answer;
}

export const configure = (scope, config) => must("PUT", `/config/${scope}`, config);

// Reports a topic with so many records of one schema, none of which the group "archiver" has read.
export function scan(topic, id, records) {
  const counts = [{ part: "value", kind: "framed", id, records, first: 0, last: records - 1, timestamp: Date.now() }];
  const partition = { number: 0, start: 0, next: records, end: records, counts, groups: { archiver: 0 } };
  return must("POST", "/ext/v1/scans", { cluster: "main", topic, partitions: [partition] });
}
