// A table that sorts and filters, and draws only the rows that are asked for.

const FIRST_ROWS = 12;
const MORE_ROWS = 100;

// A column has a title, cell(row), and optionally order(row) and numeric. words(row) is what the filter searches.
function table(rows, columns, words) {
  const body = html("tbody");
  const tally = html("span", { class: "note" });
  const filter = html("input", { type: "search", placeholder: "Filter", "aria-label": "Filter", input: () => draw() });
  const more = html("button", { click: () => draw(body.rows.length + MORE_ROWS) }, "Show more");
  const classOf = (column) => (column.numeric ? "number" : "");
  const heads = columns.map((column) =>
    html("th", { class: classOf(column) },
      column.order ? html("button", { class: "link", click: () => sort(column) }, column.title) : column.title),
  );

  function sort(column) {
    const head = heads[columns.indexOf(column)];
    const descending = head.ariaSort ? head.ariaSort === "ascending" : Boolean(column.numeric);
    heads.forEach((other) => other.removeAttribute("aria-sort"));
    head.setAttribute("aria-sort", descending ? "descending" : "ascending");
    rows = [...rows].sort((first, second) => {
      const [a, b] = [column.order(first), column.order(second)];
      if (a === null || b === null) return (a === null) - (b === null);
      return (typeof a === "string" ? a.localeCompare(b) : a - b) * (descending ? -1 : 1);
    });
    draw();
  }

  function draw(limit = FIRST_ROWS) {
    const wanted = filter.value.trim().toLowerCase();
    const matching = rows.filter((row) => words(row).toLowerCase().includes(wanted));
    const line = (row) => html("tr", {}, columns.map((column) => html("td", { class: classOf(column) }, column.cell(row))));
    body.replaceChildren(...matching.slice(0, limit).map(line));
    tally.textContent = `${number(body.rows.length)} of ${number(matching.length)}`;
    more.hidden = matching.length <= limit;
  }

  draw();
  return [
    rows.length > FIRST_ROWS && html("div", { class: "tools" }, filter, tally),
    html("div", { class: "scroll" }, html("table", {}, html("thead", {}, html("tr", {}, heads)), body)),
    more,
  ];
}
