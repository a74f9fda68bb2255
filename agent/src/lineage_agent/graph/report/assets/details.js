// The panel beside the graph: what needs attention, or one node.

const LONGEST_LIST = 40;

const link = (node) => html("button", { class: "link", click: () => focusOn(node) }, node.name);
const item = (...children) => html("div", { class: "item" }, children);
const pair = (left, right) => html("div", { class: "pair" }, html("span", {}, left), html("span", {}, right));
const stateOf = (check) => (check.silent && check.status === "ok" ? "silent" : check.status);

function capped(entries, draw) {
  const rest = entries.length - LONGEST_LIST;
  const more = html("button", { class: "link", click: () => more.replaceWith(...entries.slice(LONGEST_LIST).map(draw)) },
    `Show ${number(rest)} more`);
  return [entries.slice(0, LONGEST_LIST).map(draw), rest > 0 && more];
}

const group = (title, entries, draw) =>
  entries.length > 0 && [html("h3", {}, `${title} (${number(entries.length)})`), capped(entries, draw)];

function changedColumns(change) {
  const chip = (tone, text) => html("span", { class: `change ${tone}` }, text.trim());
  return [
    change.added.map(([name, type]) => chip("good", `+ ${name} ${type}`)),
    change.removed.map(([name]) => chip("bad", `\u2212 ${name}`)),
    change.retyped.map(([name, before, after]) => chip("warn", `${name}: ${before} \u2192 ${after}`)),
  ];
}

// The gravest first.
function concerns() {
  const failed = jobs.filter((job) => job.state === "failed");
  const blamed = new Set(failed.map((job) => jobs[job.parent]));
  return [
    ...failed.filter((job) => !blamed.has(job))
      .map((node) => ({ node, tone: "bad", text: `Failed ${ago(node.at)}. ${node.error ?? ""}` })),
    ...datasets.filter((dataset) => dataset.failed)
      .map((node) => ({ node, tone: "bad", text: `${count(node.failed, "quality assertion")} failed.` })),
    ...report.checks.filter((check) => stateOf(check) !== "ok").map((check) => ({
      title: `${check.name} on ${check.host}`,
      tone: toneOf(stateOf(check)),
      text: check.silent ? `Last ran ${ago(check.at)}. ${check.message}` : check.message,
    })),
    ...[...new Map([...report.changes].reverse().map((change) => [change.dataset, change])).values()]
      .map((change) => ({ node: datasets[change.dataset], tone: "warn", text: `Columns changed ${ago(change.at)}.` })),
    ...datasets.filter((dataset) => dataset.freshness === "stale").sort((a, b) => b.written - a.written)
      .map((node) => ({ node, tone: "warn", text: `Stale: last written ${ago(node.written)}.` })),
  ].sort((a, b) => (b.tone === "bad") - (a.tone === "bad"));
}

function attention() {
  const found = concerns();
  if (!report.total.tasks.ended && !report.total.pipelines.ended) {
    found.unshift({ title: "No run has ended", tone: "warn", text: "Either nothing ran in these days, or its lineage did not arrive." });
  }
  return [
    html("h2", {}, found.length ? `Needs attention (${number(found.length)})` : "Nothing needs attention"),
    note(found.length ? "Choose a name to see what it affects." : "No failed job, stale dataset, changed schema or failing check is on record."),
    capped(found, ({ node, title, tone, text }) => html("div", { class: `item flagged ${tone}` }, node ? link(node) : title, small(text))),
  ];
}

function aboutDataset(dataset) {
  const source = (from) => small("\u2190 ", from.dataset === null ? from.name : link(datasets[from.dataset]), `.${from.column}`);
  const downstream = new Set([dataset]);
  downstream.forEach((node) => node.after.forEach((next) => downstream.add(next)));
  return [
    html("p", {}, mark(dataset.freshness)),
    item(
      pair("Last write", when(dataset.written)),
      pair("Writes", number(dataset.writes)),
      pair("Rows written", number(dataset.rows)),
      pair("Datasets downstream", number([...downstream].filter((node) => node.kind === "dataset").length - 1))),
    group("Latest assertions", dataset.assertions, (one) =>
      item(pair([one.name, one.column && small(one.column)], mark(one.passed ? "passed" : "failed")))),
    group("Schema changes", report.changes.filter((change) => datasets[change.dataset] === dataset), (change) =>
      item(small(moment(change.at)), changedColumns(change))),
    group("Written by", dataset.before, neighbour),
    group("Read by", dataset.after, neighbour),
    group("Columns", dataset.columns, (column) => item(pair(column.name, column.type), column.sources.map(source)))
      || note("No producer has reported its columns."),
  ];
}

function aboutJob(job) {
  return [
    html("p", {}, mark(job.state), " ", small(when(job.at))),
    job.error && html("div", { class: "item flagged bad" }, job.error),
    item(
      pair("Success rate", percent(job.runs.rate)),
      pair("Completed", `${number(job.runs.completed)} of ${number(job.runs.ended)}`),
      pair("p95 time", duration(job.p95))),
    group("Part of", present([jobs[job.parent]]), neighbour),
    group("Tasks", tasksOf(job), neighbour),
    group("Reads", job.before, neighbour),
    group("Writes", job.after, neighbour),
    !linked(job) && !job.has_tasks && note("It has reported no dataset."),
  ];
}

const neighbour = (node) => item(pair(link(node), mark(node.kind === "job" ? node.state : node.freshness)));

function describe(node) {
  const parts = !node ? attention() : [
    html("button", { class: "link", click: () => describe(null) }, "\u2190 Needs attention"),
    html("h2", {}, node.name),
    small(`${node.kind === "job" ? "Job" : "Dataset"} in ${node.namespace}`),
    node.description && html("p", {}, node.description),
    node.kind === "job" ? aboutJob(node) : aboutDataset(node),
  ];
  byId("details").replaceChildren(...present(parts));
  byId("details").scrollTop = 0;
}
