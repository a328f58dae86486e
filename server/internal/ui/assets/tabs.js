// The views of one subject, in groups. A view's address does not depend on its group.

import { link, param } from "./address.js";
import { compareTab } from "./compare.js";
import { h } from "./dom.js";
import { fieldsTab } from "./fields.js";
import { historyTab } from "./history.js";
import { overviewTab } from "./overview.js";
import { empty } from "./parts.js";
import { referencesTab } from "./references.js";
import { refusalsTab } from "./refusals.js";
import { settingsTab } from "./settings.js";
import { sourceTab } from "./source.js";
import { tableTab } from "./table.js";
import { tryTab } from "./try.js";

/**
 * Marks a tab that needs a version. A subject without one still has the others.
 * @param {(page: VersionPage) => Promise<Child> | Child} render @returns {Tab["render"]}
 */
const ofVersion = (render) => (page) => (page.schema ? render({ ...page, schema: page.schema }) : absence(page));

/** @param {SubjectPage} page @returns {HTMLElement} */
function absence({ subject, versions }) {
  if (versions.length) return empty(`There is no version ${param("version")}`, "It was never registered, or has been deleted permanently. Choose another above.");
  return empty("This subject has no versions", h("a", { href: link("new", { name: subject }) }, "Write its first schema"), ", or ",
    h("a", { href: link("./", { q: subject }) }, "search for the name"), " in every context.");
}

/** A group opens on its first tab. @type {Tab[]} */
const tabs = [
  { group: "Overview", view: "overview", label: "Overview", render: ofVersion(overviewTab) },
  { group: "Schema", view: "fields", label: "Fields", render: ofVersion(fieldsTab) },
  { group: "Schema", view: "source", label: "Source", render: ofVersion(sourceTab) },
  { group: "Schema", view: "diff", label: "Compare", render: ofVersion(compareTab) },
  { group: "Schema", view: "table", label: "Table", render: ofVersion(tableTab) },
  { group: "Schema", view: "references", label: "References", render: ofVersion(referencesTab) },
  { group: "Settings", view: "settings", label: "Settings", render: settingsTab },
  { group: "Activity", view: "history", label: "History", render: historyTab },
  { group: "Activity", view: "refusals", label: "Refused", render: refusalsTab },
  { group: "Try a change", view: "try", label: "Try a change", render: tryTab },
];

/** @param {string} view @returns {Tab} */
export const tabOf = (view) => tabs.find((tab) => tab.view === view) ?? tabs[0];

/** A row of the groups, and below it one of the current group's tabs if it has several. @param {string} subject @param {Tab} current @returns {HTMLElement} */
export function tabLinks(subject, current) {
  /** @param {Tab} tab @returns {string} */
  const address = ({ view }) => link(view, { subject, version: param("version") });
  const firsts = tabs.filter(({ group }, i) => group !== tabs[i - 1]?.group);
  const siblings = tabs.filter(({ group }) => group === current.group);
  const groupMark = siblings.length > 1 ? "true" : "page";
  return h("div", "stack tight",
    h("nav", { class: "tabs", "aria-label": "Views of the subject" },
      firsts.map((tab) => h("a", { href: address(tab), "aria-current": tab.group === current.group && groupMark }, tab.group))),
    siblings.length > 1 && h("nav", { class: "row subtabs", "aria-label": "Views in this group" },
      siblings.map((tab) => h("a", { href: address(tab), "aria-current": tab === current && "page" }, tab.label))));
}
