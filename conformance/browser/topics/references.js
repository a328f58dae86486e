import assert from "node:assert/strict";
import { test } from "node:test";
import { optional, record, register } from "../seed.js";
import { open } from "../suite.js";
import { look, visit } from "../tab.js";

const uses = (subject, name, list = []) => ({
  references: [{ name: "Used", subject, version: 1 }], ...record(name, [{ name: "used", type: "Used" }, ...list]),
});

test("references cover every version, and not only the latest", async (t) => {
  await register("outgrown", record("Used", []));
  await register("outgrown", record("Used", [optional("a")]));
  await register("loyal-value", uses("outgrown", "Loyal"));
  await register("fickle-value", uses("outgrown", "Fickle"));
  await register("fickle-value", record("Fickle", []));
  const view = await visit(open(t), "references?subject=outgrown");
  assert.match(view, /Used by 2 subjects.*fickle-value\s+1\s+1\s+Does not use it\s+loyal-value\s+1\s+1\s+Uses version 1/s);
});

test("many referrers are all listed and drawn, under their whole names, around their subject", async (t) => {
  const subjects = Array.from({ length: 30 }, (_, i) => `com.example.team${i + 10}.fulfilment.shipping.events.ParcelWasHandedOver-value`);
  await register("popular", record("Used", []));
  await Promise.all(subjects.map(async (subject) => {
    for (const name of ["a", "b", "c", "d"]) await register(subject, uses("popular", "User", [optional(name)]));
  }));
  const page = open(t);
  assert.match(await visit(page, "references?subject=popular"), /Used by 30 subjects.*1–4/s);
  assert.deepEqual(await page.locator(".referrers a").allTextContents(), subjects);
  assert.deepEqual((await page.locator(".graph a:not(.self)").allTextContents()).sort(), subjects);
  await look(page, "references-many");

  await page.setViewportSize({ width: 375, height: 800 });
  t.after(() => page.setViewportSize({ width: 1200, height: 800 }));
  await visit(page, "references?subject=popular&version=1");
  await page.waitForFunction(() => {
    const { left, right, bottom } = document.querySelector(".graph .self").getBoundingClientRect();
    return left >= 0 && right <= innerWidth && bottom <= innerHeight;
  });
});
