// Follows a column as `lineage-agent impact` and `origin` do. A test holds the two to the same answers.
// A hop leads from `start` through `job` to `end`, if there is one. `how` is values, filter, dataset or unknown.

// With its other names, such as a Spark table's path: each dataset's place, and the column's number there.
function namesOf(node) {
  const all = [node.dataset, ...node.dataset.same.map((place) => datasets[place])];
  const own = (dataset) => (dataset === node.dataset ? node : dataset.columns.find(({ name }) => name === node.name));
  return all.map((dataset) => ({ dataset, twin: node.kind === "column" ? own(dataset) : dataset }));
}

const sourceOf = (source) => (source < 0 ? [columns[~source], "filter"] : [columns[source], "values"]);

function* downstream(node) {
  for (const { dataset, twin } of namesOf(node)) {
    const isIn = (places) => places.some((place) => datasets[place] === dataset);
    const isTwin = (source) => (source < 0 ? ~source : source) === twin?.number;
    for (const job of dataset.after) {
      for (const flow of job.flows.filter(({ reads }) => isIn(reads))) {
        if (node.kind === "dataset") {
          for (const output of flow.outputs.length ? flow.outputs : [{}]) yield [job, datasets[output.dataset], "dataset"];
          continue;
        }
        for (const output of flow.outputs) {
          // A later write of the job has replaced one that is not the latest, which may or may not come again.
          for (const row of output.sources) {
            for (let place = 1; place < row.length; place++) {
              if (isTwin(row[place])) yield [job, columns[row[0]], sourceOf(row[place])[1], !output.latest];
            }
          }
          if (output.indirect.some(isTwin)) yield [job, datasets[output.dataset], "filter", !output.latest];
          if (output.unknown) yield [job, datasets[output.dataset], "unknown", true];
        }
        if (isIn(flow.untraced)) yield [job, undefined, "unknown", true];
      }
    }
  }
}

function* upstream(node) {
  for (const { dataset, twin } of namesOf(node)) {
    for (const job of dataset.before) {
      for (const flow of job.flows) {
        const output = flow.outputs.find((one) => one.latest && datasets[one.dataset] === dataset);
        const row = output?.sources.find(([target]) => target === twin?.number);
        if (row) {
          for (const source of [...row.slice(1), ...output.indirect]) yield [job, ...sourceOf(source)];
          yield [job, undefined, "values"];
        } else if (output && (node.kind === "dataset" || output.unexplained.includes(twin?.number))) {
          const how = node.kind === "dataset" ? "dataset" : "unknown";
          for (const input of flow.inputs.length ? flow.inputs : [-1]) yield [job, datasets[input], how, how === "unknown"];
        }
      }
    }
  }
}

// Every hop once, the nearest first, and by a certain path if there is one.
function walk(subject, neighbours, onlyValues) {
  const [found, passed] = [[], new Set()];
  const waiting = [[subject], []];
  waiting.forEach((queue, doubt) => {
    for (const start of queue) {
      if (passed.has(start)) continue;
      namesOf(start).forEach(({ twin }) => passed.add(twin));
      const hops = [...neighbours(start)]
        .map(([job, end, how, uncertain = false]) => ({ start, job, end, how, uncertain }))
        .filter(({ how, end }) => !onlyValues || (how === "values" && end))
        .sort((a, b) => a.uncertain - b.uncertain || (a.how !== "values") - (b.how !== "values"));
      const leadingOn = new Set(hops.filter((hop) => hop.end && !hop.uncertain).map((hop) => hop.job));
      const ends = new Map(hops.map((hop) => [hop.job, new Set()]));
      for (const hop of hops) {
        if (ends.get(hop.job).has(hop.end) || (!hop.end && leadingOn.has(hop.job))) continue;
        ends.get(hop.job).add(hop.end);
        hop.uncertain ||= doubt > 0;
        found.push(hop);
        if (hop.end) waiting[+hop.uncertain].push(hop.end);
      }
    }
  });
  return found;
}

const trace = (column, onlyValues) => ({ up: walk(column, upstream, onlyValues), down: walk(column, downstream, onlyValues) });

// For each end or job of the hops, the hop that tells most about it.
function reached(hops, part) {
  const found = new Map();
  for (const hop of [...hops].sort((a, b) => a.uncertain - b.uncertain)) {
    if (hop[part] && !found.has(hop[part])) found.set(hop[part], hop);
  }
  return [...found];
}
