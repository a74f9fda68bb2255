// Search, focus, and the view that the address names.

const MOST_MATCHES = 30;

let focused = null;

function showFocused(node) {
  const isColumn = node?.kind === "column";
  focused = node;
  byId("reach").hidden = byId("states").hidden = isColumn;
  byId("follow").hidden = byId("hows").hidden = !isColumn;
  byId("reach").disabled = byId("whole").disabled = !node;
  const traced = isColumn && trace(node, byId("follow").value === "values");
  describe(node, traced);
  if (traced) showTrace(node, traced);
  else if (node) showNodes(around(node, Number(byId("reach").value)), node);
  else showWhole();
}

function showWhole() {
  const all = everything.filter(linked);
  if (!datasets.length) byId("shown").textContent = "No job has reported a dataset, so there is no graph.";
  else if (all.length <= MOST_NODES) showNodes(all);
  else {
    const busiest = datasets.reduce((best, one) => (one.after.length > best.after.length ? one : best));
    showNodes(around(busiest, 2), busiest);
    byId("details").prepend(note(
      `${count(datasets.length, "dataset")} are too many for one picture, so it starts at the one that most jobs read. Search for any other.`));
  }
}

function focusOn(node) {
  byId("matches").hidden = true;
  byId("lineage").scrollIntoView({ block: "nearest" });
  if (node !== nodeAt(location.hash)) history.pushState(null, "", node ? addressOf(node) : "#");
  showFocused(node);
}

// With a key held, the browser opens the address as it does any other.
function follow(event, node) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  focusOn(node);
}

function showAddress() {
  const node = nodeAt(location.hash);
  showFocused(node ?? null);
  if (node === null) byId("details").prepend(html("div", { class: "item flagged warn" }, "The graph no longer has what this address names."));
}

// An exact name or tag comes first, then a part of a name, of a column's name, and of a namespace.
function search() {
  const wanted = byId("search").value.trim().toLowerCase();
  const ranks = [[], [], [], [], []];
  for (const node of wanted ? everything.concat(columns) : []) {
    const name = (node.lower ??= fullName(node).toLowerCase());
    const isColumn = node.kind === "column";
    // A match within the dataset's name alone would list all of its columns.
    const isPart = name.includes(wanted, isColumn ? name.length - node.name.length - wanted.length + 1 : 0);
    if (name === wanted || name.endsWith(`.${wanted}`) || node.tags?.some(({ tag }) => tag === wanted)) ranks[+isColumn].push(node);
    else if (isPart) ranks[2 + isColumn].push(node);
    else if (node.namespace?.toLowerCase().includes(wanted)) ranks[4].push(node);
  }
  const matches = ranks.flat();
  const rest = matches.length - MOST_MATCHES;
  byId("matches").hidden = !wanted;
  byId("matches").replaceChildren(...present([
    matches.slice(0, MOST_MATCHES).map((node) => item(link(node), chips(node), small(`${node.kind} in ${namespaceOf(node)}`))),
    rest > 0 && note(`${number(rest)} more. Type more of the name.`),
    !matches.length && note("Nothing matches."),
  ]));
}

byId("search").addEventListener("input", search);
byId("search").addEventListener("focus", search);
byId("search").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !byId("matches").hidden) byId("matches").querySelector("a")?.click();
});
addEventListener("pointerdown", (event) => (byId("matches").hidden ||= !byId("finder").contains(event.target)));
for (const id of ["reach", "follow"]) byId(id).addEventListener("change", () => showFocused(focused));
byId("whole").addEventListener("click", () => focusOn(null));
addEventListener("popstate", () => (!location.hash || location.hash.includes("=")) && showAddress());

drawHeading();
drawTiles();
drawTables();
drawAudit();
drawCharts();
showAddress();
setInterval(drawAge, 30_000);
