// The datasets, columns and jobs, tied to each other.

const { datasets, jobs } = report;
const everything = [...datasets, ...jobs];
const columns = datasets.flatMap((dataset) => dataset.columns);
for (const dataset of datasets) {
  const failed = dataset.assertions.filter((assertion) => !assertion.passed).length;
  const tone = failed ? "bad" : toneOf(dataset.freshness);
  Object.assign(dataset, { kind: "dataset", before: [], after: [], failed, tone, dataset });
  for (const column of dataset.columns) [column.kind, column.dataset] = ["column", dataset];
}
jobs.forEach((job) => (job.tasks = []));
for (const job of jobs) {
  const [before, after] = [job.inputs, job.outputs].map((side) => side.map((place) => datasets[place]));
  Object.assign(job, { kind: "job", before, after, tone: toneOf(job.state) });
  before.forEach((dataset) => dataset.after.push(job));
  after.forEach((dataset) => dataset.before.push(job));
  jobs[job.parent]?.tasks.push(job);
}
columns.forEach((column, place) => (column.number = place));

const linked = (node) => node.kind === "dataset" || node.before.length + node.after.length > 0;
const fullName = (node) => (node.kind === "column" ? `${node.dataset.name}.${node.name}` : node.name);
const namespaceOf = (node) => (node.dataset ?? node).namespace;
const tagsOf = (node) => node.tags ?? [];

// The job, its parent, and so on. A set's loop also takes what is added meanwhile, and a cycle ends.
function lineOf(job) {
  const found = new Set([job]);
  found.forEach((one) => jobs[one.parent] && found.add(jobs[one.parent]));
  return [...found];
}

const ownersOf = (node) => (node.kind === "job" ? lineOf(node) : [node]).find((one) => one.owners?.length)?.owners ?? [];

// The nearest come first. A step leads from a dataset to the next, or from a job to its datasets.
function around(centre, steps) {
  // A pipeline stands for its tasks.
  const family = new Set([centre]);
  family.forEach((node) => node.tasks?.forEach((task) => family.add(task)));
  const start = [...family].filter(linked);
  const found = new Set(start);
  const sides = ["before", "after"].map((direction) => ({ direction, front: start, seen: new Set(start) }));
  for (let hops = 2 * steps - (centre.kind === "job"); hops > 0 && sides.some(({ front }) => front.length); hops--) {
    for (const side of sides) {
      side.front = side.front.flatMap((node) => node[side.direction]).filter((node) => !side.seen.has(node) && side.seen.add(node));
      side.front.forEach((node) => found.add(node));
    }
  }
  return found.size ? [...found] : [centre];
}
