// Search, focus, and the first view.

const MOST_MATCHES = 30;

let focused = null;

function showAround(node) {
  focused = node;
  byId("reach").disabled = byId("whole").disabled = false;
  show(around(node, Number(byId("reach").value)), node);
}

function focusOn(node) {
  byId("matches").hidden = true;
  byId("lineage").scrollIntoView({ block: "nearest" });
  showAround(node);
  describe(node);
}

function showWhole() {
  byId("reach").disabled = byId("whole").disabled = true;
  describe(null);
  if (datasets.length) show(everything.filter(linked));
  else byId("shown").textContent = "No job has reported a dataset, so there is no graph.";
}

// An exact name comes first, then a part of a name, of a namespace, and of a column.
function search() {
  const wanted = byId("search").value.trim().toLowerCase();
  const has = (text) => text.toLowerCase().includes(wanted);
  const matches = everything
    .map((node) => {
      const column = node.columns?.find(({ name }) => has(name));
      const rank = [node.name.toLowerCase() === wanted, has(node.name), has(node.namespace), Boolean(column)].indexOf(true);
      return { node, rank, column: rank === 3 && column };
    })
    .filter(({ rank }) => rank >= 0)
    .sort((a, b) => a.rank - b.rank);
  const rest = matches.length - MOST_MATCHES;
  byId("matches").hidden = !wanted;
  byId("matches").replaceChildren(...present([
    matches.slice(0, MOST_MATCHES).map(({ node, column }) =>
      item(link(node), small(column ? `has the column ${column.name}` : `${node.kind} in ${node.namespace}`))),
    rest > 0 && note(`${number(rest)} more. Type more of the name.`),
    !matches.length && note("Nothing matches."),
  ]));
}

byId("search").addEventListener("input", search);
byId("search").addEventListener("focus", search);
byId("search").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !byId("matches").hidden) byId("matches").querySelector("button")?.click();
});
addEventListener("pointerdown", (event) => (byId("matches").hidden ||= !byId("finder").contains(event.target)));
byId("reach").addEventListener("change", () => showAround(focused));
byId("whole").addEventListener("click", showWhole);

drawHeading();
drawTiles();
drawTables();
drawCharts();
showWhole();
