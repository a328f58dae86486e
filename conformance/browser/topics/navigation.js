import assert from "node:assert/strict";
import { test } from "node:test";
import { register } from "../seed.js";
import { admin, open, openOwn, SEEDED_URL } from "../suite.js";
import { button, edit, editor, follow, hold, load, look, text, visit } from "../tab.js";

const focused = (page) => page.evaluate(() => document.activeElement.textContent);

test("back, forward and reload keep the view, with or without the Navigation API", async (t) => {
  for (const modern of [true, false]) {
    const page = modern ? open(t) : await openOwn(t, SEEDED_URL, admin);
    if (!modern) await page.addInitScript(() => { window.navigation = undefined; });
    const arrive = async (url, expected) => {
      await page.waitForURL(url);
      assert.match(await text(page), expected);
    };
    await load(page, "source?subject=orders-value&version=2");
    await page.getByRole("link", { name: "Compare" }).click();
    await arrive(/diff/, /Version 1 → version 2/);
    await page.goBack();
    await arrive(/source/, /GUID/);
    await page.goForward();
    await arrive(/diff/, /Version 1 → version 2/);
    await page.getByLabel("From").selectOption("3");
    await button(page, "Compare").click();
    await arrive(/from=3/, /coupon\s+field removed/);
    await page.reload();
    await arrive(/from=3/, /coupon\s+field removed/);
    assert.equal(await page.title(), "orders-value · Compare · Schema registry");
  }
});

test("a slow answer does not replace a newer one", async (t) => {
  const page = open(t);
  await visit(page, "try?subject=address");
  const original = await editor(page).inputValue();
  const releaseCheck = await hold(page, "**/check*", () => editor(page).fill(original.replace("parcel", "letter")));
  assert.match(await edit(page, "city", "town"), /Refused\./);
  await releaseCheck();
  assert.match(await text(page), /Refused\./);
  assert.ok(await button(page, "Register").isDisabled());

  const releaseView = await hold(page, "**/address/fields*", () => page.getByRole("link", { name: "Schema", exact: true }).click());
  assert.match(await follow(page, "Decode"), /Decode a message/);
  await releaseView();
  assert.match(await text(page), /^Decode a message/);
});

test("a registry that has gone away can be asked again", async (t) => {
  const page = open(t);
  await visit(page, "try?subject=address");
  for (const [action, expected] of [[() => edit(page, "parcel", "letter"), /letter.*Compatible\./s], [() => follow(page, "Schema"), /postcode/]]) {
    await page.context().setOffline(true);
    assert.match(await action(), /does not answer/);
    await look(page, "offline");
    await page.context().setOffline(false);
    await button(page, "Try again").click();
    assert.match(await text(page), expected);
  }
});

test("the keyboard reaches everything, and long lists come in pages", async (t) => {
  await Promise.all(Array.from({ length: 60 }, (_, i) => register(`many-${String(i).padStart(2, "0")}`, { schema: '"int"' })));
  const page = open(t);
  await load(page, "history");
  await page.keyboard.press("Tab");
  assert.equal(await focused(page), "Skip to the content");
  await page.keyboard.type("/MANY-");
  await page.waitForURL(/q=MANY-$/);
  assert.equal((await text(page)).match(/many-\d+/g).length, 50);
  await page.getByRole("link", { name: "Next page" }).press("Enter");
  assert.deepEqual((await text(page)).match(/many-\d+|Next page/g), Array.from({ length: 10 }, (_, i) => `many-5${i}`));
  await page.getByRole("link", { name: "many-50" }).press("Enter");
  await text(page);
  await page.getByRole("link", { name: "Schema", exact: true }).press("Enter");
  await text(page);
  await page.getByRole("link", { name: "Source" }).press("Enter");
  assert.match(await text(page), /GUID/);
  await page.keyboard.press("Tab");
  assert.equal(await focused(page), "Compare");
});
