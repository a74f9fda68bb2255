// The report's data, and how it turns into text. Names only ever reach the page as text nodes and attribute values.

const byId = (id) => document.getElementById(id);

// With a direction override, one name could pass for another.
const report = ((text) => JSON.parse(text, /\\u20(2[a-e]|6[6-9])/.test(text) && ((_, value) =>
  typeof value === "string" ? value.replace(/[\u202a-\u202e\u2066-\u2069]/g, "\ufffd") : value
)))(byId("data").textContent);

const MISSING = "\u2013";
const TONES = {
  fresh: "good", completed: "good", ok: "good", passed: "good",
  stale: "warn", aborted: "warn", unknown: "warn", silent: "warn",
  failed: "bad", breach: "bad",
};
const WORDS = { unwritten: "no write seen", open: "running", silent: "not run lately" };

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter(Boolean);
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(byId("graph").namespaceURI, tag), attributes, children);
const small = (...children) => html("small", {}, children);
const note = (text) => html("p", { class: "note" }, text);
const toneOf = (state) => TONES[state] ?? "none";
const mark = (state) => html("span", { class: `mark ${toneOf(state)}` }, WORDS[state] ?? state ?? "no run");

const number = (value) => (value === null ? MISSING : value.toLocaleString("en-US"));
const compact = (value) => value.toLocaleString("en-US", { notation: "compact", maximumFractionDigits: 1 });
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const moment = (seconds) => new Date(seconds * 1000).toISOString().slice(0, 16).replace("T", " ");
const dayName = (date) => new Date(date).toLocaleDateString("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });

// One failure in 10,000 runs must not round to 100%.
const percent = (rate) => (rate === null ? MISSING : `${Math.min(+(rate * 100).toFixed(1), rate < 1 ? 99.9 : 100)}%`);

function duration(seconds) {
  if (seconds === null) return MISSING;
  if (seconds < 120) return `${+seconds.toFixed(seconds < 1 ? 2 : 1)} s`;
  return seconds < 7200 ? `${+(seconds / 60).toFixed(1)} min` : `${+(seconds / 3600).toFixed(1)} h`;
}

function ago(seconds, now = report.end) {
  if (seconds === null) return MISSING;
  const minutes = Math.floor((now - seconds) / 60);
  if (minutes < 1) return "just now";
  if (minutes < 100) return `${minutes} min ago`;
  return minutes < 72 * 60 ? `${Math.round(minutes / 60)} h ago` : `${Math.floor(minutes / 1440)} days ago`;
}

const when = (seconds) => (seconds === null ? MISSING : html("span", { title: moment(seconds) }, ago(seconds)));
