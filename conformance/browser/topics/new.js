import assert from "node:assert/strict";
import { test } from "node:test";
import { latest } from "../seed.js";
import { EMPTY_URL, open, openOwn } from "../suite.js";
import { button, edit, follow, load, look, press, text, visit } from "../tab.js";

test("an empty registry leads to a first schema, and notices the first subject", async (t) => {
  const page = await openOwn(t, EMPTY_URL);
  assert.match(await load(page, EMPTY_URL), new RegExp(`curl ${EMPTY_URL}/subjects/`));
  assert.equal(page.url(), `${EMPTY_URL}/ui/`);
  await look(page, "welcome");
  const waiting = await page.context().newPage();
  await Promise.all([waiting.waitForRequest(/wait=25s/), waiting.goto("./")]);
  await page.bringToFront();
  await follow(page, "Write a first schema here");
  await page.getByLabel("Subject", { exact: true }).fill("greetings-value");
  await page.getByLabel("Format").selectOption("PROTOBUF");
  await edit(page, "text", "words");
  assert.match(await load(page, page.url()), /words = 1.*Compatible/s);
  await look(page, "new");
  await button(page, "Register").click();
  await page.waitForURL(/fields\?subject=greetings-value&version=1/);
  assert.match(await text(page), /Protobuf.*words = 1/s);
  assert.match(await visit(page, "new?name=greetings-value"), /This subject exists/);
  await waiting.getByRole("link", { name: "greetings-value" }).waitFor();
  await waiting.close();
});

test("a context is picked apart from the name, and is no subject by itself", async (t) => {
  const page = open(t), name = page.getByLabel("Subject", { exact: true }), context = page.locator("[name=context]");
  await visit(page, "new");
  for (const typed of [":.eu", ":.eu:"]) {
    await name.fill(typed);
    assert.match(await text(page), /Name the subject/);
    assert.ok(await button(page, "Register").isDisabled());
  }
  assert.deepEqual([await context.inputValue(), await name.inputValue()], [".eu", ""]);

  await context.selectOption(".");
  await name.fill("asia:picked");
  assert.match(await text(page), /“asia:” is part of the name, and no context/);
  await look(page, "new-colon");
  await press(page, "Use the context .asia");
  await button(page, "Register").click();
  await page.waitForURL(/fields/);
  assert.equal((await latest(":.asia:picked")).status, 200);
  await visit(page, "new");
  assert.equal(await name.inputValue(), "");
});

test("a new subject's name and format stay with its text", async (t) => {
  const page = open(t);
  await visit(page, "new");
  await page.getByLabel("Subject", { exact: true }).fill(":.eu:kept-value");
  await page.getByLabel("Format").selectOption("PROTOBUF");
  await edit(page, "text", "words");
  await follow(page, "Subjects");
  assert.match(await follow(page, "New subject"), /words = 1.*Compatible/s);
  const values = await page.locator("[name=context], [name=name], [name=format]").evaluateAll((boxes) => boxes.map((box) => box.value));
  assert.deepEqual(values, [".eu", "kept-value", "PROTOBUF"]);
});
