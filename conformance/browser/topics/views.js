import assert from "node:assert/strict";
import { test } from "node:test";
import { fields, markup, oddSubjects, record, register } from "../seed.js";
import { open } from "../suite.js";
import { button, look, text, visit } from "../tab.js";

const tabs = ["fields", "source", "diff", "settings", "table", "references", "history", "refusals", "try"];

test("every view has its own address", async (t) => {
  const page = open(t);
  for (const [name, address, expected] of [
    ["subjects", "./", /Contexts\s+\.eu.*:\.eu:clicks-value\s+JSON Schema.*orders-value\s+Avro\s+3\s+4/s],
    ["search", "./?q=POSTC", /By name\s+No subject.*:\.eu:clicks-value postcode.*address postcode/s],
    ["search-tag", "./?q=pii", /address PII.*orders-value PII/s],
    ["search-id", "./?q=1", /By id.*:\.eu:clicks-value.*address/s],
    ["fields", "fields?subject=orders-value", /shop\.Order.*email\s+string\s+PII For the receipt.*NEW, PAID, SENT.*shop\.Address\s+From a reference/s],
    ["fields-protobuf", "fields?subject=payments-value", /change\s+shop\.Payment.*cents = 1\s+int64.*note = 5\s+string optional.*OTHER, VISA/s],
    ["fields-json", "fields?subject=:.eu:clicks-value", /change\s+object\s+One click.*postcode\s+string optional.*phone/s],
    ["fields-union", "fields?subject=returns-value", /Type\s+\[null, Order\].*shop\.Order/s],
    ["source", "source?subject=orders-value&version=1", /not the latest.*\{"name": "shipTo", "type": "Address"\}/s],
    ["source-protobuf", "source?subject=payments-value", /int64 cents = 1;/],
    ["diff", "diff?subject=orders-value&from=1&version=3", /state\s+field added.*coupon\s+field added.*Version 1 → version 3.*unchanged lines/s],
    ["diff-protobuf", "diff?subject=payments-value&version=1", /note\s+field added/],
    ["settings", "settings?subject=orders-value", /BACKWARD\s+Set on the default context.*READWRITE\s+The registry's default.*owner\s+checkout.*message\.email/s],
    ["settings-context", "settings?subject=:.eu:clicks-value", /validateFields\s+true\s+Set on the context \.eu.*time-unit-changed\s+Set on the prefix/s],
    ["table", "table?subject=orders-value", /placed\s+timestamptz.*CREATE TABLE/s],
    ["table-json", "table?subject=:.eu:clicks-value&as=delta", /"type": "struct"/],
    ["references", "references?subject=orders-value", /orders-value.*address.*returns-value.*shop\.Address\s+address\s+1/s],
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
  for (const address of [...addresses, `./?${new URLSearchParams({ q: markup })}`, "history"]) {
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
