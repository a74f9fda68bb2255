// Places nodes with dagre. That happens in a worker, as a large graph takes it seconds.

// Runs in the worker. Parts that share no edge are placed one by one, which is much quicker, and then packed in rows.
function place({ sizes, edges, aspect }) {
  const GAP = 36;
  const leaders = sizes.map((_, node) => node);
  function leader(node) {
    while (leaders[node] !== node) node = leaders[node] = leaders[leaders[node]];
    return node;
  }
  for (const [from, to] of edges) leaders[leader(from)] = leader(to);

  const graphs = new Map();
  function graphOf(node) {
    if (!graphs.has(leader(node))) {
      const settings = { rankdir: "LR", nodesep: 26, edgesep: 10, ranksep: 30 };
      graphs.set(leader(node), new dagre.graphlib.Graph().setGraph(settings));
    }
    return graphs.get(leader(node));
  }
  const lines = edges.map(() => ({}));
  sizes.forEach((size, node) => graphOf(node).setNode(`n${node}`, size));
  edges.forEach(([from, to], edge) => graphOf(from).setEdge(`n${from}`, `n${to}`, lines[edge]));

  const parts = [...graphs.values()].sort((a, b) => b.nodeCount() - a.nodeCount()).map((graph) => {
    dagre.layout(graph);
    const boxes = graph.nodes().map((node) => graph.node(node));
    const points = [...boxes, ...graph.edges().flatMap((edge) => graph.edge(edge).points)];
    const extent = (axis, size) => points.reduce((most, point) => Math.max(most, point[axis] + (point[size] ?? 0) / 2), 0);
    return { points, width: extent("x", "width") + GAP, height: extent("y", "height") + GAP };
  });

  const area = parts.reduce((sum, part) => sum + part.width * part.height, 0);
  const widest = parts.reduce((most, part) => Math.max(most, part.width), Math.sqrt(area * aspect));
  let [left, top, width, height] = [0, 0, 0, 0];
  for (const part of parts) {
    if (left + part.width > widest) [left, top] = [0, height];
    for (const point of part.points) Object.assign(point, { x: point.x + left, y: point.y + top });
    left += part.width;
    [width, height] = [Math.max(width, left), Math.max(height, top + part.height)];
  }
  return { boxes: sizes, lines: lines.map((line) => line.points), width: width - GAP, height: height - GAP };
}

// dagre expects a window, which a worker lacks.
const layoutProgram = URL.createObjectURL(new Blob(
  ["var window = self;", JSON.parse(byId("layout-library").textContent), `;onmessage = (event) => postMessage((${place})(event.data));`],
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
