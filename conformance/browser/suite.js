// What all topics share: one browser, one tab as the administrator, and the seeded registry.

import { after } from "node:test";
import { seed } from "./seed.js";
import { launch, openTab } from "./tab.js";

export const { SEEDED_URL, EMPTY_URL, BLIND_URL } = process.env;
export const admin = { username: "ci", password: process.env.ADMIN_KEY };
export const reader = { username: "reader", password: process.env.READER_KEY };
export const writer = { username: "writer", password: process.env.WRITER_KEY };

const [browser] = await Promise.all([launch(), seed()]);
after(() => browser.close());

// Lends the shared tab to a test.
export const open = await openTab(browser, SEEDED_URL, admin);

// Gives a test a tab of its own, for another registry or user.
export const openOwn = async (t, base, user) => (await openTab(browser, base, user))(t);
