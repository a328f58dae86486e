import assert from "node:assert/strict";
import { test } from "node:test";
import { optional, record, register } from "../seed.js";
import { open } from "../suite.js";
import { follow, hold, look, text, visit } from "../tab.js";

test("a search of many requests shows its first hits at once, and goes on by itself", async (t) => {
  const page = open(t);
  await visit(page, "decode");
  await page.route(/search\?(?!.*after=)/, (route) => route.continue({ url: route.request().url().replace(/limit=\d+/, "limit=1") }));
  const release = await hold(page, /search\?.*after=/, () => page.evaluate(() => location.assign("./?q=postcode&in=field")));
  assert.match(await page.locator("main").innerText(), /clicks-value postcode.*Still searching/s);
  await release();
  assert.match(await text(page), /clicks-value postcode.*address postcode/s);
});

test("a search counts its hits, puts exact ones first, and keeps its scroll position", async (t) => {
  const names = ["a", "b", "c", "d", "e", "f", ""].map((prefix) => `${prefix}zip`);
  await Promise.all(Array.from({ length: 55 }, (_, i) => register(`y${i + 10}-zip`, { schema: '"int"' })));
  await register("zip", record("Zip", names.map(optional)));
  const page = open(t);
  const view = await visit(page, "./?q=zip");
  assert.match(view, /With exactly this name.*?\nzip\s.*By name\s+56 subjects, 1 to 50 here/s);
  assert.match(view, /By field or tag\s+1 subject.*zip zip azip bzip czip dzip\s+2 more/s);
  await look(page, "search-exact");

  const hit = page.getByRole("link", { name: "y55-zip" });
  await hit.scrollIntoViewIfNeeded();
  const position = await page.evaluate(() => scrollY);
  assert.ok(position > 1000);
  await follow(page, "y55-zip");
  await page.evaluate(() => navigation.back().finished.then(() => {}));
  await page.waitForFunction((wanted) => scrollY === wanted, position);
  assert.match(await follow(page, "Next page"), /56 subjects, 51 to 56 here/);
});

test("a search says that it looked at the latest versions, and can look at all", async (t) => {
  await register("forgetful-value", record("Forgetful", [optional("telex")]));
  await register("forgetful-value", record("Forgetful", []));
  const page = open(t);
  assert.match(await visit(page, "./?q=telex"), /No such field or tag in the \d+ latest versions/);
  assert.match(await follow(page, "Search all versions"), /1 version.*forgetful-value telex\s+Avro\s+1/s);
});
