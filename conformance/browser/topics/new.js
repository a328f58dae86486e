import assert from "node:assert/strict";
import { test } from "node:test";
import { EMPTY_URL, openOwn } from "../suite.js";
import { button, edit, follow, load, look, text, visit } from "../tab.js";

test("an empty registry leads to a first schema", async (t) => {
  const page = await openOwn(t, EMPTY_URL);
  assert.match(await load(page, EMPTY_URL), new RegExp(`curl ${EMPTY_URL}/subjects/`));
  assert.equal(page.url(), `${EMPTY_URL}/ui/`);
  await look(page, "welcome");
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
});
