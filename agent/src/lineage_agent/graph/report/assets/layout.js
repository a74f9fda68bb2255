// Places nodes with dagre. That happens in a worker, so the page answers meanwhile.

// Runs in the worker. For a part of 1,000 nodes dagre takes minutes, and gives a sliver too tall to look at.
// This only sorts the nodes into ranks, and wraps each rank into a block.
function inBlocks(graph, aspect) {
  const [ROW, GUTTER, LANE] = [54, 18, 260];
  const waiting = new Set(graph.nodes());
  const ranks = [];
  while (waiting.size) {
    const blockers = (node) => graph.predecessors(node).filter((other) => waiting.has(other)).length;
    const ready = [...waiting].filter((node) => !blockers(node));
    // A cycle is entered where something already leads into it.
    const entered = ready.length ? ready : [...waiting].filter((node) => blockers(node) < graph.predecessors(node).length);
    const rank = entered.length ? entered : [...waiting].slice(0, 1);
    rank.forEach((node) => waiting.delete(node));
    ranks.push(rank.map((node) => graph.node(node)));
  }
  const area = ranks.flat().reduce((sum, box) => sum + (box.width + GUTTER) * ROW, 0);
  const rows = Math.ceil(Math.sqrt(area / aspect) / ROW);
  let left = 0;
  for (const boxes of ranks) {
    const columns = Math.ceil(boxes.length / rows);
    const width = boxes.reduce((most, box) => Math.max(most, box.width), 0) + GUTTER;
    const top = (rows - Math.ceil(boxes.length / columns) + 1) / 2;
    boxes.forEach((box, place) =>
      Object.assign(box, { x: left + ((place % columns) + 0.5) * width, y: (top + Math.floor(place / columns)) * ROW }));
    left += columns * width + LANE;
  }
  graph.edges().forEach((edge) => (graph.edge(edge).points = []));
}

// Runs in the worker. Parts that share no edge are placed one by one, which is much quicker, and then packed in rows.
function place({ sizes, edges, aspect, gap }) {
  const GAP = 36;
  const MOST_FOR_DAGRE = 360;
  const leaders = sizes.map((_, node) => node);
  function leader(node) {
    while (leaders[node] !== node) node = leaders[node] = leaders[leaders[node]];
    return node;
  }
  for (const [from, to] of edges) leaders[leader(from)] = leader(to);

  const graphs = new Map();
  function graphOf(node) {
    if (!graphs.has(leader(node))) {
      const settings = { rankdir: "LR", nodesep: 26, edgesep: 10, ranksep: gap };
      graphs.set(leader(node), new dagre.graphlib.Graph().setGraph(settings));
    }
    return graphs.get(leader(node));
  }
  const lines = edges.map(() => ({}));
  sizes.forEach((size, node) => graphOf(node).setNode(`n${node}`, size));
  edges.forEach(([from, to], edge) => graphOf(from).setEdge(`n${from}`, `n${to}`, lines[edge]));

  const parts = [...graphs.values()].sort((a, b) => b.nodeCount() - a.nodeCount()).map((graph) => {
    if (graph.nodeCount() + graph.edgeCount() > MOST_FOR_DAGRE) inBlocks(graph, aspect);
    else dagre.layout(graph);
    const boxes = graph.nodes().map((node) => graph.node(node));
    const points = [...boxes, ...graph.edges().flatMap((edge) => graph.edge(edge).points)];
    const extent = (axis, size) => points.reduce((most, point) => Math.max(most, point[axis] + (point[size] ?? 0) / 2), 0);
    return { points, width: extent("x", "width") + GAP, height: extent("y", "height") + GAP };
  });

  function pack(widest) {
    let [left, top, width, height] = [0, 0, 0, 0];
    const corners = parts.map((part) => {
      if (left + part.width > widest) [left, top] = [0, height];
      left += part.width;
      [width, height] = [Math.max(width, left), Math.max(height, top + part.height)];
      return { x: left - part.width, y: top };
    });
    return { corners, width, height, extent: Math.max(width, height * aspect) };
  }
  const ideal = Math.sqrt(parts.reduce((sum, part) => sum + part.width * part.height, 0) * aspect);
  const [best] = [1, 1.15, 1.3, 1.5, 1.75, 2].map((slack) => pack(ideal * slack)).sort((a, b) => a.extent - b.extent);
  best.corners.forEach(({ x, y }, part) =>
    parts[part].points.forEach((point) => Object.assign(point, { x: point.x + x, y: point.y + y })));
  return { boxes: sizes, lines: lines.map((line) => line.points), width: best.width - GAP, height: best.height - GAP };
}

// dagre expects a window, which a worker lacks.
const layoutProgram = URL.createObjectURL(new Blob(
  ["var window = self;", JSON.parse(byId("layout-library").textContent), `;${inBlocks};onmessage = (event) => postMessage((${place})(event.data));`],
  { type: "text/javascript" },
));
let layoutWorker = null;

// A new request ends the one before, whose promise then stays open.
function layOut(request) {
  layoutWorker?.terminate();
  layoutWorker = new Worker(layoutProgram);
  layoutWorker.postMessage(request);
  return new Promise((resolve, reject) => {
    layoutWorker.onmessage = (event) => resolve(event.data);
    layoutWorker.onerror = reject;
  });
}
