import assert from "node:assert/strict";
import { test } from "node:test";
import { latest, must, optional, record, register, scan } from "../seed.js";
import { open, openOwn, SEEDED_URL, writer } from "../suite.js";
import { button, edit, look, refusalOf, text, visit } from "../tab.js";

test("a change names who would break, and can be registered on purpose with a reason", async (t) => {
  const subject = "broken-value", page = open(t);
  const { id } = await register(subject, record("Broken", [{ name: "id", type: "long" }]));
  await must("PUT", `/ext/v1/subjects/${subject}/consumers/billing`, { version: 1, contact: "#billing" });
  await scan("broken", id, 7);
  await visit(page, `try?subject=${subject}`);
  assert.equal(await button(page, "Break on purpose").count(), 0);
  await edit(page, '"long"', '"string"');
  assert.match(await page.locator(".reach").innerText(), /Who would break.*"billing".*#billing.*cannot read.*the topic broken \(7 records.*watched since/s);
  await look(page, "try-reach");

  await button(page, "Break on purpose").click();
  assert.match(await refusalOf(page, "Register the break"), /Give a reason/);
  assert.match(await page.getByRole("dialog").innerText(), /despite 1 problem.*"billing"/s);
  await page.getByLabel("Why is this break acceptable?").fill("Billing has stopped & left");
  await look(page, "break");
  await button(page, "Register the break").click();
  await page.waitForURL(/version=2/);
  assert.match(await visit(page, `history?subject=${subject}`), /break.*Billing has stopped & left|Billing has stopped & left.*break/s);
});

test("a break does not pass over a version that arrives while the reason is typed", async (t) => {
  const subject = "outrun-value", page = open(t);
  await register(subject, record("Outrun", [{ name: "id", type: "long" }]));
  await visit(page, `try?subject=${subject}`);
  await edit(page, '"long"', '"string"');
  await button(page, "Break on purpose").click();
  await page.getByLabel("Why is this break acceptable?").fill("Nobody minds");
  await register(subject, record("Outrun", [{ name: "id", type: "long" }, optional("theirs")]));
  await button(page, "Register the break").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  assert.match(await text(page), /Version 2 was registered while you were editing/);
  assert.equal(await button(page, "Break on purpose").count(), 0);
  assert.equal((await latest(subject)).version, 2);
});

test("one who may only write is offered no break and no setting", async (t) => {
  await register("team-value", record("Team", [{ name: "id", type: "long" }]));
  const page = await openOwn(t, SEEDED_URL, writer);
  const settings = await visit(page, "settings?subject=team-value");
  assert.match(settings, /Edit metadata and rules/);
  assert.doesNotMatch(settings, /Change the|Edit the policy|Edit defaults/);
  await visit(page, "try?subject=team-value");
  assert.match(await edit(page, '"long"', '"string"'), /Refused\./);
  assert.equal(await button(page, "Break on purpose").count(), 0);
});
