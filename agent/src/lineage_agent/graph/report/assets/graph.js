// The lineage graph: which nodes to show, drawing them, panning and zooming.

const READABLE_SCALE = 0.6;
const TEXT_SCALE = 0.22;
const MANY_EDGES = 200;
const LONGEST_LABEL = 34;
const MOST_NODES = 2500;
const MOST_HOPS = 170;

// The end of a name tells more than its start, so the start goes to the second line.
function labels(node) {
  const shorten = (text) => ([...text].length > LONGEST_LABEL ? `\u2026${[...text].slice(1 - LONGEST_LABEL).join("")}` : text);
  if (node.kind === "column") return [node.name, node.dataset.name].map(shorten);
  const parent = jobs[node.parent];
  if (parent && node.name.startsWith(`${parent.name}.`)) return [node.name.slice(parent.name.length + 1), parent.name].map(shorten);
  const parts = node.name.includes("/") ? null : node.name.match(/^(.+\.[^.]+|[^.]+)\.([^.]+)$/);
  const place = node.namespace.replace(/^\w+:\/\//, "");
  return (node.kind === "dataset" && parts ? [parts[2], parts[1]] : [node.name, place]).map(shorten);
}

const ruler = document.createElement("canvas").getContext("2d");
const typeface = getComputedStyle(document.body).fontFamily;

const tagLine = (node) => tagsOf(node).slice(0, 3).map(tagName).join(" ") + (tagsOf(node).length > 3 ? " \u2026" : "");

function tagWidth(node) {
  ruler.font = `600 10px ${typeface}`;
  return tagsOf(node).length && ruler.measureText(tagLine(node)).width + 10;
}

function drawTags(node, right) {
  const width = tagWidth(node);
  return width && svg("g", { class: "badge", transform: `translate(${right - width - 6} -8)` },
    svg("rect", { width, height: 14, rx: 7 }), svg("text", { x: 5, y: 10.5 }, tagLine(node)));
}

function sizeOf(node) {
  const widths = labels(node).map((text, line) => {
    ruler.font = `${line ? "11px" : "600 13px"} ${typeface}`;
    return ruler.measureText(text).width;
  });
  return { width: Math.ceil(Math.max(...widths, tagWidth(node) - 24)) + 40, height: 42 };
}

const graph = byId("graph");
const view = { x: 0, y: 0, scale: 1, width: 1, height: 1, dragged: false };

function moveTo(x, y, scale) {
  Object.assign(view, { x, y, scale });
  byId("scene").setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
  byId("scene").classList.toggle("far", scale < TEXT_SCALE);
}

const fittingScale = () => Math.min((graph.clientWidth - 32) / view.width, (graph.clientHeight - 32) / view.height, 1.15);
const centreOn = (x, y, scale) => moveTo(graph.clientWidth / 2 - x * scale, graph.clientHeight / 2 - y * scale, scale);
const fit = () => centreOn(view.width / 2, view.height / 2, fittingScale());

function zoom(factor, x = graph.clientWidth / 2, y = graph.clientHeight / 2) {
  const scale = Math.min(Math.max(view.scale * factor, fittingScale() / 2), 3);
  moveTo(x - ((x - view.x) * scale) / view.scale, y - ((y - view.y) * scale) / view.scale, scale);
}

function curve(points, from, to) {
  const side = from.x < to.x ? 1 : -1;
  const [start, end] = [{ x: from.x + (side * from.width) / 2, y: from.y }, { x: to.x - (side * to.width) / 2, y: to.y }];
  // Between neighbouring ranks dagre gives one bend, which only matters for keeping a loop's two edges apart.
  const bends = points.length > 3 || side < 0 ? points.slice(1, -1) : [];
  let last = start;
  return [...bends, end].reduce((path, point) => {
    const [middle, y] = [(last.x + point.x) / 2, last.y];
    last = point;
    return `${path}C${middle} ${y} ${middle} ${point.y} ${point.x} ${point.y}`;
  }, `M${start.x} ${start.y}`);
}

function drawNode(node, box, edges, chosen) {
  const [name, place] = labels(node);
  const light = (on) => () => edges.forEach((edge) => edge.classList.toggle("lit", on));
  const attributes = {
    class: `node ${node.kind} ${(node.dataset ?? node).tone}${chosen ? " chosen" : ""}`,
    transform: `translate(${box.x - box.width / 2} ${box.y - box.height / 2})`,
    tabindex: 0,
    role: "button",
    click: () => view.dragged || focusOn(node),
    keydown: (event) => event.key === "Enter" && focusOn(node),
    pointerenter: light(true),
    pointerleave: light(false),
  };
  return svg("g", attributes,
    svg("title", {}, `${fullName(node)}\n${namespaceOf(node)}`),
    svg("rect", { class: "box", width: box.width, height: box.height, rx: node.kind === "job" ? 21 : 5 }),
    node.kind === "column"
      ? svg("rect", { class: "dot", x: 12, y: 11, width: 5, height: 20, rx: 2 })
      : svg("circle", { class: "dot", cx: 15, cy: 21, r: 4.5 }),
    svg("text", { x: 27, y: 18 }, name),
    svg("text", { x: 27, y: 33 }, place),
    drawTags(node, box.width));
}

function showNodes(all, centre) {
  const nodes = all.slice(0, MOST_NODES);
  const drawn = new Set(nodes);
  const links = nodes.flatMap((from) => from.after.filter((to) => drawn.has(to)).map((to) => ({ from, to })));
  const shown = nodes.filter((node) => node.kind === "dataset").length;
  const summary = `${number(shown)} of ${count(datasets.length, "dataset")}, ${count(nodes.length - shown, "job")}`;
  show(nodes, links, centre, nodes.length < all.length ? `the nearest ${summary}` : summary);
}

// Columns link straight to each other, since a job's box would join the paths of all that pass through it.
function showTrace(column, traced) {
  // Only a job that leads no further gets a box.
  const [up, down] = [traced.up, traced.down].map((hops) => {
    const leadingOn = new Set(hops.filter(({ end }) => end).map(({ job }) => job));
    return hops.filter(({ job, end }) => end || !leadingOn.has(job));
  });
  const share = (own, other) => own.slice(0, Math.max(MOST_HOPS / 2, MOST_HOPS - other.length));
  const links = [
    ...share(up, down).map((hop) => ({ from: hop.end ?? hop.job, to: hop.start, hop })),
    ...share(down, up).map((hop) => ({ from: hop.start, to: hop.end ?? hop.job, hop })),
  ];
  const nodes = [...new Set([column, ...links.flatMap(({ from, to }) => [from, to])])];
  const ids = new Map(nodes.map((node, place) => [node, place]));
  const pairOf = ({ from, to }) => `${ids.get(from)} ${ids.get(to)}`;
  const distinct = [...new Map([...links].reverse().map((one) => [pairOf(one), one])).values()].reverse();
  const total = up.length + down.length;
  const summary = links.length < total ? `the nearest ${number(links.length)} of ${count(total, "edge")}` : count(total, "edge");
  show(nodes, distinct.filter(({ from, to }) => from !== to), column, summary);
}

async function show(nodes, links, centre, summary) {
  const places = new Map(nodes.map((node, place) => [node, place]));
  const edges = links.map(({ from, to }) => [places.get(from), places.get(to)]);
  byId("scene").replaceChildren();
  byId("shown").textContent = `Placing ${summary}\u2026`;
  let placed;
  try {
    placed = await layOut({ sizes: nodes.map(sizeOf), edges, aspect: graph.clientWidth / graph.clientHeight, gap: centre?.kind === "column" ? 64 : 30 });
  } catch {
    byId("shown").textContent = `Cannot place ${summary}. Search for one dataset, or follow fewer steps.`;
    return;
  }
  const touching = nodes.map(() => []);
  const lines = edges.map(([from, to], edge) => {
    const { hop } = links[edge];
    const line = svg("path",
      { class: `edge ${hop?.uncertain ? "uncertain" : hop?.how ?? ""}`, d: curve(placed.lines[edge], placed.boxes[from], placed.boxes[to]) },
      hop && svg("title", {}, `${hop.job.name}: ${howOf(hop)}`));
    [from, to].forEach((end) => touching[end].push(line));
    return line;
  });
  const boxes = nodes.map((node, place) => drawNode(node, placed.boxes[place], touching[place], node === centre));
  byId("scene").replaceChildren(svg("g", { class: lines.length > MANY_EDGES ? "many" : "" }, lines), svg("g", {}, boxes));
  // Before the fit, as a text that wraps takes height from the graph.
  byId("shown").textContent = `Showing ${summary}. Drag to pan, Ctrl and scroll to zoom.`;
  Object.assign(view, { width: placed.width, height: placed.height });
  const middle = placed.boxes[places.get(centre)];
  if (!middle || fittingScale() >= READABLE_SCALE) return fit();
  // As near to the middle as leaves no side of the picture empty.
  function near(wanted, size, room) {
    const half = Math.min(size, (room - 32) / READABLE_SCALE) / 2;
    return Math.min(Math.max(wanted, half), size - half);
  }
  centreOn(near(middle.x, view.width, graph.clientWidth), near(middle.y, view.height, graph.clientHeight), READABLE_SCALE);
}

graph.addEventListener("pointerdown", (down) => {
  const { x, y } = view;
  const done = new AbortController();
  view.dragged = false;
  addEventListener("pointermove", (event) => {
    const [across, along] = [event.clientX - down.clientX, event.clientY - down.clientY];
    view.dragged ||= Math.hypot(across, along) > 4;
    if (view.dragged && event.pointerId === down.pointerId) moveTo(x + across, y + along, view.scale);
  }, { signal: done.signal });
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => done.abort(), { signal: done.signal });
});

// The wheel alone scrolls the page. A pinch on a touchpad comes with Ctrl.
graph.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  const { left, top } = graph.getBoundingClientRect();
  zoom(Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 100), event.clientX - left, event.clientY - top);
}, { passive: false });

byId("zoom-in").addEventListener("click", () => zoom(1.5));
byId("zoom-out").addEventListener("click", () => zoom(1 / 1.5));
byId("fit").addEventListener("click", fit);
