import assert from "node:assert/strict";
import { test } from "node:test";
import { openOwn, reader, SEEDED_URL } from "../suite.js";
import { button, edit, visit } from "../tab.js";

test("a reader sees only their subjects and changes nothing", async (t) => {
  const page = await openOwn(t, SEEDED_URL, reader);
  assert.deepEqual((await visit(page, "./")).match(/\S+-value|address/g), ["address", "orders-value"]);
  assert.doesNotMatch(await visit(page, "references?subject=orders-value&version=3"), /returns/);
  assert.match(await visit(page, "fields?subject=payments-value"), /denied/);
  for (const tab of ["settings", "history", "try"]) {
    assert.doesNotMatch(await visit(page, `${tab}?subject=orders-value&version=1`), /Delete version|Change the level|Undo|denied/);
  }
  assert.match(await edit(page, "One checkout", "Another"), /not register.*Compatible\./s);
  assert.ok(await button(page, "Register").isDisabled());
  assert.doesNotMatch(await visit(page, "history"), /payments/);
  await page.getByRole("button", { name: /Undo revision/ }).first().click();
  assert.match(await page.getByRole("alert").innerText(), /denied/);
  assert.equal((await fetch(`${SEEDED_URL}/ui/`)).status, 401);
});
