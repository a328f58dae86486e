import assert from "node:assert/strict";
import { test } from "node:test";
import { configure, optional, proto, record, register, send } from "../seed.js";
import { open } from "../suite.js";
import { edit, look, press, text, visit } from "../tab.js";

test("fixes say how safe they are, and come with alternatives and a route", async (t) => {
  await register("advised-value", record("Advised", [optional("a")]));
  const page = open(t);
  await visit(page, "try?subject=advised-value");
  const view = await edit(page, '"fields": [', '"fields": [{"name": "note", "type": "string"},');
  assert.match(view, /safe fix.*invents no value.*Other fixes, less safe\s+a guess.*may not be what you meant.*in 2 compatible versions/s);
  await look(page, "try-alternatives");
  assert.match(await press(page, "Apply the guess"), /"default": "".*Compatible\./s);
  await page.keyboard.press("Control+z");
  await text(page);
  assert.match(await press(page, "Start with step 1"), /"default": "".*Compatible\./s);
  assert.match(await edit(page, '["null", "string"], "default": null', '"int"'), /a revert\s+Revert that part/);
});

test("a misread example is two records, and a report says what it left out", async (t) => {
  const payment = (more) => proto(`message Misread {\n  int64 cents = 1;\n${more}}`);
  await register("misread-value", payment("  string gone = 2;\n"));
  await register("misread-value", payment(""));
  await send("DELETE", "/subjects/misread-value/versions/1");
  const page = open(t);
  await visit(page, "try?subject=misread-value");
  assert.match(await edit(page, "int64 cents = 1;", "sint64 cents = 1;\n  int32 more = 3;"), /Refused\..*How far this check looked.*Soft-deleted versions were not searched/s);
  const records = page.locator(".records").first();
  assert.match(await records.innerText(), /Misread is written.*The reader sees/s);
  const [written, seen] = (await records.locator("pre").allTextContents()).map((record) => JSON.parse(record));
  assert.deepEqual(Object.keys(written), ["cents"]);
  assert.notDeepEqual(seen, written);
  await look(page, "try-misread");
});

test("the level NONE is not called compatible", async (t) => {
  await register("lawless-value", { schema: '"int"' });
  await configure("lawless-value", { compatibility: "NONE" });
  const page = open(t);
  await visit(page, "try?subject=lawless-value");
  assert.match(await edit(page, "int", "string"), /Allowed\. The level NONE demands no compatibility.*This record is written/s);
});
