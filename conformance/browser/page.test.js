import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";
import { markup, oddSubjects, register, seed, send } from "./seed.js";

const { CHROMIUM, SEEDED_URL, EMPTY_URL, ADMIN_KEY, READER_KEY, SCREENSHOTS } = process.env;
const admin = { username: "ci", password: ADMIN_KEY }, reader = { username: "reader", password: READER_KEY };
const tabs = ["fields", "source", "diff", "settings", "table", "references", "history", "refusals", "try"];
let browser;

before(async () => {
  await seed();
  browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
});
after(() => browser?.close());

// A tab that fails its test on a script error, a breach of the security policy, an alert or a request to another host.
async function open(t, httpCredentials, base = SEEDED_URL) {
  const context = await browser.newContext({ httpCredentials, baseURL: `${base}/ui/`, viewport: { width: 1200, height: 800 } });
  const page = await context.newPage(), problems = [];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", (dialog) => problems.push(`alert: ${dialog.message()}`));
  page.on("console", (line) => /Content.Security|Trusted/i.test(line.text()) && problems.push(line.text()));
  page.on("request", (request) => request.url().startsWith(base) || problems.push(request.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(problems, []);
  });
  return page;
}

async function text(page) {
  await page.waitForFunction(() => document.querySelector("h1") && !document.querySelector("[aria-busy]"));
  return page.locator("main").innerText();
}

async function visit(page, address) {
  await page.goto(address);
  return text(page);
}

const click = (page, name) => page.getByRole("button", { name, exact: true }).last().click();

// Checks that the view fits a phone, and saves it if asked to.
async function look(page, name) {
  for (const [suffix, width, colorScheme] of [["-dark", 1200, "dark"], ["-narrow", 375, "light"], ["", 1200, "light"]]) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name}${suffix} scrolls sideways`);
    if (SCREENSHOTS) await page.screenshot({ path: `${SCREENSHOTS}/${name}${suffix}.png`, fullPage: true });
  }
}

test("an empty registry leads to a first schema", async (t) => {
  const page = await open(t, undefined, EMPTY_URL);
  assert.match(await visit(page, EMPTY_URL), new RegExp(`curl ${EMPTY_URL}/subjects/`));
  assert.equal(page.url(), `${EMPTY_URL}/ui/`);
  await look(page, "welcome");
  await page.getByRole("link", { name: "Write a first schema here" }).click();
  await page.getByLabel("Subject", { exact: true }).fill("greetings-value");
  await page.getByLabel("Format").selectOption("PROTOBUF");
  await page.getByText("Compatible.").waitFor();
  await look(page, "new");
  await click(page, "Register");
  await page.waitForURL(/fields\?subject=greetings-value&version=1/);
  assert.match(await text(page), /Protobuf.*text = 1/s);
});

test("every view has its own address", async (t) => {
  const page = await open(t, admin);
  for (const [name, address, expected] of [
    ["subjects", "./", /:\.eu:clicks-value\s+JSON Schema.*orders-value\s+Avro\s+3\s+4/s],
    ["search", "./?q=POSTC", /By name\s+Nothing found.*:\.eu:clicks-value postcode.*address postcode/s],
    ["search-tag", "./?q=pii", /address PII.*orders-value PII/s],
    ["search-id", "./?q=1", /Versions with this id.*:\.eu:clicks-value.*address/s],
    ["fields", "fields?subject=orders-value", /shop\.Order.*email\s+string\s+PII For the receipt.*NEW, PAID, SENT.*shop\.Address.*postcode/s],
    ["source", "source?subject=orders-value&version=1", /\{"name": "shipTo", "type": "Address"\}/],
    ["source-protobuf", "source?subject=payments-value", /int64 cents = 1;/],
    ["diff", "diff?subject=orders-value&from=1&version=3", /state\s+field added.*coupon\s+field added.*Version 1\s+Version 3/s],
    ["settings", "settings?subject=orders-value", /BACKWARD\s+Set on the default context.*READWRITE\s+The registry's default.*owner\s+checkout.*message\.email/s],
    ["table", "table?subject=orders-value", /placed\s+timestamptz.*CREATE TABLE/s],
    ["references", "references?subject=orders-value", /orders-value.*address.*returns-value/s],
    ["subject-history", "history?subject=orders-value", /#4.*version 3.*register by ci/s],
    ["refusals", "refusals?subject=orders-value", /40901\s+ci\s+connect\/8\.3.*"channel"/s],
    ["history", "history", /config by ci/],
    ["absent", "fields?subject=nothing", /has no versions/],
    ["unknown", "nonsense", /no such view/],
  ]) {
    assert.match(await visit(page, address), expected, name);
    await look(page, name);
  }
});

test("a refused change is explained, fixed with one click and registered", async (t) => {
  const page = await open(t, admin);
  await visit(page, "refusals?subject=orders-value");
  await page.getByRole("link", { name: "Examine" }).click();
  await page.waitForURL(/try\?/);
  assert.match(await text(page), /Refused\..*READER_FIELD_MISSING_DEFAULT_VALUE.*This record is written.*"email"/s);
  assert.ok(await page.getByRole("button", { name: "Register" }).isDisabled());
  await look(page, "try");
  await click(page, "Apply the fix");
  await page.getByText("Compatible.").waitFor();
  const editor = page.getByLabel("Schema", { exact: true }), fixed = await editor.inputValue();
  assert.match(fixed, /"channel", "type": "string", "default": ""/);

  await editor.fill(fixed.replace("timestamp-millis", "timestamp-micros"));
  await page.locator(".remark.tone-warn").waitFor();
  await look(page, "try-warning");
  await editor.fill("{");
  assert.match(await page.getByRole("alert").innerText(), /line 1/);
  await editor.fill(fixed);
  await click(page, "Register");
  await page.waitForURL(/version=4/);
  assert.match(await text(page), /channel\s+string\s+""/);
});

test("a delete asks first, and the history undoes it", async (t) => {
  const page = await open(t, admin);
  const latest = async () => (await send("GET", "/subjects/payments-value/versions/latest")).status;
  await visit(page, "fields?subject=payments-value");
  await click(page, "Delete version");
  await page.keyboard.press("Enter"); // Cancel has the focus.
  await page.getByRole("dialog").waitFor({ state: "detached" });
  assert.equal(await latest(), 200);
  await click(page, "Delete version");
  await click(page, "Soft-delete");
  await page.getByText("soft-deleted", { exact: true }).waitFor();
  assert.equal(await latest(), 404);

  await visit(page, "history?subject=payments-value");
  await page.getByRole("button", { name: /Undo revision/ }).first().click();
  await page.getByRole("dialog").waitFor();
  await look(page, "undo");
  await click(page, "Undo");
  await page.getByText("undo by ci").waitFor();
  assert.equal(await latest(), 200);
});

test("a pasted message is decoded with all its digits", async (t) => {
  const { id } = await register("big-value", { schema: '{"type":"record","name":"Big","fields":[{"name":"n","type":"long"}]}' });
  const page = await open(t, admin), frame = `00${id.toString(16).padStart(8, "0")}`;
  await visit(page, "decode");
  await page.getByLabel("key or value").fill(`${frame}feffffffffffffffff01`);
  await click(page, "Decode");
  await page.getByText("9223372036854775807").waitFor();
  await look(page, "decode");
  await page.getByLabel("key or value").fill(`${frame}ff`);
  await click(page, "Decode");
  assert.match(await page.getByRole("alert").innerText(), /byte/);
});

test("a reader sees only their subjects and changes nothing", async (t) => {
  const page = await open(t, reader);
  assert.deepEqual((await visit(page, "./")).match(/\S+-value|address/g), ["address", "orders-value"]);
  assert.doesNotMatch(await visit(page, "references?subject=orders-value&version=3"), /returns/);
  assert.match(await visit(page, "fields?subject=payments-value"), /denied/);
  assert.doesNotMatch(await visit(page, "try?subject=orders-value&version=1"), /Delete version/);
  const editor = page.getByLabel("Schema", { exact: true });
  await editor.fill((await editor.inputValue()).replace("One checkout", "Another"));
  await page.getByText("Compatible.").waitFor();
  assert.ok(await page.getByRole("button", { name: "Register" }).isDisabled());
  assert.doesNotMatch(await visit(page, "history"), /payments/);
  await page.getByRole("button", { name: /Undo revision/ }).first().click();
  assert.match(await page.getByRole("alert").innerText(), /denied/);
  assert.equal((await fetch(`${SEEDED_URL}/ui/`)).status, 401);
});

test("names and texts full of markup stay text", async (t) => {
  const page = await open(t, admin);
  for (const subject of oddSubjects) {
    await visit(page, "./");
    await page.locator("a.name").nth((await page.locator("a.name").allTextContents()).indexOf(subject)).click();
    await page.waitForURL(/fields/);
    await text(page);
    assert.equal(await page.locator("h1").textContent(), subject);
  }
  const addresses = tabs.map((tab) => `${tab}?${new URLSearchParams({ subject: oddSubjects[0] })}`);
  for (const address of [...addresses, `./?${new URLSearchParams({ q: markup })}`, "history"]) {
    assert.ok((await visit(page, address)).includes(markup), address);
    assert.equal(await page.locator("main img, main script, main [role=alert]").count(), 0, address);
  }
});

test("the keyboard reaches search, and long lists come in pages", async (t) => {
  await Promise.all(Array.from({ length: 60 }, (_, i) => register(`many-${String(i).padStart(2, "0")}`, { schema: '"int"' })));
  const page = await open(t, admin);
  await visit(page, "history");
  await page.keyboard.press("Tab");
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "Skip to the content");
  await page.keyboard.type("/MANY-\n");
  await page.waitForURL(/q=MANY-/);
  assert.equal((await text(page)).match(/many-\d+/g).length, 50);
  await page.getByRole("link", { name: "Next page" }).press("Enter");
  await page.waitForURL(/after=many-49/);
  assert.deepEqual((await text(page)).match(/many-\d+/g), Array.from({ length: 10 }, (_, i) => `many-5${i}`));
});
