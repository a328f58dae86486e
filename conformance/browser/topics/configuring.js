import assert from "node:assert/strict";
import { test } from "node:test";
import { configure, latest, must, optional, proto, record, register, send } from "../seed.js";
import { open } from "../suite.js";
import { button, look, refusalOf, save, visit } from "../tab.js";

const box = (page, label) => page.getByRole("dialog").getByLabel(label, { exact: true });

async function replaceIn(page, label, piece, replacement) {
  await box(page, label).fill((await box(page, label).inputValue()).replace(piece, replacement));
}

test("editing a version's metadata registers the next one, with its masked values and its source", async (t) => {
  const subject = "owned-value", page = open(t);
  const metadata = { properties: { owner: "ann", token: "hunter6" }, sensitive: ["token"] };
  const ruleSet = { domainRules: [{ name: "always", kind: "CONDITION", mode: "WRITE", type: "CEL", expr: "true" }] };
  await register(subject, { ...proto("// Ours.\nmessage Owned {}"), authorSource: { path: "owned.proto" }, metadata, ruleSet });
  await visit(page, `settings?subject=${subject}`);
  await button(page, "Edit metadata and rules").click();
  assert.doesNotMatch(await box(page, "Metadata").inputValue(), /hunter/);
  assert.match(await refusalOf(page, "Register"), /Nothing has changed/);
  await replaceIn(page, "Metadata", '"token":', '"renamed":');
  assert.match(await refusalOf(page, "Register"), /“renamed” had no hidden value/);
  await look(page, "edit-metadata");
  await replaceIn(page, "Metadata", '"renamed":', '"token":');
  await replaceIn(page, "Metadata", "ann", "bob");
  assert.match(await save(page, "Register"), /Version 2.*owner\s+bob/s);
  assert.deepEqual((await latest(subject)).metadata.properties, { owner: "bob", token: "hunter6" });
  assert.match((await must("GET", `/ext/v1/subjects/${subject}/source`)).text, /Ours/);

  // Version 1 has exactly this contract, and must not be taken for the new one.
  await button(page, "Edit metadata and rules").click();
  await replaceIn(page, "Metadata", "bob", "ann");
  assert.match(await save(page, "Register"), /Version 3.*owner\s+ann/s);

  await button(page, "Edit metadata and rules").click();
  await box(page, "Rules").fill("");
  assert.match(await save(page, "Register"), /Version 4.*This version has no rules/s);
  assert.doesNotMatch(await visit(page, `settings?subject=${subject}&version=1`), /Edit metadata and rules/);
});

test("editing inherited defaults keeps the rest of the config, and no mask is stored", async (t) => {
  const defaultMetadata = { properties: { team: "platform", key: "hunter7" }, sensitive: ["key"] };
  await configure(":.given:", { compatibility: "FULL", normalize: true, defaultMetadata });
  const page = open(t);
  await visit(page, "settings?subject=:.given:orders");
  await button(page, "Edit defaults and overrides").click();
  await replaceIn(page, "Default metadata", "platform", "checkout");
  await look(page, "edit-defaults");
  assert.doesNotMatch(await save(page, "Save"), /hunter/);
  assert.deepEqual(await send("GET", "/config/:.given:orders"), {
    status: 200, compatibilityLevel: "FULL", normalize: true, defaultMetadata: { ...defaultMetadata, properties: { team: "checkout", key: "hunter7" } },
  });
});

test("a mode and a policy are set, and inherited again", async (t) => {
  const subject = ":.eu:clicks-governed", page = open(t);
  await visit(page, `settings?subject=${subject}`);
  await button(page, "Edit the policy").click();
  await replaceIn(page, "Warnings that refuse a schema", /$/, ", nonsense");
  assert.match(await refusalOf(page, "Save the policy"), /"nonsense" is not the id of a warning/);
  await look(page, "edit-policy");
  await replaceIn(page, "Warnings that refuse a schema", "nonsense", "consumer-cannot-read");
  await box(page, "Notice before a removal").fill("30d");
  assert.match(await save(page, "Save the policy"), /consumer-cannot-read, time-unit-changed\s+Set on this subject\s+policy\.notice\s+30d/);

  await button(page, "Change the mode").click();
  await page.locator("[name=mode]").selectOption("READONLY");
  const frozen = await save(page, "Set the mode");
  assert.match(frozen, /READONLY\s+Set on this subject/);
  assert.doesNotMatch(frozen, /Edit|Change the level/);
  await button(page, "Change the mode").click();
  await page.locator("[name=mode]").selectOption("");
  assert.match(await save(page, "Set the mode"), /READWRITE\s+The registry's default/);

  await button(page, "Edit the policy").click();
  await page.getByLabel("Remove this policy").check();
  assert.match(await save(page, "Save the policy"), /time-unit-changed\s+Set on the prefix/);
});

test("a read-only subject offers no delete", async (t) => {
  const subject = "frozen-value", page = open(t);
  await register(subject, record("Frozen", []));
  assert.match(await visit(page, `fields?subject=${subject}`), /Delete version/);
  await must("PUT", `/mode/${subject}`, { mode: "READONLY" });
  assert.doesNotMatch(await visit(page, `source?subject=${subject}`), /Delete version/);
});

test("the editor says when it lacks the comments of the author's file", async (t) => {
  const page = open(t), commented = proto("// Ours.\nmessage Commented {}");
  await register("commented-value", { ...commented, authorSource: { path: "commented.proto" } });
  assert.match(await visit(page, "try?subject=commented-value"), /the stored text, and not commented\.proto/);
  assert.doesNotMatch(await visit(page, "try?subject=payments-value"), /the stored text/);
});

test("no form overwrites what someone else has changed meanwhile", async (t) => {
  const subject = "contested-value", page = open(t);
  await register(subject, record("Contested", []));
  const revision = async () => (await must("GET", `/ext/v1/changes?subject=${subject}&limit=1`)).changes[0].revision;
  for (const [opener, verb, theirs] of [
    ["Change the level", "Set the level", () => configure(subject, { compatibility: "FULL" })],
    ["Edit defaults and overrides", "Save", () => configure(subject, { defaultMetadata: { properties: { by: "them" } } })],
    ["Edit the policy", "Save the policy", () => must("PUT", `/ext/v1/policies/${subject}`, { refuse: ["time-unit-changed"] })],
    ["Edit metadata and rules", "Register", () => register(subject, record("Contested", [optional("theirs")]))],
    ["Change the mode", "Set the mode", () => must("PUT", `/mode/${subject}`, { mode: "READONLY" })],
  ]) {
    await visit(page, `settings?subject=${subject}`);
    await button(page, opener).click();
    if (verb === "Register") await box(page, "Metadata").fill('{"properties": {"by": "me"}}');
    await theirs();
    const after = await revision();
    assert.match(await refusalOf(page, verb), /have changed since/, opener);
    assert.equal(await revision(), after, opener);
    await button(page, "Cancel").click();
  }
});
