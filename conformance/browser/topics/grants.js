import assert from "node:assert/strict";
import { test } from "node:test";
import { record, register } from "../seed.js";
import { openOwn, reader, SEEDED_URL } from "../suite.js";
import { button, edit, look, visit } from "../tab.js";

test("a reader sees only their subjects and changes nothing", async (t) => {
  const page = await openOwn(t, SEEDED_URL, reader);
  assert.deepEqual([...new Set((await visit(page, "./")).match(/\S+-value|address/g))].sort(), ["address", "orders-value"]);
  assert.doesNotMatch(await visit(page, "references?subject=orders-value&version=3"), /returns/);
  assert.match(await visit(page, "fields?subject=payments-value"), /denied/);
  for (const tab of ["overview", "settings", "history", "try"]) {
    assert.doesNotMatch(await visit(page, `${tab}?subject=orders-value&version=1`), /Delete version|Change the level|Undo|denied/);
  }
  assert.doesNotMatch(await visit(page, "settings?subject=orders-value"), /Edit|Change the/);
  await visit(page, "try?subject=orders-value&version=1");
  assert.match(await edit(page, "One checkout", "Another"), /not register.*Compatible\./s);
  assert.equal(await button(page, "Register").count(), 0);
  assert.doesNotMatch(await visit(page, "history"), /payments|Undo/);
  assert.doesNotMatch(await visit(page, "refusals"), /unborn/);
  assert.match(await visit(page, "new?name=orders-new"), /not register.*Compatible\./s);
  assert.equal(await button(page, "Register").count(), 0);
  assert.doesNotMatch(await visit(page, "./"), /New subject/);

  // What a search may not look into is named, and not counted as searched.
  await register("hidden", record("Hidden", [{ name: "needle", type: "int" }]));
  await register("orders-opaque", { references: [{ name: "Hidden", subject: "hidden", version: 1 }], schema: '["Hidden"]' });
  assert.match(await visit(page, "./?q=needle"), /in the 2 latest versions that could be searched.*1 version could not be searched in full.*orders-opaque.*may not read/s);
  await look(page, "search-gap");
  assert.equal((await fetch(`${SEEDED_URL}/ui/`)).status, 401);
});
