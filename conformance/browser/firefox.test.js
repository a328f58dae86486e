// The main flows in Firefox, as one visit. The topics cover the details in Chromium.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { firefox } from "playwright-for-firefox"; // An older playwright-core. Newer ones send a command that Firefox ESR lacks.
import { latest, seed } from "./seed.js";
import { button, editor, follow, openTab, press, save, text } from "./tab.js";

const { FIREFOX, SEEDED_URL, ADMIN_KEY } = process.env;

// The registry's address has no name, so without DNS the browser can reach nothing else. Nor does it try.
const firefoxUserPrefs = {
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "app.normandy.enabled": false,
  "browser.region.network.url": "",
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
};

// A release of Firefox ignores the address of its settings service without this variable.
const env = { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" };
const [browser] = await Promise.all([firefox.launch({ channel: "moz-firefox", executablePath: FIREFOX, firefoxUserPrefs, env }), seed()]);
after(() => browser.close());

test("signing in, browsing, fixing, breaking, configuring and undoing", async (t) => {
  const page = (await openTab(browser, SEEDED_URL))(t);
  await page.goto("./");
  await page.getByLabel("User", { exact: true }).fill("ci");
  await page.getByLabel("Password or API key").fill(ADMIN_KEY);
  await button(page, "Sign in").click();
  await page.getByRole("heading", { name: "Recent refusals" }).waitFor();

  await page.getByRole("searchbox").fill("orders-v");
  await page.getByRole("heading", { name: "Search for “orders-v”" }).waitFor();
  assert.match(await follow(page, "orders-value"), /One checkout.*Owner\s+checkout.*Watched since.*No topic has been scanned/s);
  assert.match(await follow(page, "Schema"), /email\s+string\s+PII/);
  assert.match(await follow(page, "Compare"), /coupon\s+field added/);

  await follow(page, "Activity");
  await follow(page, "Refused");
  assert.match(await follow(page, "Examine"), /Refused\..*This record is written.*Who would break/s);
  const refused = await editor(page).inputValue();
  assert.match(await press(page, "Apply the fix"), /Compatible\./);
  await page.keyboard.press("Control+z");
  assert.equal(await editor(page).inputValue(), refused);
  await text(page);
  await press(page, "Apply the fix");
  await button(page, "Register").click();
  await page.getByRole("heading", { name: "shop.Order" }).waitFor();
  assert.match(await text(page), /channel\s+\[null, string\]/);

  await follow(page, "Try a change");
  await editor(page).focus();
  await editor(page).evaluate((box) => box.setSelectionRange(box.value.indexOf("email"), box.value.indexOf("email")));
  await page.keyboard.press("x"); // It renames a field. Filling the box would take one key press for each character.
  assert.match(await text(page), /"xemail".*Refused\./s);
  await button(page, "Break on purpose").click();
  await page.getByLabel("Why is this break acceptable?").fill("The topic is empty");
  await save(page, "Register the break");
  assert.equal((await latest("orders-value")).version, 5);

  await follow(page, "Settings");
  await button(page, "Edit the policy").click();
  await page.getByLabel("Notice before a removal").fill("30d");
  assert.match(await save(page, "Save the policy"), /policy\.notice\s+30d/);
  await follow(page, "Activity");
  await page.getByRole("button", { name: /Undo revision/ }).first().click();
  await button(page, "Undo").click();
  await page.getByText("undo by ci").waitFor();
  assert.doesNotMatch(await follow(page, "Settings"), /30d/);

  await button(page, "Signed in as ci").click();
  await button(page, "Sign out").click();
  await page.getByRole("heading", { name: "Sign in" }).waitFor();
});
