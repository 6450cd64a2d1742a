// Users' text enters the page only through text nodes and the chart's canvas.
"use strict";

const byId = (id) => document.getElementById(id);
// Without any credentials that the address was typed with, which fetch() refuses.
const here = location.origin + location.pathname;
const gigabytes = (bytes) => (bytes / 1e9).toFixed(bytes < 1e10 ? 2 : 0);

function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

const link = (text, href) => Object.assign(make("a", text), { href });

async function get(path) {
  const response = await fetch(here + path);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function showLoad(status) {
  byId("who").textContent = `${status.user} · version ${status.version}`;
  const facts = {
    "Calls running": status.running_calls,
    "Calls waiting": status.waiting_calls,
    "Everyone's open jobs": status.unended_jobs,
    "Memory admitted": `${gigabytes(status.memory_admitted)} of ${gigabytes(status.memory_limit)} GB`,
    "You store": `${gigabytes(status.stored)} GB`,
  };
  byId("load").replaceChildren(
    ...Object.entries(facts).map(([name, value]) => make("div", make("dt", name), make("dd", value))),
  );
}

// An installation may lack Chart.js.
const hasCurve = (job) => window.Chart && job.axes.length > 0 && job.finished_rows > job.failed_rows;

function rowOf(job) {
  const value = job.progress ?? job.finished_rows / job.rows;
  const failed = job.failed_rows ? `, ${job.failed_rows} failed` : "";
  const cells = [
    [make("code", job.id)],
    [job.name],
    [job.method],
    [job.state.replace("JOB_STATE_", "").toLowerCase(), make("small", job.failure?.message ?? job.note)],
    [Object.assign(make("progress"), { value }), `${job.finished_rows}/${job.rows}${failed}`],
    [link("CSV", `${here}jobs/${job.id}/results.csv`), hasCurve(job) ? link("Curve", `#${job.id}`) : ""],
  ];
  return make("tr", ...cells.map((parts) => make("td", ...parts)));
}

// The summary has the varied fields, and then a row for each point and result.
function rowsOf(parts) {
  const axes = parts[0].columns.findIndex((column) => column.name === "field");
  return parts.flatMap(({ columns }) => {
    const cells = columns.map((column) => (column.texts.length ? column.texts : column.numbers));
    const mean = columns.findLastIndex((column) => column.name === "mean");
    return cells[0].map((x, i) => ({
      x,
      series: columns.slice(1, axes).map(({ name }, j) => `${name}=${cells[j + 1][i]}`).join(", "),
      field: cells[axes][i],
      y: Number(cells[mean][i]),
    }));
  });
}

let chart;
let drawn;

async function showCurve(job) {
  byId("sweep").hidden = !job;
  const select = byId("field");
  if (!job || drawn === `${job.id} ${job.finished_rows} ${select.value}`) return;
  const rows = rowsOf(await get(`jobs/${job.id}/summary.json`)).filter((row) => isFinite(row.y));
  const fields = [...new Set(rows.map((row) => row.field))];
  const field = fields.includes(select.value) ? select.value : fields[0];
  select.replaceChildren(...fields.map((name) => new Option(name, name, false, name === field)));
  byId("title").textContent = job.name || `${job.method} ${job.id}`;
  const shown = rows.filter((row) => row.field === field);
  const numeric = shown.every((row) => typeof row.x === "number");
  if (numeric) shown.sort((a, b) => a.x - b.x);
  const wide = numeric && shown[0]?.x > 0 && shown.at(-1).x >= 50 * shown[0].x;
  const datasets = [...new Set(shown.map((row) => row.series))].slice(0, 12).map((label, i) => {
    const colour = `hsl(${210 + 137 * i} 65% 48%)`;
    const data = shown.filter((row) => row.series === label);
    return { label, data, borderColor: colour, backgroundColor: colour };
  });
  const axis = (text, type) => ({ type, title: { display: true, text } });
  chart?.destroy();
  chart = new Chart(byId("curve"), {
    type: "line",
    data: { datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      plugins: { legend: { display: datasets.length > 1 } },
      scales: {
        x: axis(job.axes[0], wide ? "logarithmic" : numeric ? "linear" : "category"),
        y: axis(job.repeats > 1 ? `mean ${field}` : field, "linear"),
      },
    },
  });
  drawn = `${job.id} ${job.finished_rows} ${select.value}`;
}

async function refresh() {
  try {
    const status = await get("status.json");
    const jobs = status.own.jobs;
    showLoad(status);
    byId("jobs").replaceChildren(...jobs.map(rowOf));
    byId("none").hidden = jobs.length > 0;
    const curves = jobs.filter(hasCurve);
    await showCurve(curves.find((job) => `#${job.id}` === location.hash) ?? curves[0]);
    byId("problem").hidden = true;
  } catch (error) {
    Object.assign(byId("problem"), { textContent: `Cannot update: ${error.message}`, hidden: false });
  }
}

async function poll() {
  if (!document.hidden) await refresh();
  setTimeout(poll, 3000);
}

byId("field").addEventListener("change", refresh);
addEventListener("hashchange", refresh);
poll();
