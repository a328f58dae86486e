import assert from "node:assert/strict";
import { test } from "node:test";
import { markup, must, optional, proto, record, register, scan } from "../seed.js";
import { BLIND_URL, open, openOwn } from "../suite.js";
import { cardText, follow, load, look, visit } from "../tab.js";

test("a subject's first view says what it is, whose, who uses it and when it goes", async (t) => {
  const subject = "parcels-value", page = open(t);
  const parcel = (list) => ({ schema: JSON.stringify({ type: "record", name: "Parcel", doc: "One box on its way.", fields: list }) });
  const metadata = { properties: { owner: "logistics", pager: "hunter5" }, sensitive: ["pager"] };
  const { id } = await register(subject, { ...parcel([optional("fax")]), metadata });
  await register(subject, parcel([optional("fax"), optional("weight")]));
  await register("parcels-value-too", record("Other", []));
  await must("GET", `/schemas/ids/${id}?subject=${subject}`);
  await must("PUT", `/ext/v1/subjects/${subject}/consumers/billing`, { version: 1, contact: markup });
  await must("PUT", "/ext/v1/subjects/parcels-value-too/consumers/neighbour", { version: 1 });
  await must("PUT", "/ext/v1/subjects/parcels-value-too/deprecation", { message: "Not this subject's." });
  await must("PUT", `/ext/v1/subjects/${subject}/deprecation?field=fax`, { sunset: "2099-06-30", message: "Nobody has a fax." });
  await scan("parcels", id, 1200);

  await visit(page, "./?q=parcels-value");
  const view = await follow(page, subject);
  assert.match(view, /The field fax is deprecated\. Its sunset is Jun 30, 2099\. It still has (at least )?3 users.*Nobody has a fax.*Declared consumer billing/s);
  assert.doesNotMatch(view, /hunter|neighbour|Not this subject/);
  assert.match(await cardText(page, "About"), /Parcel 2 fields, 0 documented\s+One box on its way\.\s+Owner\s+logistics\s+pager\s+sensitive/);
  assert.match(await cardText(page, "Usage by version"), /2\s+1 request.*ci only registered it, connect\/8\.3.*none seen\s+1\s+2 requests.*ci connect\/8\.3.*Watched since/s);
  assert.equal(await page.locator(".days").nth(1).locator(".used").count() > 0, true);
  assert.match(await cardText(page, "Topics that hold its records"), /parcels.*1\s+1,200\s+archiver.*The scans cover \d+ topic/s);
  assert.ok((await cardText(page, "Declared consumers")).includes(markup));
  await look(page, "overview");

  assert.match(await visit(page, "overview?subject=payments-value"), /no property “owner”.*No scanned topic holds.*no topic named payments has been scanned.*Nobody has declared/s);
  assert.match(await visit(page, "overview?subject=purchases"), /One checkout.*Owner\s+checkout.*Watched since/s);
});

test("without usage or scans, nothing passes for unused", async (t) => {
  const headers = { "Content-Type": "application/json" };
  await fetch(`${BLIND_URL}/subjects/dark-value/versions`, { method: "POST", headers, body: JSON.stringify(record("Dark", [])) });
  await fetch(`${BLIND_URL}/ext/v1/subjects/dark-value/deprecation`, { method: "PUT", headers, body: "{}" });
  const page = await openOwn(t, BLIND_URL);
  assert.match(await load(page, "./?unusedFor=1ms"), /dark-value\s+The whole subject\. No sunset is set\. No user is known, but not all were looked for.*keeps no usage/s);
  const view = await follow(page, "dark-value");
  assert.match(view, /not all were looked for.*keeps no usage, so who produces and reads this subject is unknown.*No topic has been scanned, so nothing is known/s);
  assert.doesNotMatch(view, /none seen|No use seen|No scanned topic holds/);
  await look(page, "overview-blind");
});

test("the home page lists refusals, sunsets that have users, and wholly unused subjects", async (t) => {
  await register("ageing-value", record("Ageing", []));
  await register("ageing-value", record("Ageing", [{ name: "n", type: "int" }]), 409);
  await must("PUT", "/ext/v1/subjects/ageing-value/deprecation?version=1", { sunset: "2098-01-01" });
  const page = open(t);
  await visit(page, "./");
  assert.match(await cardText(page, "Recent refusals"), /All refusals\s+ageing-value\s+ci/);
  assert.match(await cardText(page, "Sunsets with users"), /users\s+ageing-value\s+Version 1\. Its sunset is Jan 1, 2098\. It still has at least 1 user/);
  assert.match(await cardText(page, "Unused subjects"), /None is known to be unused for 90d.*Watched since/s);
  await look(page, "home");
  await visit(page, "./?unusedFor=1ms");
  await page.locator(".attention summary").last().click();
  assert.match(await cardText(page, "Unused subjects"), /\d+ more.*address.*goes by requests alone/s);
  assert.match(await follow(page, "ageing-value"), /Ageing\.n has no default/);
});

test("the source is the author's file, whose comments describe the subject", async (t) => {
  const written = proto("// A visit to the shop.\nmessage Visit {\n  int64   at = 1; // In seconds.\n}");
  await register("written-value", { ...written, authorSource: { path: "shop/visit.proto" } });
  const page = open(t);
  assert.match(await visit(page, "overview?subject=written-value"), /1 field, 1 documented\s+A visit to the shop\./);
  await follow(page, "Schema");
  assert.match(await follow(page, "Source"), /shop\/visit\.proto.*int64 {3}at = 1; \/\/ In seconds\..*as its author wrote it/s);
  await look(page, "source-author");
  const stored = await follow(page, "Show the stored text");
  assert.match(stored, /int64 at = 1;.*what clients get/s);
  assert.doesNotMatch(stored, /In seconds/);
  assert.match(await visit(page, "source?subject=address"), /No author's file was kept/);
});

test("tabs are grouped, and keep the version", async (t) => {
  const page = open(t), current = () => page.locator(":is(.tabs, .subtabs) [aria-current]").allInnerTexts();
  await visit(page, "references?subject=orders-value&version=2");
  assert.deepEqual(await current(), ["Schema", "References"]);
  await follow(page, "Activity");
  await follow(page, "Refused");
  assert.deepEqual(await current(), ["Activity", "Refused"]);
  assert.match(page.url(), /refusals\?subject=orders-value&version=2$/);
  await visit(page, "./?subject=orders-value");
  assert.deepEqual(await current(), ["Overview"]);
});
