// The panel beside the graph: what needs attention, or one node.

const LONGEST_LIST = 40;

const link = (node, name = fullName(node)) => html("a", { href: addressOf(node), click: (event) => follow(event, node) }, name);
const item = (...children) => html("div", { class: "item" }, children);
const pair = (left, right) => html("div", { class: "pair" }, html("span", {}, left), html("span", {}, right));
const stateOf = (check) => (check.silent && check.status === "ok" ? "silent" : check.status);
const tagName = (one) => one.tag + (one.uncertain ? "?" : "");
const chips = (node) => tagsOf(node).map((one) => html("span", { class: "tag", title: tagReason(one) }, tagName(one)));
const tagReason = (one) => (one.from ? `${one.uncertain ? "May come" : "Comes"} from ${one.from}` : "Declared in the inventory");

const HOWS = { values: "values", filter: "filter or join", dataset: "all rows", unknown: "columns unknown" };
const howOf = (hop) => (hop.uncertain && hop.how !== "unknown" ? `${HOWS[hop.how]}, uncertain` : HOWS[hop.how]);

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
    ...report.violations.map(({ dataset, column, certain, message }) => ({
      node: datasets[dataset].columns.find(({ name }) => name === column) ?? datasets[dataset],
      tone: certain ? "bad" : "warn",
      text: message,
    })),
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
  const below = reached(walk(dataset, downstream), "end").filter(([node]) => node !== dataset);
  return [
    html("p", {}, mark(dataset.freshness)),
    item(
      pair("Last write", when(dataset.written)),
      pair("Writes", number(dataset.writes)),
      pair("Rows written", number(dataset.rows)),
      pair("Datasets downstream", number(below.length))),
    group("Columns", dataset.columns, (column) => item(pair([link(column, column.name), chips(column)], column.type)))
      || note("No producer has reported its columns."),
    group("Also known as", dataset.same, (place) => item(link(datasets[place]))),
    group("Latest assertions", dataset.assertions, (one) =>
      item(pair([one.name, one.column && small(one.column)], mark(one.passed ? "passed" : "failed")))),
    group("Schema changes", report.changes.filter((change) => datasets[change.dataset] === dataset), (change) =>
      item(small(moment(change.at)), changedColumns(change))),
    group("Written by", dataset.before, neighbour),
    group("Read by", dataset.after, neighbour),
  ];
}

function aboutColumn(column, { up, down }) {
  const row = ([node, hop]) => item(
    pair([link(node, node.name), chips(node)], howOf(hop)),
    node.kind === "column" && small("of ", link(node.dataset)),
    small("by ", link(hop.job)));
  const job = ([node, hop]) => item(
    pair(link(node), mark(node.state)),
    small(present([hop.uncertain && "uncertain", ownersOf(node).join(", "), `ran ${ago(node.at)}`]).join(" \u00b7 ")));
  const ends = (hops) => reached(hops, "end").filter(([node]) => node !== column);
  return [
    tagsOf(column).filter((one) => one.from).map((one) => note(`${one.tag}: ${tagReason(one)}.`)),
    group("Comes from", ends(up), row) || [html("h3", {}, "Comes from"), note("No job names a source for it.")],
    group("Goes to", ends(down), row) || [html("h3", {}, "Goes to"), note("No job is known to pass it on.")],
    group("Jobs that use it", reached(down, "job"), job),
    group("Jobs that make it", reached(up, "job"), job),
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
    group("Tasks", job.tasks, neighbour),
    group("Reads", job.before, neighbour),
    group("Writes", job.after, neighbour),
    !linked(job) && !job.has_tasks && note("It has reported no dataset."),
  ];
}

const neighbour = (node) => item(pair(link(node), mark(node.kind === "job" ? node.state : node.freshness)));

function describe(node, traced) {
  const outside = (title, href) => href && html("a", { href, target: "_blank", rel: "noreferrer" }, `${title} \u2197`);
  const parts = !node ? attention() : [
    html("button", { class: "link", click: () => describe(null) }, "\u2190 Needs attention"),
    html("h2", {}, node.name, chips(node)),
    node.kind === "column"
      ? small(node.type ? `Column (${node.type}) of ` : "Column of ", link(node.dataset))
      : small(`${node.kind === "job" ? "Job" : "Dataset"} in ${node.namespace}`),
    html("p", { class: "outside" }, outside("Marquez", inMarquez(node)), outside("Last run in Airflow", inAirflow(node))),
    node.description && html("p", {}, node.description),
    ownersOf(node).length > 0 && html("p", {}, pair("Owners", ownersOf(node).join(", "))),
    { job: aboutJob, dataset: aboutDataset, column: aboutColumn }[node.kind](node, traced),
  ];
  byId("details").replaceChildren(...present(parts));
  byId("details").scrollTop = 0;
}
