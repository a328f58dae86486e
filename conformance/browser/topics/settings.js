import assert from "node:assert/strict";
import { test } from "node:test";
import { configure, latest, optional, record, register, send } from "../seed.js";
import { open } from "../suite.js";
import { button, cardText, follow, look, press, visit } from "../tab.js";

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

test("a config without a level says why the level fell, and can go back to inheriting", async (t) => {
  await configure(":.strict:", { compatibility: "FULL" });
  await configure(":.strict:orders", { normalize: true });
  const page = open(t);
  const view = await visit(page, "settings?subject=:.strict:orders");
  assert.match(view, /The level is BACKWARD, not FULL\. The config of this subject replaces that of the context \.strict as a whole/);
  assert.match(view, /BACKWARD\s+The registry's default\s+normalize\s+true\s+Set on this subject/);
  await look(page, "settings-shadowed");
  await button(page, "Change the level").click();
  await page.getByLabel("Compatibility level").selectOption({ label: "Inherit FULL from the context .strict" });
  assert.match(await page.getByRole("dialog").innerText(), /own config is removed, and with it normalize/);
  await button(page, "Set the level").click();
  await page.getByText("Set on the context .strict").waitFor();
  assert.equal((await send("GET", "/config/:.strict:orders")).status, 404);
});

test("a subject without a name does not offer to change its whole context", async (t) => {
  await register(":.bare:", { schema: '"int"' });
  const view = await visit(open(t), "settings?subject=:.bare:");
  assert.match(view, /Its settings are those of the context \.bare/);
  assert.doesNotMatch(view, /Change the level/);
});

const rule = (name, more) => ({ name, kind: "CONDITION", mode: "WRITE", type: "CEL", expr: "true", ...more });

test("each rule says whether and how it acts, and each rule and property where it comes from", async (t) => {
  await configure(":.ruled:", {
    defaultMetadata: { properties: { team: "platform" } }, overrideMetadata: { properties: { tier: "gold" } },
    defaultRuleSet: { domainRules: [rule("given", { mode: "WRITEREAD", onFailure: "DLQ,NONE", params: { "dlq.topic": "bad-orders" } })] },
  });
  await register(":.ruled:orders", { ...record("Ruled", []), metadata: { properties: { owner: "ann" } }, ruleSet: { domainRules: [rule("off", { disabled: true })] } });
  await register(":.ruled:orders", { ...record("Ruled", [optional("a")]), ruleSet: { enableAt: "NONE", domainRules: [rule("own")] } });
  await configure(":.ruled:", { defaultMetadata: { properties: { team: "others" } } }); // It does not change where the versions got theirs.
  const page = open(t);
  await visit(page, "settings?subject=:.ruled:orders&version=1");
  const rules = await cardText(page, "Rules");
  assert.match(rules, /given.*runs in clients.*fails on write, the record goes to a dead-letter topic.*fails on read, the record passes/s);
  assert.match(rules, /dlq\.topic = bad-orders\s+Default of the context \.ruled\s+off.*never runs\s+It is disabled.*is rejected \(ERROR\).*This version/s);
  await look(page, "settings-rules");

  await visit(page, "settings?subject=:.ruled:orders");
  assert.match(await cardText(page, "Metadata"), /owner\s+ann\s+As in version 1\s+team\s+platform\s+Default of the context \.ruled\s+tier\s+gold\s+Override/);
  assert.equal((await cardText(page, "Rules")).match(/never runs\s+enableAt is NONE/g).length, 2);
  assert.match(await cardText(page, "Added to each new version"), /team\s+others\s+Default/);
});

test("a sensitive value is masked in every view, wherever it is marked", async (t) => {
  const subject = "secretive-value", withToken = (token, list) => ({ ...record("Secretive", list), metadata: { properties: { token } } });
  await register(subject, withToken("hunter1", []));
  await register(subject, withToken("hunter2", [optional("a")]));
  await configure(subject, { defaultMetadata: { properties: { key: "hunter3" }, sensitive: ["key", "token"] } });
  await register(subject, withToken("hunter4", [{ name: "b", type: "int" }]), 409);
  const page = open(t);
  const everything = () => page.locator("body").evaluate((body) => body.textContent + [...body.querySelectorAll("textarea")].map((box) => box.value));
  for (const view of ["settings?version=1&", "settings?", "diff?", "history?", "refusals?"]) {
    assert.match(await visit(page, `${view}subject=${subject}`), view === "refusals?" ? /metadata/ : /sensitive/, view);
    assert.doesNotMatch(await everything(), /hunter/, view);
  }
  await follow(page, "Examine");
  await press(page, "Apply the fix");
  assert.doesNotMatch(await everything() + await page.evaluate(() => JSON.stringify(sessionStorage)), /hunter/);
  await button(page, "Register").click();
  await page.waitForURL(/version=3/);
  assert.deepEqual((await latest(subject)).metadata.properties, { key: "hunter3", token: "hunter4" });
});
