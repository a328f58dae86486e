import assert from "node:assert/strict";
import { test } from "node:test";
import { configure, must, register, send } from "../seed.js";
import { BLIND_URL, open, openOwn } from "../suite.js";
import { button, follow, load, look, text, visit } from "../tab.js";

test("a delete asks first, and the history undoes it", async (t) => {
  await register("doomed-value", { schema: '"bytes"' });
  const page = open(t);
  const latest = async () => (await send("GET", "/subjects/doomed-value/versions/latest")).status;
  await visit(page, "fields?subject=doomed-value");
  await button(page, "Delete version").click();
  await page.keyboard.press("Enter"); // Cancel has the focus.
  await page.locator("dialog").waitFor({ state: "detached" });
  assert.equal(await latest(), 200);
  await button(page, "Delete version").click();
  await button(page, "Soft-delete").click();
  await button(page, "Soft-delete anyway").click(); // Its registration has made a producer of the test.
  await page.getByText("soft-deleted", { exact: true }).waitFor();
  assert.equal(await latest(), 404);

  assert.doesNotMatch(await visit(page, "./"), /doomed/);
  assert.match(await follow(page, "Show soft-deleted"), /doomed-value soft-deleted/);
  await follow(page, "doomed-value");
  await visit(page, "history?subject=doomed-value");
  await page.getByRole("button", { name: /Undo revision/ }).first().click();
  await page.getByLabel("Why").fill("still in use");
  await look(page, "undo");
  await button(page, "Undo").click();
  await page.getByText("undo by ci").waitFor();
  assert.match(await text(page), /still in use\s+restored doomed-value/);
  assert.equal(await latest(), 200);
});

test("an undone change is marked until its undo is undone", async (t) => {
  await register("regretted-value", { schema: '"int"' });
  const page = open(t), oldest = page.locator(".entries > li", { hasText: "register by ci" });
  const undoNewest = async (count) => {
    await page.getByRole("button", { name: /Undo revision/ }).first().click();
    await button(page, "Undo").click();
    if (count === 1) await button(page, "Undo anyway").click();
    await page.getByText("undo by ci").nth(count - 1).waitFor();
  };
  await visit(page, "history?subject=regretted-value");
  await undoNewest(1);
  assert.match(await oldest.innerText(), /undone by #\d+$/);
  await look(page, "history-undone");
  await undoNewest(2);
  assert.match(await oldest.innerText(), /Undo$/);
});

test("a delete or an undo names who uses the version, and only a policy's refusal is final", async (t) => {
  const subject = "needed-value", page = open(t);
  await register(subject, { schema: '"int"' });
  await must("PUT", `/ext/v1/subjects/${subject}/consumers/billing`, { version: 1 });
  await visit(page, `history?subject=${subject}`);
  const undo = page.locator(".entries > li", { hasText: "register by ci" }).getByRole("button");
  for (const [opener, verb] of [[button(page, "Delete version"), "Soft-delete"], [undo, "Undo"]]) {
    await opener.click();
    await button(page, verb).click();
    const question = await page.getByRole("dialog", { name: "This is still in use" }).innerText();
    assert.match(question, /in use by the declared consumer "billing"/);
    assert.doesNotMatch(question, /header/);
    await button(page, "Cancel").click();
  }
  await must("PUT", `/ext/v1/policies/${subject}`, { refuse: ["version-in-use"] });
  await button(page, "Delete version").click();
  await button(page, "Soft-delete").click();
  assert.match(await page.getByRole("dialog", { name: "That was not done" }).innerText(), /The policy refuses version-in-use/);
  await button(page, "Close").click();
  assert.equal((await send("GET", `/subjects/${subject}/versions/1`)).status, 200);
});

test("a delete or an undo says that nobody has looked for users", async (t) => {
  const page = await openOwn(t, BLIND_URL), headers = { "Content-Type": "application/json" };
  const undo = page.getByRole("button", { name: /Undo revision/ });
  for (const [subject, opener, verb] of [["unseen-é😀", button(page, "Delete version"), "Soft-delete"], ["unseen-too", undo, "Undo"]]) {
    await fetch(`${BLIND_URL}/subjects/${subject}/versions`, { method: "POST", headers, body: JSON.stringify({ schema: '"int"' }) });
    await load(page, `history?subject=${subject}`);
    await opener.click();
    await button(page, verb).click();
    const warning = await page.getByRole("dialog", { name: "Done, but not all users were looked for" }).innerText();
    assert.match(warning, new RegExp(`Version 1 of subject "${subject}" may be in use: .*usage`));
    await button(page, "Close").click();
    await page.locator(".entries").getByText("soft-deleted", { exact: true }).waitFor();
  }
});

test("a context's value that only one subject marks is masked in histories, undos and other subjects", async (t) => {
  const subject = ":.vault:keys-value", sibling = ":.vault:doors-value", page = open(t);
  await register(subject, { schema: '"int"', metadata: { sensitive: ["token"] } });
  await configure(":.vault:", { normalize: true });
  await configure(":.vault:", { defaultMetadata: { properties: { token: "hunter8" } } });
  await register(sibling, { schema: '"int"' });
  for (const view of [`overview?subject=${sibling}`, `settings?subject=${sibling}`, `history?subject=${sibling}`, "history?subjectPrefix=:.vault:"]) {
    const shown = await visit(page, view);
    assert.match(shown, /token\W+sensitive/, view);
    assert.doesNotMatch(shown, /hunter/, view);
  }
  const undoOf = (summary) => page.locator(".entries li", { hasText: summary }).getByRole("button", { name: /Undo revision/ });
  await undoOf("defaultMetadata").click();
  assert.match(await page.getByRole("dialog").innerText(), /"token":"\(sensitive\)"/);
  await button(page, "Cancel").click();
  await undoOf("normalize").click();
  assert.match(await page.getByText(/later changes depend on it/).innerText(), /"token":"\(sensitive\)"/);
});

test("a subject's history has the settings that it inherits", async (t) => {
  const view = await visit(open(t), "history?subject=:.eu:clicks-value");
  assert.match(view, /policy of subjects ":\.eu:clicks-\*".*config of context "\.eu".*validateFields.*registered/s);
  assert.doesNotMatch(view, /default context/);
});
