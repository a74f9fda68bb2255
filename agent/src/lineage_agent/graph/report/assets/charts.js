// A chart for each trend. A day without a measurement is a gap, not a zero.

const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
const bars = (label, tone, data) =>
  ({ type: "bar", label, data, backgroundColor: () => colour(tone), maxBarThickness: 30, borderRadius: 2, order: 1 });
const line = (label, tone, data, more) =>
  ({ type: "line", label, data, borderColor: () => colour(tone), backgroundColor: () => colour(tone), borderWidth: 2, clip: 6, ...more });

function chart({ id, title, about, series, empty, format, axis = {}, second, footer }) {
  const canvas = html("canvas", { id, role: "img", "aria-label": title });
  const plot = empty ? html("div", { class: "plot note" }, empty) : html("div", { class: "plot" }, canvas);
  byId("trends").append(html("div", { class: "card" }, html("div", {}, html("h2", {}, title), note(about)), plot));
  if (empty) return;
  const scale = (callback) => ({ beginAtZero: true, ticks: { callback, maxTicksLimit: 5 }, grid: { color: () => colour("line"), drawBorder: false } });
  const whole = (value) => (Number.isInteger(value) ? compact(value) : "");
  const label = ({ dataset, raw }) => `${dataset.label}: ${(format ?? number)(raw)}`;
  new Chart(canvas, {
    data: { labels: report.dates.map(dayName), datasets: series },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      scales: {
        x: { stacked: true, grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 10 } },
        y: { ...scale(format ?? whole), ...axis },
        second: { ...scale(whole), display: Boolean(second), position: "right", grid: { display: false, drawBorder: false } },
      },
      plugins: {
        legend: { position: "bottom", labels: { boxWidth: 9, boxHeight: 9 } },
        tooltip: { callbacks: { label, footer: ([point]) => (point && footer?.(report.days[point.dataIndex])) || "" } },
      },
    },
  });
}

function drawCharts() {
  const { days, total } = report;
  const ended = (runs, noun) => `${number(runs.completed)} of ${count(runs.ended, noun)} completed`;
  Object.assign(Chart.defaults.font, { family: typeface, size: 11 });
  Chart.defaults.color = colour("faint");
  chart({
    id: "success-chart",
    title: "Success rate",
    about: "Completed runs, of those that ended each day.",
    empty: !total.pipelines.ended && !total.tasks.ended && "No run ended in these days.",
    series: [
      line("Pipelines", "accent", days.map((day) => day.pipelines.rate)),
      line("Tasks", "good", days.map((day) => day.tasks.rate)),
    ],
    format: percent,
    axis: { max: 1, beginAtZero: false, suggestedMin: 0.8 },
    footer: (day) => [ended(day.pipelines, "pipeline run"), ended(day.tasks, "task run")],
  });
  const counted = total.rows !== null;
  const writes = days.map((day) => day.writes);
  chart({
    id: "volume-chart",
    title: "Daily volume",
    about: `${number(total.counted_writes)} of ${count(total.writes, "write")} reported a row count.`,
    empty: !total.writes && "No dataset was written in these days.",
    series: counted
      ? [bars("Rows", "accent", days.map((day) => day.rows)), line("Writes (right)", "faint", writes, { yAxisID: "second" })]
      : [bars("Writes", "accent", writes)],
    second: counted,
    footer: (day) => `${number(day.counted_writes)} with a row count`,
  });
  chart({
    id: "freshness-chart",
    title: "Freshness",
    about: `Datasets at each day's end. Stale after ${report.stale_hours} h.`,
    empty: !datasets.length && "Marquez knows no dataset.",
    series: [["Fresh", "fresh"], ["Stale", "stale"], ["No write seen", "unwritten"]]
      .map(([label, state]) => bars(label, toneOf(state), report.freshness.map((day) => day[state]))),
    axis: { stacked: true },
  });
  chart({
    id: "time-chart",
    title: "Task time",
    about: "From start to end of completed tasks.",
    empty: !total.timed && "No task both started and completed in these days.",
    series: [line("p95", "accent", days.map((day) => day.p95)), line("Median", "faint", days.map((day) => day.p50))],
    format: duration,
    footer: (day) => count(day.timed, "task run"),
  });
}
