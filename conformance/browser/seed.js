// The registry that the page is tested on.

export const markup = `<img src=x onerror="document.title='owned'">`;
export const oddSubjects = [`a/b ${markup}`, "..", "100% & ?#", ":.eu:line\u2028break"];

const address = { type: "record", name: "Address", namespace: "shop", doc: "Where a parcel goes.", fields: [
  { name: "city", type: "string" },
  { name: "postcode", type: "string", "confluent:tags": ["PII"] },
] };
const fields = [
  { name: "id", type: { type: "string", logicalType: "uuid" }, doc: "Drawn by the checkout." },
  { name: "placed", type: { type: "long", logicalType: "timestamp-millis" } },
  { name: "email", type: "string", doc: "For the receipt.", "confluent:tags": ["PII"] },
  { name: "shipTo", type: "shop.Address" },
  { name: "state", type: { type: "enum", name: "State", symbols: ["NEW", "PAID", "SENT"] }, default: "NEW" },
  { name: "coupon", type: ["null", "string"], default: null },
];
const references = [{ name: "shop.Address", subject: "address", version: 1 }];
const order = (list) => ({ references, schema: JSON.stringify({ type: "record", name: "Order", namespace: "shop", doc: "One checkout.", fields: list }) });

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
  await register("payments-value", { schemaType: "PROTOBUF", schema: 'syntax = "proto3";\nmessage Payment {\n  int64 cents = 1;\n  map<string, string> labels = 2;\n}\n' });
  await register(":.eu:clicks-value", { schemaType: "JSON", schema: '{"type":"object","properties":{"postcode":{"type":"string"}},"additionalProperties":false}' });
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
