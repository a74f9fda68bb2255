// Addresses: of a node on this page, in Marquez's UI and in Airflow's.

const route = (...parts) => parts.map((part) => encodeURIComponent(part.toWellFormed())).join("/");

function addressOf(node) {
  const { kind, name, namespace } = node.dataset ?? node;
  return `#${new URLSearchParams({ [kind]: name, ...(node.kind === "column" && { column: node.name }), namespace })}`;
}

// Undefined for an address that names no node, and null for a node that the graph lacks.
function nodeAt(address) {
  const given = new URLSearchParams(address.slice(1));
  const kind = ["dataset", "job"].find((key) => given.get(key));
  if (!kind) return undefined;
  const node = everything.find((one) =>
    one.kind === kind && one.name === given.get(kind) && one.namespace === (given.get("namespace") ?? one.namespace));
  return (given.has("column") ? node?.columns?.find(({ name }) => name === given.get("column")) : node) ?? null;
}

function inMarquez(node) {
  const { kind, name, namespace } = node.dataset ?? node;
  const stored = namespace.replace(/[^a-zA-Z0-9:/_.@+-]/gu, "_");
  const view = node.kind === "column" ? "datasets/column-level" : `lineage/${kind}`;
  return report.links.marquez && `${report.links.marquez}/${view}/${route(stored, name)}`;
}

// The run of a DAG, of a task, or of the task that a query or a model belongs to.
function inAirflow(node) {
  const { airflow } = report.links;
  const job = airflow && node.kind === "job" && lineOf(node).find((one) => one.dag_run && one.namespace === airflow.namespace);
  if (!job) return null;
  const parent = jobs[job.parent];
  const isTask = parent && job.name.startsWith(`${parent.name}.`);
  const [dag, task] = isTask ? [parent.name, job.name.slice(parent.name.length + 1)] : [job.name];
  const base = `${airflow.url.replace(/\/+$/, "")}/dags/${route(dag)}`;
  if (airflow.major === 2) return `${base}/grid?${new URLSearchParams({ dag_run_id: job.dag_run, ...(task && { task_id: task }) })}`;
  return `${base}/${route("runs", job.dag_run, ...(task ? ["tasks", task] : []))}`;
}
