"use strict";

// The page draws a slice of the findings and of the bars, so that its speed does not depend on their number.
const PAGE_SIZE = 200;
const MAX_BARS = 100;
const CHARTS = ["directory", "rule", "language"];

const byId = (id) => document.getElementById(id);
const { findings, about } = JSON.parse(byId("report").textContent);
const chosen = new Map();
let matching = [];

// Strings become text nodes: nothing from a report is ever parsed as markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function drawChart(facet) {
  const counts = new Map();
  for (const finding of matching) {
    for (const name of finding[facet]) {
      const count = counts.get(name) ?? { name, error: 0, warning: 0, all: 0 };
      count[finding.severity[0]] += 1;
      count.all += 1;
      counts.set(name, count);
    }
  }
  const rows = [...counts.values()].sort((a, b) => b.all - a.all || (a.name < b.name ? -1 : 1));
  const bars = rows.slice(0, MAX_BARS).map((row) => bar(facet, row, rows[0].all));
  const rest = rows.length > MAX_BARS ? [element("p", "", `and ${rows.length - MAX_BARS} more`)] : [];
  byId(facet).replaceChildren(...bars, ...rest);
}

function bar(facet, row, most) {
  const parts = ["error", "warning"].map((severity) => {
    const part = element("span", severity);
    part.style.width = `${(100 * row[severity]) / most}%`;
    return part;
  });
  const label = [element("span", "name", row.name), element("span", "", row.all.toLocaleString("en"))];
  const button = element("button", "", ...label, element("span", "bar", ...parts));
  button.title = `${row.name} (errors: ${row.error}, warnings: ${row.warning})`;
  button.setAttribute("aria-pressed", chosen.get(facet) === row.name);
  button.onclick = () => {
    choose(facet, chosen.get(facet) === row.name ? "" : row.name);
    [...byId(facet).children].find((other) => other.firstChild.textContent === row.name)?.focus();
  };
  return button;
}

function card({ severity: [severity], place, message, source }) {
  const prose = message.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));
  const item = element("li", "", element("b", severity, severity), element("code", "", place), element("p", "", ...prose));
  if (source) {
    item.append(element("pre", "", source[0].trimStart(), element("mark", "", source[1]), source[2]));
  }
  return item;
}

function showMore() {
  const list = byId("findings");
  list.append(...matching.slice(list.children.length, list.children.length + PAGE_SIZE).map(card));
  byId("more").hidden = list.children.length >= matching.length;
}

function choose(facet, name) {
  if (name) {
    chosen.set(facet, name);
  } else {
    chosen.delete(facet);
  }
  draw();
}

function draw() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const facets = [...chosen];
  matching = findings.filter(
    (finding) =>
      facets.every(([facet, name]) => finding[facet].includes(name)) && words.every((word) => finding.text.includes(word)),
  );
  const [shown, all] = [matching, findings].map((list) => list.length.toLocaleString("en"));
  const isFiltered = words.length + facets.length > 0;
  byId("count").textContent = `Findings: ${isFiltered ? `${shown} of ${all}` : all}`;
  byId("reset").disabled = !isFiltered;
  CHARTS.forEach(drawChart);
  byId("findings").replaceChildren();
  showMore();
}

for (const finding of findings) {
  const { place, message, rule, language, source } = finding;
  finding.text = [place, message, ...rule, ...language, source?.join("")].join("\n").toLowerCase();
}
document.title = byId("title").textContent = `qa-scan: ${about.project}`;
byId("totals").textContent = about.totals;
byId("charts").style.display = findings.length ? "" : "none";
byId("skipped").hidden = about.skipped.length === 0;
about.skipped.forEach((file) => byId("skipped").lastChild.append(element("li", "", file)));
byId("search").oninput = draw;
byId("severity").onchange = (event) => choose("severity", event.target.value);
byId("more").onclick = showMore;
byId("reset").onclick = () => {
  chosen.clear();
  byId("search").value = byId("severity").value = "";
  draw();
};
draw();
