import assert from "node:assert/strict";
import { test } from "node:test";
import { markup, oddSubjects, proto, record, register } from "../seed.js";
import { open } from "../suite.js";
import { button, follow, look, press, text, visit } from "../tab.js";

const tabs = ["overview", "fields", "source", "diff", "settings", "table", "references", "history", "refusals", "try"];

test("every view has its own address", async (t) => {
  const page = open(t);
  for (const [name, address, expected] of [
    ["subjects", "./", /Contexts\s+\.eu.*:\.eu:clicks-value\s+JSON Schema.*orders-value\s+Avro\s+3\s+4/s],
    ["search", "./?q=POSTC", /By name\s+No live subject.*:\.eu:clicks-value postcode.*address postcode/s],
    ["search-tag", "./?q=pii", /address postcodePII.*orders-value emailPII/s],
    ["search-id", "./?q=1", /By id.*:\.eu:clicks-value.*address/s],
    ["fields", "fields?subject=orders-value", /shop\.Order.*email\s+string\s+PII For the receipt.*NEW, PAID, SENT.*shop\.Address\s+From a reference/s],
    ["fields-protobuf", "fields?subject=payments-value", /References\s+shop\.Payment.*cents = 1\s+int64.*note = 5\s+string optional.*iban = 4\s+string one of method.*OTHER, VISA.*Enum.*VISA = 1/s],
    ["fields-json", "fields?subject=:.eu:clicks-value", /References\s+object\s+One click.*postcode\s+string optional\s+maxLength: 10.*phone/s],
    ["fields-union", "fields?subject=returns-value", /Type\s+\[null, Order\].*shop\.Order/s],
    ["source", "source?subject=orders-value&version=1", /not the latest.*\{"name": "shipTo", "type": "Address"\}/s],
    ["source-protobuf", "source?subject=payments-value", /int64 cents = 1;/],
    ["diff", "diff?subject=orders-value&from=1&version=3", /state\s+field added.*coupon\s+field added.*Version 1 → version 3.*unchanged lines/s],
    ["diff-protobuf", "diff?subject=payments-value&version=1", /note\s+field added/],
    ["settings", "settings?subject=orders-value", /BACKWARD\s+Set on the default context.*READWRITE\s+The registry's default.*owner\s+checkout.*message\.email/s],
    ["settings-context", "settings?subject=:.eu:clicks-value", /validateFields\s+true\s+Set on the context \.eu.*time-unit-changed\s+Set on the prefix/s],
    ["table", "table?subject=orders-value", /placed\s+timestamptz.*CREATE TABLE/s],
    ["table-json", "table?subject=:.eu:clicks-value&as=delta", /"type": "struct"/],
    ["references", "references?subject=orders-value", /orders-value.*address.*returns-value.*Used by 1 subject.*shop\.Address\s+address\s+1/s],
    ["alias", "history?subject=purchases", /purchases is another name of orders-value.*#4\s+registered orders-value version 3.*register by ci/s],
    ["refusals", "refusals?subject=orders-value", /40901\s+ci with connect\/8\.3.*Order\.channel has no default/s],
    ["history", "history", /config by ci/],
    ["history-filtered", "history?subjectPrefix=addr&actor=ci", /Filter\s+#1\s+registered address/],
    ["absent", "fields?subject=nothing", /has no versions/],
    ["absent-version", "fields?subject=orders-value&version=9", /Version\s+1\s+2\s+3.*There is no version 9/s],
    ["absent-refused", "refusals?subject=unborn-value", /42201.*recrod/s],
    ["unknown", "nonsense", /no such view/],
  ]) {
    assert.match(await visit(page, address), expected, name);
    await look(page, name);
  }
});

test("names and texts full of markup stay text", async (t) => {
  const page = open(t);
  for (const subject of oddSubjects) {
    await visit(page, "./");
    await page.locator("a.name").nth((await page.locator("a.name").allTextContents()).indexOf(subject)).click();
    assert.doesNotMatch(await text(page), /no versions|another name/);
    assert.equal(await page.locator("h1").textContent(), subject);
  }
  const addresses = tabs.map((tab) => `${tab}?${new URLSearchParams({ subject: oddSubjects[0] })}`);
  for (const address of [...addresses, `./?${new URLSearchParams({ q: markup })}`, "history", "refusals"]) {
    assert.ok((await visit(page, address)).includes(markup), address);
    assert.equal(await page.locator("main img, main script, main [role=alert]").count(), 0, address);
  }
});

test("a large schema shows every field, and only its changed lines", async (t) => {
  const fields = Array.from({ length: 1500 }, (_, i) => ({ name: `f${i}`, type: "long" }));
  const added = (name) => ({ name, type: "int", default: 0 });
  await register("large-value", record("Large", fields));
  await register("large-value", record("Large", [added("first"), ...fields.toSpliced(700, 1), added("last")]));
  const page = open(t);
  await visit(page, "fields?subject=large-value");
  assert.equal(await page.locator(".fields tbody tr").count(), 1501);
  await visit(page, "diff?subject=large-value");
  const changed = await page.locator(".removed, .added").allTextContents();
  assert.deepEqual(changed.map((line) => /"name": "(\w+)"/.exec(line)[1]), ["first", "f700", "last"]);
  await look(page, "diff-large");
  await page.locator(".fold").first().click();
  assert.match(await text(page), /"f350"/);
});

test("a pasted message is decoded with all its digits", async (t) => {
  const { id } = await register("big-value", record("Big", [{ name: "n", type: "long" }]));
  const page = open(t), frame = `00${id.toString(16).padStart(8, "0")}`;
  await visit(page, "decode");
  await page.getByLabel("key or value").fill(`${frame}feffffffffffffffff01`);
  await button(page, "Decode").click();
  assert.match(await text(page), /9223372036854775807/);
  await look(page, "decode");
  await page.getByLabel("key or value").fill(`${frame}ff`);
  await button(page, "Decode").click();
  assert.match(await page.getByRole("alert").innerText(), /byte/);
});

test("a decoded record says which branches were written", async (t) => {
  const { id } = await register("branching-value", record("Branching", [{ name: "n", type: ["int", "long"] }]));
  const page = open(t);
  await visit(page, "decode");
  await page.getByLabel("key or value").fill(`00${id.toString(16).padStart(8, "0")}020e`);
  assert.match(await press(page, "Decode"), /"n": 7.*encrypted fields stay encrypted.*What the JSON does not show.*\/n\s+long/s);
  await look(page, "decode-branches");
});

test("a comparison names every path of a shared type, and says when it is cut short", async (t) => {
  const change = (row) => proto(`message Change { message Row { ${row} } Row before = 1; Row after = 2; }`);
  await register("shared-value", change("int64 id = 1;"));
  await register("shared-value", change("int64 id = 1; string fax = 2;"));
  await register("wide-value", record("Wide", []));
  await register("wide-value", record("Wide", Array.from({ length: 1001 }, (_, i) => ({ name: `f${i}`, type: "int", default: 0 }))));
  const page = open(t);
  assert.match(await visit(page, "diff?subject=shared-value"), /before\.fax\s+Also at after\.fax/);
  await look(page, "diff-shared");
  assert.match(await visit(page, "diff?subject=wide-value"), /This comparison is incomplete\.\s+There are more differences/);
});

test("a table has a choice of format, which a form keeps if it suits", async (t) => {
  const page = open(t), formats = page.getByRole("navigation", { name: "Table format" });
  assert.match(await visit(page, "table?subject=orders-value"), /USING iceberg/i);
  assert.match(await follow(page, "delta-mapping"), /USING delta.*columnMapping/is);
  await follow(page, "Delta");
  assert.equal(await formats.locator("[aria-current]").innerText(), "delta-mapping");
  assert.doesNotMatch(await formats.innerText(), /iceberg/);
  await follow(page, "Iceberg");
  assert.equal(await formats.locator("[aria-current]").innerText(), "iceberg-v2");
});
