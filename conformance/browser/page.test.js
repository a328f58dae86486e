import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";
import { markup, oddSubjects, record, register, seed, send } from "./seed.js";
import { button, edit, editor, follow, hold, load, look, openTab, text, visit } from "./tab.js";

const { CHROMIUM, SEEDED_URL, EMPTY_URL, ADMIN_KEY, READER_KEY } = process.env;
const admin = { username: "ci", password: ADMIN_KEY }, reader = { username: "reader", password: READER_KEY };
const tabs = ["fields", "source", "diff", "settings", "table", "references", "history", "refusals", "try"];
let browser, open;

before(async () => {
  [browser] = await Promise.all([chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] }), seed()]);
  open = await openTab(browser, SEEDED_URL, admin);
});
after(() => browser?.close());

const openOwn = async (t, base, user) => (await openTab(browser, base, user))(t);
const focused = (page) => page.evaluate(() => document.activeElement.textContent);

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

test("every view has its own address", async (t) => {
  const page = open(t);
  for (const [name, address, expected] of [
    ["subjects", "./", /Contexts\s+\.eu.*:\.eu:clicks-value\s+JSON Schema.*orders-value\s+Avro\s+3\s+4/s],
    ["search", "./?q=POSTC", /By name\s+No subject.*:\.eu:clicks-value postcode.*address postcode/s],
    ["search-tag", "./?q=pii", /address PII.*orders-value PII/s],
    ["search-id", "./?q=1", /By id.*:\.eu:clicks-value.*address/s],
    ["fields", "fields?subject=orders-value", /shop\.Order.*email\s+string\s+PII For the receipt.*NEW, PAID, SENT.*shop\.Address\s+From a reference/s],
    ["fields-protobuf", "fields?subject=payments-value", /change\s+shop\.Payment.*cents = 1\s+int64.*note = 5\s+string optional.*OTHER, VISA/s],
    ["fields-json", "fields?subject=:.eu:clicks-value", /change\s+object\s+One click.*postcode\s+string optional.*phone/s],
    ["fields-union", "fields?subject=returns-value", /Type\s+\[null, Order\].*shop\.Order/s],
    ["source", "source?subject=orders-value&version=1", /not the latest.*\{"name": "shipTo", "type": "Address"\}/s],
    ["source-protobuf", "source?subject=payments-value", /int64 cents = 1;/],
    ["diff", "diff?subject=orders-value&from=1&version=3", /state\s+field added.*coupon\s+field added.*Version 1 → version 3.*unchanged lines/s],
    ["diff-protobuf", "diff?subject=payments-value&version=1", /note\s+field added/],
    ["settings", "settings?subject=orders-value", /BACKWARD\s+Set on the default context.*READWRITE\s+The registry's default.*owner\s+checkout.*message\.email/s],
    ["settings-context", "settings?subject=:.eu:clicks-value", /validateFields\s+true\s+Set on the context \.eu.*time-unit-changed\s+Set on the prefix/s],
    ["table", "table?subject=orders-value", /placed\s+timestamptz.*CREATE TABLE/s],
    ["table-json", "table?subject=:.eu:clicks-value&as=delta", /"type": "struct"/],
    ["references", "references?subject=orders-value", /orders-value.*address.*returns-value.*shop\.Address\s+address\s+1/s],
    ["alias", "history?subject=purchases", /purchases is another name of orders-value.*#4\s+registered orders-value version 3.*register by ci/s],
    ["refusals", "refusals?subject=orders-value", /40901\s+ci with connect\/8\.3.*Order\.channel has no default/s],
    ["history", "history", /config by ci/],
    ["history-filtered", "history?subjectPrefix=addr&actor=ci", /Filter\s+#1\s+registered address/],
    ["absent", "fields?subject=nothing", /has no versions/],
    ["absent-version", "fields?subject=orders-value&version=9", /Version\s+1\s+2\s+3.*There is no version 9/s],
    ["absent-refused", "refusals?subject=unborn-value", /42201.*recrod/s],
    ["unknown", "nonsense", /no such view/],
  ]) {
    assert.match(await visit(page, address), expected, name);
    await look(page, name);
  }
});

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

test("a refused change is explained, fixed with one click and registered", async (t) => {
  const page = open(t);
  await visit(page, "refusals?subject=orders-value");
  assert.match(await follow(page, "Examine"), /Refused\..*READER_FIELD_MISSING_DEFAULT_VALUE.*This record is written.*"email"/s);
  assert.ok(await button(page, "Register").isDisabled());
  assert.match(await page.locator(".editor .marked").innerText(), /"channel"/);
  await look(page, "try");
  const [copyHeight, boxHeight] = await page.locator(".editor :is(textarea, pre)").evaluateAll((layers) => layers.map((layer) => layer.scrollHeight));
  assert.equal(boxHeight, copyHeight, "the editor's two layers break their lines alike");
  const refused = await editor(page).inputValue();
  await button(page, "Apply the fix").click();
  assert.match(await text(page), /"channel", "type": \["null", "string"\], "default": null.*Compatible\./s);
  await page.keyboard.press("Control+z");
  assert.equal(await editor(page).inputValue(), refused);
  await text(page);
  await button(page, "Apply the fix").click();

  assert.match(await edit(page, "timestamp-millis", "timestamp-micros"), /with one warning.*time-unit-changed/s);
  await look(page, "try-warning");
  assert.match(await edit(page, "timestamp-micros", 'timestamp-millis"'), /line 14/);
  await look(page, "try-invalid");
  await edit(page, 'millis"', "millis");
  await button(page, "Register").click();
  await page.waitForURL(/version=4/);
  assert.match(await text(page), /channel\s+\[null, string\]\s+null/);
});

test("Protobuf and JSON Schema are fixed too", async (t) => {
  const page = open(t);
  for (const [name, subject, piece, replacement] of [
    ["try-protobuf", "payments-value", "int64 cents", "string cents"],
    ["try-json", ":.eu:clicks-value", '["at"]', '["at", "postcode"], "title": "Click"'],
  ]) {
    assert.match(await visit(page, `try?subject=${subject}`), /No change\. This is version 2/);
    assert.match(await edit(page, piece, replacement), /Refused\./);
    await look(page, name);
    await button(page, "Apply the fix").click();
    assert.match(await text(page), /Compatible\./);
  }
});

test("edits outlast other views and a reload, until they are discarded", async (t) => {
  await register("drafted-value", record("Drafted", []));
  const page = open(t);
  await visit(page, "try?subject=drafted-value");
  assert.match(await edit(page, "[]", '[{"name": "to", "type": ["null", "shop.Address"], "default": null}]'), /shop\.Address/);
  assert.ok(await button(page, "Register").isDisabled());
  await page.getByText("References (0)").click();
  await button(page, "Add a reference").click();
  await page.keyboard.insertText("shop.Address");
  await page.getByLabel("Its subject").fill("address");
  await follow(page, "Source");
  await follow(page, "Try a change");
  assert.match(await load(page, page.url()), /"to".*References \(1\).*Compatible\./s);
  await button(page, "Discard edits").click();
  assert.match(await text(page), /References \(0\).*No change\./s);
  assert.match(await load(page, page.url()), /No change\./);
  assert.match(await edit(page, /.*/s, " "), /The editor is empty/);
});

test("a slow answer does not replace a newer one", async (t) => {
  const page = open(t);
  await visit(page, "try?subject=address");
  const original = await editor(page).inputValue();
  const releaseCheck = await hold(page, "**/check", () => editor(page).fill(original.replace("parcel", "letter")));
  assert.match(await edit(page, "city", "town"), /Refused\./);
  await releaseCheck();
  assert.match(await text(page), /Refused\./);
  assert.ok(await button(page, "Register").isDisabled());

  const releaseView = await hold(page, "**/address/fields*", () => page.getByRole("link", { name: "Fields" }).click());
  assert.match(await follow(page, "Decode"), /Decode a message/);
  await releaseView();
  assert.match(await text(page), /^Decode a message/);
});

test("a registry that has gone away can be asked again", async (t) => {
  const page = open(t);
  await visit(page, "try?subject=address");
  for (const [action, expected] of [[() => edit(page, "parcel", "letter"), /letter.*Compatible\./s], [() => follow(page, "Source"), /GUID/]]) {
    await page.context().setOffline(true);
    assert.match(await action(), /does not answer/);
    await look(page, "offline");
    await page.context().setOffline(false);
    await button(page, "Try again").click();
    assert.match(await text(page), expected);
  }
});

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

test("a pasted message is decoded with all its digits", async (t) => {
  const { id } = await register("big-value", record("Big", [{ name: "n", type: "long" }]));
  const page = open(t), frame = `00${id.toString(16).padStart(8, "0")}`;
  await visit(page, "decode");
  await page.getByLabel("key or value").fill(`${frame}feffffffffffffffff01`);
  await button(page, "Decode").click();
  assert.match(await text(page), /9223372036854775807/);
  await look(page, "decode");
  await page.getByLabel("key or value").fill(`${frame}ff`);
  await button(page, "Decode").click();
  assert.match(await page.getByRole("alert").innerText(), /byte/);
});

test("a reader sees only their subjects and changes nothing", async (t) => {
  const page = await openOwn(t, SEEDED_URL, reader);
  assert.deepEqual((await visit(page, "./")).match(/\S+-value|address/g), ["address", "orders-value"]);
  assert.doesNotMatch(await visit(page, "references?subject=orders-value&version=3"), /returns/);
  assert.match(await visit(page, "fields?subject=payments-value"), /denied/);
  for (const tab of ["settings", "history", "try"]) {
    assert.doesNotMatch(await visit(page, `${tab}?subject=orders-value&version=1`), /Delete version|Change the level|Undo|denied/);
  }
  assert.match(await edit(page, "One checkout", "Another"), /not register.*Compatible\./s);
  assert.ok(await button(page, "Register").isDisabled());
  assert.doesNotMatch(await visit(page, "history"), /payments/);
  await page.getByRole("button", { name: /Undo revision/ }).first().click();
  assert.match(await page.getByRole("alert").innerText(), /denied/);
  assert.equal((await fetch(`${SEEDED_URL}/ui/`)).status, 401);
});

test("names and texts full of markup stay text", async (t) => {
  const page = open(t);
  for (const subject of oddSubjects) {
    await visit(page, "./");
    await page.locator("a.name").nth((await page.locator("a.name").allTextContents()).indexOf(subject)).click();
    assert.doesNotMatch(await text(page), /no versions|another name/);
    assert.equal(await page.locator("h1").textContent(), subject);
  }
  const addresses = tabs.map((tab) => `${tab}?${new URLSearchParams({ subject: oddSubjects[0] })}`);
  for (const address of [...addresses, `./?${new URLSearchParams({ q: markup })}`, "history"]) {
    assert.ok((await visit(page, address)).includes(markup), address);
    assert.equal(await page.locator("main img, main script, main [role=alert]").count(), 0, address);
  }
});

test("a large schema shows every field, and only its changed lines", async (t) => {
  const fields = Array.from({ length: 1500 }, (_, i) => ({ name: `f${i}`, type: "long" }));
  const added = (name) => ({ name, type: "int", default: 0 });
  await register("large-value", record("Large", fields));
  await register("large-value", record("Large", [added("first"), ...fields.toSpliced(700, 1), added("last")]));
  const page = open(t);
  await visit(page, "fields?subject=large-value");
  assert.equal(await page.locator(".fields tbody tr").count(), 1501);
  await visit(page, "diff?subject=large-value");
  const changed = await page.locator(".removed, .added").allTextContents();
  assert.deepEqual(changed.map((line) => /"name": "(\w+)"/.exec(line)[1]), ["first", "f700", "last"]);
  await look(page, "diff-large");
  await page.locator(".fold").first().click();
  assert.match(await text(page), /"f350"/);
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
  await page.getByRole("link", { name: "Source" }).press("Enter");
  assert.match(await text(page), /GUID/);
  await page.keyboard.press("Tab");
  assert.equal(await focused(page), "Compare");
});

test("a search of many requests shows its first hits at once, and goes on by itself", async (t) => {
  const page = open(t);
  await visit(page, "decode");
  await page.route(/search\?(?!.*after=)/, (route) => route.continue({ url: route.request().url().replace(/limit=\d+/, "limit=1") }));
  const release = await hold(page, /search\?.*after=/, () => page.evaluate(() => location.assign("./?q=postcode&in=field")));
  assert.match(await page.locator("main").innerText(), /clicks-value postcode.*Still searching/s);
  await release();
  assert.match(await text(page), /clicks-value postcode.*address postcode/s);
});
