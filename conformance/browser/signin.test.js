import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { renameSync, writeFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import { after, before, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { startProvider } from "./provider.js";
import { button, editor, launch, look, text } from "./tab.js";

const { REGISTRY, REGISTRY_URL, ACCESS_FILE } = process.env;
const password = "pässword: 😀", key = "key", clientSecret = "a secret/with+odd=characters";
const schema = (doc) => JSON.stringify({ type: "record", name: "Order", doc, fields: [] });
const problems = [];
let browser, tab, provider, publicProvider, proxy, proxied;

const asAdmin = (path, body) => fetch(REGISTRY_URL + path, {
  method: body ? "POST" : "GET",
  headers: { Authorization: `Basic ${btoa(`admin:${key}`)}`, "Content-Type": "application/json" },
  body: body && JSON.stringify(body),
});

// Serves the registry under a path of another port.
async function startProxy(prefix) {
  const server = createServer((request, response) => {
    if (!request.url.startsWith(`${prefix}/`)) return response.writeHead(404).end();
    const { method, headers } = request;
    request.pipe(forward(REGISTRY_URL + request.url.slice(prefix.length), { method, headers }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return server;
}

before(async () => {
  proxy = await startProxy("/schemas");
  proxied = `http://127.0.0.1:${proxy.address().port}/schemas`;
  const returns = [`${REGISTRY_URL}/ui/sso.html`, `${proxied}/ui/sso.html`];
  [browser, provider, publicProvider] = await Promise.all([
    launch(),
    startProvider([{ client_id: "page", client_secret: clientSecret, redirect_uris: [returns[0]] }], { carol: ["orders"] }),
    startProvider([{ client_id: "public", token_endpoint_auth_method: "none", redirect_uris: [returns[1]] }], {}),
  ]);
  const hash = `sha256:${createHash("sha256").update(key).digest("hex")}`;
  writeFileSync(`${ACCESS_FILE}.secret`, `${clientSecret}\r\n`);
  writeFileSync(`${ACCESS_FILE}.new`, `users:
${execFileSync(REGISTRY, ["credentials", "ann", "--password-stdin"], { input: password })}
  - {name: admin, secrets: ["${hash}"]}
  - {name: "<b>Bö</b>", secrets: ["${hash}"]}
oidc:
  - name: staff
    issuer: ${provider.url}
    audience: registry
    signIn: {clientId: page, clientSecretFile: "${ACCESS_FILE}.secret", redirectUrl: "${returns[0]}", scopes: [groups]}
  - name: guests
    issuer: ${publicProvider.url}
    audience: registry
    signIn: {clientId: public, redirectUrl: "${returns[1]}"}
grants:
  - {users: [admin], allow: [admin], subjects: [":*:*"]}
  - {users: [ann], groups: ["staff:orders"], allow: [write], subjects: ["orders-*"]}
  - {users: ["<b>Bö</b>"], allow: [read], subjects: [refunds, orders-b]}
`);
  renameSync(`${ACCESS_FILE}.new`, ACCESS_FILE);
  tab = await openTab();
  while ((await asAdmin("/subjects")).status === 401) await pause(50);
  for (const subject of ["orders-a", "orders-b", "orders-c", "refunds"]) {
    assert.ok((await asAdmin(`/subjects/${subject}/versions`, { schema: schema("first") })).ok);
  }
}, { timeout: 120_000 });

after(async () => {
  await browser?.close();
  provider?.close();
  publicProvider?.close();
  proxy?.close().closeAllConnections();
});

// All tests share one tab, since a new one takes longer than most of them.
async function openTab() {
  const context = await browser.newContext({ baseURL: `${REGISTRY_URL}/ui/`, viewport: { width: 1200, height: 800 } });
  context.setDefaultTimeout(60_000);
  context.on("weberror", (failure) => problems.push(failure.error().message));
  context.on("console", (line) => /Content.Security|Trusted/i.test(line.text()) && problems.push(line.text()));
  context.on("response", (response) => /Basic/.test(response.headers()["www-authenticate"]) && problems.push(response.url()));
  return context.newPage();
}

// Opens an address without cookies. The test fails on a script error, a breach of the security
// policy, or a challenge that would bring up the browser's own login.
async function open(t, address) {
  t.after(() => assert.deepEqual(problems.splice(0), []));
  await tab.context().clearCookies();
  await tab.goto(address);
  return tab;
}

const account = (page, name) => button(page, `Signed in as ${name}`);
const heading = (page, name) => page.getByRole("heading", { name, exact: true });

async function submit(page, name, secret) {
  await page.getByLabel("User", { exact: true }).fill(name);
  await page.getByLabel("Password or API key").fill(secret);
  await page.keyboard.press("Enter");
}

async function signIn(page, name, secret) {
  await submit(page, name, secret);
  await account(page, name).waitFor();
}

async function atProvider(page, login) {
  await page.getByLabel("Login").fill(login);
  await button(page, "Continue").click();
}

// A browser drops the cookie when the session expires.
const expire = (page) => page.context().clearCookies({ name: /registry-session/ });

const latestOf = async (subject) => (await asAdmin(`/subjects/${subject}/versions/latest`)).json();

test("a person signs in, switches and signs out, in every tab", async (t) => {
  const page = await open(t, REGISTRY_URL);
  await heading(page, "Sign in").waitFor();
  await look(page, "signin");
  await submit(page, "ann", "wrong");
  assert.match(await page.getByRole("alert").innerText(), /The user or the secret is wrong/);
  await look(page, "signin-wrong");
  await signIn(page, "ann", password);
  assert.match(await text(page), /orders-a/);
  assert.doesNotMatch(await text(page), /refunds/);
  assert.equal(await page.evaluate(() => document.cookie), "");
  await look(page, "signin-done");

  await account(page, "ann").click();
  assert.match(await page.getByRole("dialog").innerText(), /Until .*\d.*write on orders-\*/s);
  await look(page, "signin-account");

  // Switching keeps a draft, and signing out asks before it discards one.
  const other = await page.context().newPage();
  await other.goto("try?subject=orders-b");
  await editor(other).fill(schema("unregistered"));
  await account(other, "ann").click();
  await button(other, "Switch user").click();
  await signIn(other, "<b>Bö</b>", key);
  assert.equal(await editor(other).inputValue(), schema("unregistered"));
  await account(page, "<b>Bö</b>").waitFor();
  assert.match(await text(page), /refunds/);
  assert.doesNotMatch(await text(page), /orders-a/);

  const copied = await page.context().cookies();
  await account(other, "<b>Bö</b>").click();
  await button(other, "Sign out").click();
  await button(other, "Discard and sign out").click();
  for (const each of [page, other]) await heading(each, "Sign in").waitFor();
  assert.doesNotMatch(await other.evaluate(() => JSON.stringify({ ...sessionStorage })), /unregistered/);
  await other.close();
  assert.deepEqual(await page.context().cookies(), []);
  await page.context().addCookies(copied);
  await page.reload();
  assert.match(await text(page), /Your session has ended/);
});

test("a session that ends in the middle of an edit loses no text", async (t) => {
  const page = await open(t, "try?subject=orders-a");
  await signIn(page, "ann", password);
  await text(page);
  await expire(page);
  await editor(page).fill(schema("second"));
  await button(page, "Sign in again").waitFor();
  await page.keyboard.type(" "); // The keys still go to the editor.
  assert.equal(await editor(page).inputValue(), `${schema("second")} `);
  assert.equal(await page.getByText("No change.").isVisible(), false);
  await look(page, "signin-banner");
  await button(page, "Sign in again").click();
  assert.equal(await page.getByLabel("User", { exact: true }).inputValue(), "ann");
  await look(page, "signin-again");
  await submit(page, "ann", password);
  assert.match(await text(page), /Compatible/);

  // A write that was declined stays undone, and one that waits is sent once.
  await expire(page);
  await button(page, "Register").click();
  await heading(page, "Your session has ended").waitFor();
  await button(page, "Cancel").click();
  await page.getByText("You are not signed in.").waitFor();
  await page.keyboard.press("Escape");
  await button(page, "Sign in again").click();
  await submit(page, "ann", password);
  await button(page, "Sign in again").waitFor({ state: "detached" });
  assert.equal((await latestOf("orders-a")).version, 1);
  await button(page, "Register").click({ trial: true }); // The verdict is renewed first, and needs the session.
  await expire(page);
  await button(page, "Register").click();
  await submit(page, "ann", password);
  await page.waitForURL(/version=2/);
  assert.match((await latestOf("orders-a")).schema, /second/);
});

test("single sign-on returns to the view, outlasts an expiry, and asks anew after a sign-out", async (t) => {
  const page = await open(t, "try?subject=orders-c");
  const address = page.url();
  await button(page, "Sign in with staff").click();
  await atProvider(page, "carol");
  await account(page, "staff:carol").waitFor();
  assert.equal(page.url(), address);

  await editor(page).fill(schema("by carol"));
  await text(page);
  await expire(page);
  await button(page, "Register").click();
  await button(page, "Sign in with staff").click(); // The provider remembers her, so its tab closes by itself.
  await page.waitForURL(/version=2/);
  assert.match(await (await asAdmin("/ext/v1/changes?actor=staff:carol")).text(), /orders-c/);
  while (page.context().pages().length > 1) await pause(20);

  await account(page, "staff:carol").click();
  assert.match(await page.getByRole("dialog").innerText(), /Groups\s+staff:orders/);
  await button(page, "Sign out").click();
  await button(page, "Sign in with staff").click();
  await atProvider(page, "dave");
  await account(page, "staff:dave").click();
  assert.match(await page.getByRole("dialog").innerText(), /None, so you see no subject/);
});

test("a provider's answer counts once, and only in the browser that asked", async (t) => {
  const page = await open(t, "./");
  await button(page, "Sign in with staff").click();
  await button(page, "Deny").click();
  assert.match(await page.getByRole("alert").innerText(), /did not sign you in.*access_denied/);
  await look(page, "signin-denied");
  await page.getByRole("link", { name: "Back to the registry" }).click();

  // The answer is held back, and first handed in with the cookie of another sign-in.
  await page.route("**/sso/finish?*", (route) => route.abort(), { times: 1 });
  const arrival = page.waitForRequest(/sso\.html\?code=/);
  await button(page, "Sign in with staff").click();
  await atProvider(page, "carol");
  const answer = (await arrival).url();
  await heading(page, "You are not signed in").waitFor();
  const flow = await page.context().cookies(`${REGISTRY_URL}/`);

  await page.evaluate((iss) => fetch(`../ext/v1/session/sso?iss=${iss}`, {
    method: "POST", headers: { "X-Registry-Page": `${location.origin}/` },
  }), provider.url);
  await page.goto(answer);
  assert.match(await page.getByRole("alert").innerText(), /not the last one that this browser began/);

  await page.context().addCookies(flow);
  await page.goto(`${answer}&return=${provider.url}`);
  await heading(page, "Signed in").waitFor();
  assert.equal(await page.getByRole("link", { name: "Back to the registry" }).getAttribute("href"), "./");
  await page.context().addCookies(flow);
  await page.goto(answer);
  assert.match(await page.getByRole("alert").innerText(), /invalid_grant/);
});

test("under a proxy's path, a public client signs in and the cookie stays there", async (t) => {
  const page = await open(t, `${proxied}/`);
  await button(page, "Sign in with staff").click();
  assert.match(await page.getByRole("alert").innerText(), new RegExp(`set up for the page at ${REGISTRY_URL}/ui/`));
  await button(page, "Sign in with guests").click();
  await atProvider(page, "erin");
  await account(page, "guests:erin").waitFor();
  const [{ path, httpOnly, sameSite }] = (await page.context().cookies()).filter(({ name }) => name.startsWith("registry-"));
  assert.deepEqual({ path, httpOnly, sameSite }, { path: "/schemas/", httpOnly: true, sameSite: "Strict" });
});

test("a login that a proxy adds is shown, and offers no sign-out", async (t) => {
  await tab.setExtraHTTPHeaders({ Authorization: `Basic ${btoa(`admin:${key}`)}` });
  t.after(() => tab.setExtraHTTPHeaders({}));
  const page = await open(t, "./");
  await account(page, "admin").click();
  assert.match(await page.getByRole("dialog").innerText(), /By your browser or a proxy/);
  assert.equal(await button(page, "Sign out").count(), 0);
});
