import assert from "node:assert/strict";
import { test } from "node:test";
import { send } from "../seed.js";
import { open } from "../suite.js";
import { button, visit } from "../tab.js";

test("changing the level says what the subject stops inheriting", async (t) => {
  const page = open(t);
  await visit(page, "settings?subject=:.eu:levelled");
  await button(page, "Change the level").click();
  assert.match(await page.getByRole("dialog").innerText(), /no longer inherits validateFields/);
  await page.getByLabel("Compatibility level").selectOption("FULL");
  await button(page, "Set the level").click();
  await page.getByText("Set on this subject").waitFor();
  assert.deepEqual(await send("GET", "/config/:.eu:levelled"), { status: 200, compatibilityLevel: "FULL" });
});
