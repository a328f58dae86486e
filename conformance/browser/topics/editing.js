import assert from "node:assert/strict";
import { test } from "node:test";
import { fields, order, record, register } from "../seed.js";
import { open } from "../suite.js";
import { button, edit, editor, follow, load, look, press, text, visit } from "../tab.js";

test("a refused change is explained, fixed with one click and registered", async (t) => {
  await register("mended-value", order(fields));
  await register("mended-value", order([...fields, { name: "channel", type: "string" }]), 409);
  const page = open(t);
  await visit(page, "refusals?subject=mended-value");
  assert.match(await follow(page, "Examine"), /Refused\..*READER_FIELD_MISSING_DEFAULT_VALUE.*This record is written.*"email"/s);
  assert.ok(await button(page, "Register").isDisabled());
  assert.match(await page.locator(".editor .marked").innerText(), /"channel"/);
  await look(page, "try");
  const [copyHeight, boxHeight] = await page.locator(".editor :is(textarea, pre)").evaluateAll((layers) => layers.map((layer) => layer.scrollHeight));
  assert.equal(boxHeight, copyHeight, "the editor's two layers break their lines alike");
  const refused = await editor(page).inputValue();
  await button(page, "Apply the fix").click();
  assert.match(await text(page), /"channel", "type": \["null", "string"\], "default": null.*Compatible\./s);
  await page.keyboard.press("Control+z");
  assert.equal(await editor(page).inputValue(), refused);
  await text(page);
  await button(page, "Apply the fix").click();

  assert.match(await edit(page, "timestamp-millis", "timestamp-micros"), /with 1 warning.*time-unit-changed/s);
  await look(page, "try-warning");
  assert.match(await edit(page, "timestamp-micros", 'timestamp-millis"'), /line 14/);
  await look(page, "try-invalid");
  await edit(page, 'millis"', "millis");
  await button(page, "Register").click();
  await page.waitForURL(/version=2/);
  assert.match(await text(page), /channel\s+\[null, string\]\s+null/);
});

test("Protobuf and JSON Schema are fixed too", async (t) => {
  const page = open(t);
  for (const [name, subject, piece, replacement] of [
    ["try-protobuf", "payments-value", "int64 cents", "string cents"],
    ["try-json", ":.eu:clicks-value", '["at"]', '["at", "postcode"], "title": "Click"'],
  ]) {
    assert.match(await visit(page, `try?subject=${subject}`), /No change\. This is version 2/);
    assert.match(await edit(page, piece, replacement), /Refused\./);
    await look(page, name);
    await page.locator(".fix button").first().click();
    assert.match(await text(page), /Compatible\./);
  }
});

test("edits outlast other views and a reload, until they are discarded", async (t) => {
  await register("drafted-value", record("Drafted", []));
  const page = open(t);
  await visit(page, "try?subject=drafted-value");
  assert.match(await edit(page, "[]", '[{"name": "to", "type": ["null", "shop.Address"], "default": null}]'), /shop\.Address/);
  assert.ok(await button(page, "Register").isDisabled());
  await page.getByText("References (0)").click();
  await button(page, "Add a reference").click();
  await page.keyboard.insertText("shop.Address");
  await page.getByLabel("Its subject").fill("address");
  await follow(page, "Schema");
  await follow(page, "Try a change");
  assert.match(await load(page, page.url()), /"to".*References \(1\).*Compatible\./s);
  await button(page, "Discard edits").click();
  assert.match(await text(page), /References \(0\).*No change\./s);
  assert.match(await load(page, page.url()), /No change\./);
  assert.match(await edit(page, /.*/s, " "), /The editor is empty/);
});

test("a syntax error marks its line in every format", async (t) => {
  const page = open(t);
  for (const [subject, piece, replacement] of [
    ["address", '"city",', '"city" oops,'], ["payments-value", "cents = 1", "cents oops 1"], [":.eu:clicks-value", '"date-time"', "oops"],
  ]) {
    await visit(page, `try?subject=${subject}`);
    assert.match(await edit(page, piece, replacement), /is invalid.*Line \d+/s);
    assert.match(await page.locator(".editor .marked").innerText(), /oops/, subject);
  }
});

test("a very long text gets a plain box, which still leads to a fault's line", async (t) => {
  const page = open(t), short = '{"type": "recrod"}';
  await visit(page, "try?subject=address");
  await editor(page).evaluate((box, long) => {
    box.value = long; // Typing so many lines would take seconds.
    box.dispatchEvent(new Event("input"));
  }, `${"\n".repeat(6000)}oops`);
  await press(page, "Line 6001");
  assert.deepEqual(await editor(page).evaluate((box) => [box.value.slice(box.selectionStart, box.selectionEnd), box.scrollTop > 0]), ["oops", true]);
  await editor(page).fill(short);
  assert.equal(await page.locator(".editor pre").textContent(), short);
});
