import assert from "node:assert/strict";
import { test } from "node:test";
import { open } from "../suite.js";
import { hold, text, visit } from "../tab.js";

test("a search of many requests shows its first hits at once, and goes on by itself", async (t) => {
  const page = open(t);
  await visit(page, "decode");
  await page.route(/search\?(?!.*after=)/, (route) => route.continue({ url: route.request().url().replace(/limit=\d+/, "limit=1") }));
  const release = await hold(page, /search\?.*after=/, () => page.evaluate(() => location.assign("./?q=postcode&in=field")));
  assert.match(await page.locator("main").innerText(), /clicks-value postcode.*Still searching/s);
  await release();
  assert.match(await text(page), /clicks-value postcode.*address postcode/s);
});
