// The lineage graph: which nodes to show, drawing them, panning and zooming.

const READABLE_SCALE = 0.6;
const TEXT_SCALE = 0.22;
const MANY_EDGES = 200;
const LONGEST_LABEL = 34;

const { datasets, jobs } = report;
const everything = [...datasets, ...jobs];
for (const dataset of datasets) {
  const failed = dataset.assertions.filter((assertion) => !assertion.passed).length;
  const tone = failed ? "bad" : toneOf(dataset.freshness);
  Object.assign(dataset, { kind: "dataset", before: [], after: [], failed, tone });
}
for (const job of jobs) {
  const [before, after] = [job.inputs, job.outputs].map((side) => side.map((place) => datasets[place]));
  Object.assign(job, { kind: "job", before, after, tone: toneOf(job.state) });
  before.forEach((dataset) => dataset.after.push(job));
  after.forEach((dataset) => dataset.before.push(job));
}
const linked = (node) => node.kind === "dataset" || node.before.length + node.after.length > 0;
const tasksOf = (job) => jobs.filter((task) => jobs[task.parent] === job);

// A step leads from a dataset to the next, or from a job to its datasets. A pipeline stands for its tasks.
function around(centre, steps) {
  const withTasks = (job) => [job, ...tasksOf(job).flatMap(withTasks)];
  const start = centre.has_tasks ? withTasks(centre).filter(linked) : [centre];
  const found = new Set(start);
  for (const direction of ["before", "after"]) {
    const seen = new Set(start);
    let front = start;
    for (let hops = 2 * steps - (centre.kind === "job"); hops > 0 && front.length; hops--) {
      front = front.flatMap((node) => node[direction]).filter((node) => !seen.has(node) && seen.add(node));
    }
    seen.forEach((node) => found.add(node));
  }
  return found.size ? [...found] : [centre];
}

// The end of a name tells more than its start, so the start goes to the second line.
function labels(node) {
  const shorten = (text) => ([...text].length > LONGEST_LABEL ? `\u2026${[...text].slice(1 - LONGEST_LABEL).join("")}` : text);
  const parent = jobs[node.parent];
  if (parent && node.name.startsWith(`${parent.name}.`)) return [node.name.slice(parent.name.length + 1), parent.name].map(shorten);
  const parts = node.name.includes("/") ? null : node.name.match(/^(.+\.[^.]+|[^.]+)\.([^.]+)$/);
  const place = node.namespace.replace(/^\w+:\/\//, "");
  return (node.kind === "dataset" && parts ? [parts[2], parts[1]] : [node.name, place]).map(shorten);
}

const ruler = document.createElement("canvas").getContext("2d");
const typeface = getComputedStyle(document.body).fontFamily;

function sizeOf(node) {
  const widths = labels(node).map((text, line) => {
    ruler.font = `${line ? "11px" : "600 13px"} ${typeface}`;
    return ruler.measureText(text).width;
  });
  return { width: Math.ceil(Math.max(...widths)) + 40, height: 42 };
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
    class: `node ${node.kind} ${node.tone}${chosen ? " chosen" : ""}`,
    transform: `translate(${box.x - box.width / 2} ${box.y - box.height / 2})`,
    tabindex: 0,
    role: "button",
    click: () => view.dragged || focusOn(node),
    keydown: (event) => event.key === "Enter" && focusOn(node),
    pointerenter: light(true),
    pointerleave: light(false),
  };
  return svg("g", attributes,
    svg("title", {}, `${node.name}\n${node.namespace}`),
    svg("rect", { class: "box", width: box.width, height: box.height, rx: node.kind === "job" ? 21 : 5 }),
    svg("circle", { class: "dot", cx: 15, cy: 21, r: 4.5 }),
    svg("text", { x: 27, y: 18 }, name),
    svg("text", { x: 27, y: 33 }, place));
}

async function show(nodes, centre) {
  const places = new Map(nodes.map((node, place) => [node, place]));
  const edges = nodes.flatMap((node, from) => node.after.filter((next) => places.has(next)).map((next) => [from, places.get(next)]));
  const shown = nodes.filter((node) => node.kind === "dataset").length;
  const summary = `${number(shown)} of ${count(datasets.length, "dataset")}, ${count(nodes.length - shown, "job")}`;
  byId("scene").replaceChildren();
  byId("shown").textContent = `Placing ${summary}\u2026`;
  let placed;
  try {
    placed = await layOut({ sizes: nodes.map(sizeOf), edges, aspect: graph.clientWidth / graph.clientHeight });
  } catch {
    byId("shown").textContent = `Cannot place ${summary}. Search for one dataset, or follow fewer steps.`;
    return;
  }
  const touching = nodes.map(() => []);
  const lines = edges.map(([from, to], edge) => {
    const line = svg("path", { class: "edge", d: curve(placed.lines[edge], placed.boxes[from], placed.boxes[to]) });
    [from, to].forEach((end) => touching[end].push(line));
    return line;
  });
  const boxes = nodes.map((node, place) => drawNode(node, placed.boxes[place], touching[place], node === centre));
  byId("scene").replaceChildren(svg("g", { class: lines.length > MANY_EDGES ? "many" : "" }, lines), svg("g", {}, boxes));
  // Before the fit, as a text that wraps takes height from the graph.
  byId("shown").textContent = `Showing ${summary}. Drag to pan, Ctrl and scroll to zoom.`;
  Object.assign(view, { width: placed.width, height: placed.height });
  const middle = placed.boxes[places.get(centre)];
  if (middle && fittingScale() < READABLE_SCALE) centreOn(middle.x, middle.y, READABLE_SCALE);
  else fit();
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
