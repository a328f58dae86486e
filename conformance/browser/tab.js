// A browser's tab, as the tests drive it.

import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const { CHROMIUM, SCREENSHOTS } = process.env;

export const launch = () => chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });

// Opens a tab, and gives a function that lends it to one test at a time, since a new tab takes longer than most tests.
// That test fails on a script error, a breach of the security policy, an alert or a request to another host.
export async function openTab(browser, base, user) {
  // The page never asks the browser for a login, so the tab adds one as a proxy would.
  const extraHTTPHeaders = user && { Authorization: `Basic ${btoa(`${user.username}:${user.password}`)}` };
  const context = await browser.newContext({ extraHTTPHeaders, baseURL: `${base}/ui/`, viewport: { width: 1200, height: 800 } });
  const page = await context.newPage(), problems = [];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", (dialog) => problems.push(`alert: ${dialog.message()}`) && dialog.dismiss());
  page.on("console", (line) => /Content.Security|Trusted/i.test(line.text()) && problems.push(line.text()));
  page.on("request", (request) => request.url().startsWith(base) || problems.push(request.url()));
  return (t) => {
    t.after(async () => {
      await context.setOffline(false);
      await page.unrouteAll();
      await page.evaluate(() => sessionStorage.clear());
      assert.deepEqual(problems.splice(0), []);
    });
    return page;
  };
}

// What the view says, once it waits for nothing. The page marks a wait in the same task as the click or key that starts it.
export async function text(page) {
  await page.waitForFunction(() => !document.querySelector("[aria-busy]"));
  return page.locator("main").innerText();
}

// Opens an address from the address bar.
export async function load(page, address) {
  await page.goto(address);
  return text(page);
}

// Opens an address as a link does.
export async function visit(page, address) {
  if (page.url() === "about:blank") return load(page, address);
  await page.evaluate((url) => navigation.navigate(url).finished.then(() => {}), address);
  return text(page);
}

export const button = (page, name) => page.getByRole("button", { name, exact: true }).last();

export const editor = (page) => page.getByLabel("Schema", { exact: true });

export async function follow(page, name) {
  await page.getByRole("link", { name, exact: true }).first().click();
  return text(page);
}

// Replaces a piece of the editor's text, and gives the view with its new verdict.
export async function edit(page, piece, replacement) {
  await editor(page).fill((await editor(page).inputValue()).replace(piece, replacement));
  return text(page);
}

// Presses a button, and gives the view that follows.
export async function press(page, name) {
  await button(page, name).click();
  return text(page);
}

// Presses a dialog's button, and gives the view that follows once that has saved.
export async function save(page, name) {
  await button(page, name).click();
  await page.waitForFunction(() => !document.querySelector("dialog") || document.querySelector("dialog [role=alert]"));
  assert.deepEqual(await page.locator("dialog [role=alert]").allInnerTexts(), []);
  return text(page);
}

// Presses a dialog's button, and gives the reason why it did not save.
export async function refusalOf(page, name) {
  await button(page, name).click();
  return page.getByRole("dialog").getByRole("alert").innerText();
}

// The text of the card with a heading.
export const cardText = (page, name) => page.locator(".card", { has: page.getByRole("heading", { name, exact: true }) }).innerText();

// Holds back the request that an action makes, and gives a function that lets it run to its end.
export async function hold(page, pattern, action) {
  let arrive;
  const arrived = new Promise((resolve) => { arrive = resolve; });
  await page.route(pattern, (route) => arrive(route), { times: 1 });
  await action();
  const route = await arrived;
  return async () => {
    await route.continue();
    await (await route.request().response())?.finished();
    await page.evaluate(() => fetch("icon.svg").then(() => {})); // A round trip, in which the page deals with the answer.
  };
}

// Checks that the view fits a phone, and saves it if asked to.
export async function look(page, name) {
  const save = (suffix) => SCREENSHOTS && page.screenshot({ path: `${SCREENSHOTS}/${name}${suffix}.png`, fullPage: true });
  for (const [suffix, width] of [["-narrow", 375], ["", 1200]]) {
    await page.setViewportSize({ width, height: 800 });
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name}${suffix} scrolls sideways`);
    await save(suffix);
  }
  if (SCREENSHOTS) {
    await page.emulateMedia({ colorScheme: "dark" });
    await save("-dark");
    await page.emulateMedia({ colorScheme: "light" });
  }
}
