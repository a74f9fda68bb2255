// The heading, the tiles and the tables.

const GRAVITY = ["bad", "warn", "good", "none"];
const OLD_SECONDS = 300;
const SHARES = {
  tries: "Tries that are there and ended",
  dag_runs: "DAG runs that are there and ended",
  tasks: "Tasks with datasets",
  columns: "Written columns with known sources",
};
const gravest = (rows, tone) => [...rows].sort((a, b) => GRAVITY.indexOf(tone(a)) - GRAVITY.indexOf(tone(b)));
const section = (id, ...parts) => byId(id).append(...present(parts));
const named = (title) => ({ title, cell: (node) => [link(node), chips(node), small(node.namespace)], order: (node) => node.name });
const figure = (title, value, format) => ({ title, numeric: true, cell: (row) => format(value(row)), order: value });
const status = (title, state) => ({ title, cell: (row) => mark(state(row)), order: (row) => GRAVITY.indexOf(toneOf(state(row))) });

function drawHeading() {
  const [first, last] = [report.dates[0], report.dates.at(-1)].map(dayName);
  const newest = report.last_event === null ? "no event in these days" : `newest event ${ago(report.last_event)}`;
  byId("environment").textContent = report.environment ?? "";
  byId("period").textContent = [
    `${first} to ${last}`, count(datasets.length, "dataset"), count(jobs.length, "job"), newest,
  ].join(" \u00b7 ");
  drawAge();
  document.title = present(["Lineage report", report.environment, report.dates.at(-1)]).join(" \u00b7 ");
  byId("gaps").hidden = !report.gaps.length;
  byId("gaps").lastChild.append(...report.gaps.map((gap) => html("li", {}, gap)));
}

function drawAge() {
  const now = Date.now() / 1000;
  const isOld = report.served && now - report.end > OLD_SECONDS;
  byId("age").className = `mark ${isOld ? "warn" : report.served ? "good" : "none"}`;
  byId("age").textContent = `As of ${moment(report.end)} UTC, ${ago(report.end, now)}${isOld ? ". Reload for a newer page." : ""}`;
}

function drawAudit() {
  const check = report.checks.filter(({ audit }) => audit).sort((a, b) => b.at - a.at)[0];
  if (!check) return section("audit", note("The monitor has not yet compared Airflow's runs with Marquez in these days."));
  const offender = ({ name, reason, count: times, example }) => {
    const node = everything.find((one) => one.name === name);
    return item(node ? link(node) : name, small(`${reason} (${number(times)}, such as ${example})`));
  };
  section("audit",
    note(`How much of what Airflow ran is in Marquez. Checked ${ago(check.at)}.`),
    html("div", { class: "shares" }, Object.entries(SHARES).map(([key, title]) => {
      const share = check.audit[key] ?? null;
      return html("div", { class: share === null ? "none" : share === 1 ? "good" : "warn" },
        small(title), html("b", {}, share === null ? "None to count" : percent(share)), check.audit.offenders[key]?.map(offender));
    })));
}

function drawTiles() {
  const { total, changes, compared } = report;
  const tile = (id, target, title, value, tone, about) =>
    html("a", { id: `${id}-tile`, href: `#${target}`, class: `card tile ${value ? tone : "none"}` },
      html("span", {}, title), html("b", { class: value.length > 11 ? "long" : "" }, value || "No data"), small(about));
  const [runs, noun] = total.pipelines.ended || !total.tasks.ended ? [total.pipelines, "pipeline run"] : [total.tasks, "task run"];
  const { fresh, stale, unwritten } = report.freshness.at(-1);
  const health = report.checks.filter((check) => !check.table).map(stateOf);
  const fine = health.filter((state) => state === "ok").length;
  section("tiles",
    tile("success", "jobs", "Success rate", runs.ended && percent(runs.rate), runs.rate === 1 ? "good" : runs.rate < 0.9 ? "bad" : "",
      runs.ended ? `${number(runs.completed)} of ${count(runs.ended, noun)}` : "no run has ended"),
    tile("volume", "trends", "Rows written", total.rows !== null && compact(total.rows), "",
      `counted in ${number(total.counted_writes)} of ${count(total.writes, "write")}`),
    tile("freshness", "datasets", "Fresh datasets", fresh + stale && `${number(fresh)} of ${number(fresh + stale)}`, stale ? "warn" : "good",
      `${number(stale)} stale, ${number(unwritten)} not known`),
    tile("drift", "drift", "Schema changes", compared && number(changes.length), changes.length ? "warn" : "good",
      `${count(compared, "dataset")} compared`),
    tile("time", "trends", "p95 task time", total.timed && duration(total.p95), "",
      total.timed ? `median ${duration(total.p50)}, ${count(total.timed, "run")}` : "no task was timed"),
    tile("health", "health", "Lineage health", health.length && `${fine} of ${health.length}`,
      health.includes("breach") ? "bad" : fine < health.length ? "warn" : "good",
      health.length ? "checks are fine now" : "no results from the monitor"));
}

function checkTable(checks) {
  function square(day, place) {
    const worst = ["breach", "unknown", "ok"].find((state) => day[state]);
    const counts = worst ? `${day.ok} ok, ${day.breach} breach, ${day.unknown} unknown` : "no result";
    return html("i", { class: worst ? toneOf(worst) : "blank", title: `${dayName(report.dates[place])}: ${counts}` });
  }
  return table(gravest(checks, (check) => toneOf(stateOf(check))), [
    { title: "Check", cell: (check) => [check.name, small(present([check.subject, check.host]).join(" on "))], order: (check) => check.name },
    { title: "Worst of each day", cell: (check) => html("div", { class: "strip" }, check.days.map(square)) },
    status("Latest", stateOf),
    { title: "Finding", cell: (check) => check.message },
    figure("Checked", (check) => check.at, when),
  ], (check) => `${check.name} ${check.subject ?? ""} ${check.host} ${check.kind} ${check.status}`);
}

function dailyRows({ daily_rows: days, rows }) {
  return rows !== null && html("div", { class: "strip bars" }, days.map((day, place) => {
    const bar = html("i", { class: day === null ? "blank" : "", title: `${dayName(report.dates[place])}: ${number(day)}` });
    if (day !== null) bar.style.height = `${(100 * day) / Math.max(1, ...days)}%`;
    return bar;
  }));
}

function drawTables() {
  const { total, changes, compared } = report;
  const [tables, health] = [true, false].map((wanted) => report.checks.filter((check) => check.table === wanted));
  section("health",
    total.tasks.completed > 0 && note(
      `${number(total.tasks.completed - total.without_datasets)} of ${count(total.tasks.completed, "completed task run")} reported a dataset. ` +
      `Runs with no end yet: ${number(total.pipelines.open)} of pipelines, ${number(total.tasks.open)} of tasks.`),
    health.length ? checkTable(health) : note("The monitor has no results for these days, so the stack's health is not known."));
  section("checks", tables.length ? checkTable(tables) : note("No table check has a result for these days."));
  section("drift",
    note(`${number(compared)} of ${count(datasets.length, "dataset")} had their columns reported twice by one job, and so could be compared.`),
    changes.length ? table(changes, [
      { title: "Dataset", cell: (change) => link(datasets[change.dataset]), order: (change) => datasets[change.dataset].name },
      { title: "Change", cell: changedColumns },
      { title: "Seen by", cell: (change) => link(jobs[change.job]) },
      figure("When", (change) => change.at, moment),
    ], (change) => [datasets[change.dataset].name, change.added, change.removed, change.retyped].join(" "))
      : compared > 0 && note("None of them changed."));
  section("datasets", datasets.length ? table(gravest(datasets, (dataset) => dataset.tone), [
    named("Dataset"),
    status("Freshness", (dataset) => dataset.freshness),
    figure("Last write", (dataset) => dataset.written, when),
    figure("Writes", (dataset) => dataset.writes, number),
    figure("Rows", (dataset) => dataset.rows, number),
    { title: "Rows by day", cell: dailyRows },
    figure("Failed assertions", (dataset) => (dataset.assertions.length ? dataset.failed : null), number),
  ], (dataset) => `${dataset.name} ${dataset.namespace} ${dataset.freshness} ${tagsOf(dataset).map(tagName)} ${ownersOf(dataset)}`) : note("Marquez knows no dataset."));
  section("jobs", jobs.length ? table(gravest(jobs, (job) => job.tone), [
    named("Job"),
    status("Last run", (job) => job.state),
    figure("When", (job) => job.at, when),
    figure("Runs ended", (job) => job.runs.ended, number),
    figure("Failed", (job) => job.runs.failed, number),
    figure("Success rate", (job) => job.runs.rate, percent),
    figure("p95 time", (job) => job.p95, duration),
  ], (job) => `${job.name} ${job.namespace} ${job.state ?? ""}`) : note("Marquez knows no job."));
}
