import assert from "node:assert/strict";
import { test } from "node:test";
import { latest, proto, register } from "../seed.js";
import { open } from "../suite.js";
import { button, editor, follow, look, text, visit } from "../tab.js";

test("a refused first registration is found among all refusals, and mended in all its parts", async (t) => {
  const rule = { name: "check", kind: "CONDITION", mode: "WRITE", type: "CEL", expr: "true" };
  const { schema } = proto("message Misfiled { int32 n = 1; }");
  await register("misfiled-value", { schema, metadata: { properties: { owner: "nobody" } }, ruleSet: { domainRules: [rule] } }, 422);
  const page = open(t);
  await visit(page, "decode");
  assert.match(await follow(page, "Refusals"), /misfiled-value.*42201.*Avro\s+metadata\s+1 rule.*unborn-value.*complete since/s);
  await look(page, "refusals-all");
  assert.match(await follow(page, "Examine"), /AVRO schema is invalid/);
  const [metadata, rules] = ["Metadata", "Rules"].map((name) => page.getByLabel(name, { exact: true }));
  assert.match(await metadata.inputValue(), /"owner": "nobody"/);
  assert.match(await rules.inputValue(), /"name": "check"/);
  await look(page, "try-attempt");

  await page.getByLabel("Format").selectOption("PROTOBUF");
  await metadata.fill("{");
  assert.match(await text(page), /“Metadata” does not hold JSON/);
  await metadata.fill('{"properties": {"owner": "billing"}}');
  await rules.fill("");
  assert.match(await text(page), /Compatible\./);
  await button(page, "Register").click();
  await page.waitForURL(/fields/);
  const registered = await latest("misfiled-value");
  assert.deepEqual([registered.schemaType, registered.metadata, registered.ruleSet], ["PROTOBUF", { properties: { owner: "billing" } }, undefined]);
});

test("attempts of the same millisecond each open their own text", async (t) => {
  const texts = ['"first"', '"second"'];
  for (const schema of texts) await register("twins-value", { schema }, 422);
  const page = open(t);
  await page.route("**/twins-value/refusals", async (route) => {
    const attempts = await (await route.fetch()).json();
    await route.fulfill({ json: attempts.map((attempt) => ({ ...attempt, time: attempts[0].time, firstTime: attempts[0].time })) });
  });
  for (const schema of texts) {
    await visit(page, "refusals?subject=twins-value");
    await page.locator("li", { hasText: schema }).getByRole("link", { name: "Examine" }).click();
    assert.equal(await editor(page).inputValue(), schema);
  }
});
