import assert from "node:assert/strict";
import { test } from "node:test";
import { configure, latest, optional, proto, record, register } from "../seed.js";
import { open } from "../suite.js";
import { button, edit, load, look, press, text, visit } from "../tab.js";

const fieldNames = async (subject) => JSON.parse((await latest(subject)).schema).fields.map(({ name }) => name);

test("a version that arrives during an edit stops the registration, and can be taken in", async (t) => {
  const subject = "contested-value";
  await register(subject, record("Contested", []));
  const page = open(t);
  await visit(page, `try?subject=${subject}`);
  assert.match(await edit(page, "[]", JSON.stringify([optional("mine")])), /Compatible\./);
  await register(subject, record("Contested", [optional("theirs")]));
  await button(page, "Register").click();
  await page.getByText("Version 2 was registered while you were editing.").waitFor();
  assert.deepEqual(await fieldNames(subject), ["theirs"]);
  assert.ok(await button(page, "Register").isDisabled());
  await look(page, "try-newer");

  assert.match(await load(page, page.url()), /"mine".*Version 2 was registered.*"theirs"/s);
  assert.doesNotMatch(await press(page, "Take their change"), /while you were editing|both changed|builds on/);
  await button(page, "Register").click();
  await page.waitForURL(/version=3/);
  assert.deepEqual(await fieldNames(subject), ["theirs", "mine"]);
});

test("a merge keeps both changes, and names what both changed", async (t) => {
  const doc = (text, more = []) => record("Merged", [{ name: "n", type: "long", doc: text, default: 0 }, ...more]);
  const message = (body) => proto(`message Merged {\n  int32 a = 1;\n${body}}`);
  const page = open(t);
  for (const [subject, base, theirs, [piece, replacement], expected] of [
    ["merged-avro", doc("old"), doc("their", [optional("x")]), ['"old"', '"my"'], /"doc": "my".*"x".*You both changed fields\.n\.doc/s],
    ["merged-proto", message(""), message("  int32 b = 2;\n"), ["1;", "1;\n  int32 c = 3;"], /a = 1;\s+int32 b = 2;\s+int32 c = 3;\s+\}.*Compatible\./s],
  ]) {
    await register(subject, base);
    await visit(page, `try?subject=${subject}`);
    await register(subject, theirs);
    await edit(page, piece, replacement);
    assert.match(await press(page, "Take their change"), expected);
  }
});

test("one may keep one's own text, and a refusal replaces the verdict that it outdates", async (t) => {
  const subject = "stubborn-value";
  await register(subject, record("Stubborn", [{ name: "n", type: "int" }]));
  const page = open(t);
  await visit(page, `try?subject=${subject}`);
  await register(subject, record("Stubborn", [{ name: "n", type: "int" }, optional("theirs")]));
  await edit(page, '"int"', '"long"');
  assert.match(await press(page, "Keep mine as it is"), /builds on version 1\. The latest is version 2.*Compatible\./s);
  await configure(subject, { compatibility: "FULL" });
  await button(page, "Register").click();
  assert.match(await press(page, "Close"), /Refused\..*at the level FULL/s);
  assert.ok(await button(page, "Register").isDisabled());
});
