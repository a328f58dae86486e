// Times how long the views of a schema with 10,000 fields take to open, and prints the medians in milliseconds as JSON.
// Each run has a new subject, so the registry has no answer for it in its cache.

import { record, register } from "./seed.js";
import { launch, load, openTab } from "./tab.js";

const { SEEDED_URL, RUNS } = process.env;
const field = (i) => ({ name: `field${i}`, type: ["null", "string"], default: null, doc: `What field ${i} holds.` });
const fields = (count) => Array.from({ length: count }, (_, i) => field(i));
const shapes = {
  flat: (name) => record(name, fields(10_000)),
  nested: (name) => record(name, Array.from({ length: 1000 }, (_, i) => ({ name: `part${i}`, type: { type: "record", name: `Part${i}`, fields: fields(9) } }))),
};
const cases = [["overview", "flat"], ["fields", "flat"], ["fields", "nested"], ["source", "flat"], ["table", "flat"], ["try", "flat"]];

// Runs in the page: from following a link until the frame that shows the view has been drawn.
async function timeToOpen(address) {
  const start = performance.now();
  await navigation.navigate(address).finished;
  // The parts of an overview fill in by themselves. The editor is open before it has a verdict.
  while (document.querySelector(".card [aria-busy]")) await new Promise((resolve) => setTimeout(resolve, 10));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const elapsed = performance.now() - start;
  const view = document.querySelector("main");
  const shown = view.querySelector("textarea")?.value ?? view.textContent;
  if (view.querySelector("[role=alert]") || !/field9999|Part999|10,000 fields/.test(shown)) throw new Error(`${address} is incomplete`);
  return elapsed;
}

const browser = await launch();
const page = (await openTab(browser, SEEDED_URL))({ after() {} });
const devtools = await page.context().newCDPSession(page);
await devtools.send("Performance.enable", { timeDomain: "threadTicks" });

// The processor time of the page's main thread, which a busy machine changes less than the time that passes.
async function workSoFar() {
  const { metrics } = await devtools.send("Performance.getMetrics");
  return metrics.find(({ name }) => name === "TaskDuration").value * 1000;
}

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
const medians = {};
for (const [view, shape] of cases) {
  const times = [], work = [];
  for (let run = 0; run < Number(RUNS); run++) {
    const subject = `${view}_${shape}_${run}`;
    await register(subject, shapes[shape](subject));
    await load(page, "decode");
    const before = await workSoFar();
    times.push(await page.evaluate(timeToOpen, `${view}?subject=${subject}`));
    work.push(await workSoFar() - before);
  }
  medians[`ms/${view}-${shape}`] = median(times);
  medians[`cpu-ms/${view}-${shape}`] = median(work);
}
await browser.close();
console.log(JSON.stringify(medians));
