import { drawStaircase, drawThroughput, drawTrajectory } from "./charts.js";
import { offer } from "./dom.js";
import { counted, exact, rounded } from "./format.js";
import * as panels from "./panels.js";

const REFRESH_MS = 3000;
const TIMEOUT_MS = 15_000;
const stepsChoice = document.getElementById("steps");
const recordChoice = document.getElementById("record");
let latest = null;
let followsNewest = true;

function setText(id, text) {
  document.getElementById(id).textContent = text;
}

/** The rising staircase of all record searches in one convention. */
function recordsIn(data, steps) {
  let longest = -1;
  return data.campaigns
    .filter((campaign) => campaign.steps === steps)
    .flatMap((campaign) => data.records[campaign.id] ?? [])
    .map((record) => ({ ...record, delay: record[steps] }))
    .sort((a, b) => Number(BigInt(a.n) - BigInt(b.n)))
    .filter((record) => {
      const rises = record.status !== "unresolved" && record.delay > longest;
      if (rises) longest = record.delay;
      return rises;
    });
}

function pathOf(record, steps) {
  const path = [BigInt(record.n)];
  while (path.length <= record.delay) {
    const value = path.at(-1);
    const odd = value % 2n === 1n;
    path.push(odd ? (3n * value + 1n) / (steps === "shortcut" ? 2n : 1n) : value / 2n);
  }
  return path;
}

function follow(n) {
  recordChoice.value = n;
  followsNewest = recordChoice.selectedIndex === 0;
  render();
}

function showTrajectory(records, steps) {
  offer(recordChoice, records.map((record) => [record.n, exact(record.n)]).reverse());
  recordChoice.hidden = records.length === 0;
  if (followsNewest) recordChoice.selectedIndex = 0;
  const record = records.find(({ n }) => n === recordChoice.value);
  const path = record ? pathOf(record, steps) : [];
  drawTrajectory(path);
  const peak = path.reduce((most, value) => (value > most ? value : most), 0n);
  setText(
    "trajectory-note",
    record
      ? `${counted(record.delay, "step")}, peak ${rounded(peak)} · ${record.status} · ` +
          `found by ${record.finder}`
      : "No record yet",
  );
}

function showStaircase(data, records, steps) {
  const published = data.published[steps].map(([n, delay]) => ({ n, delay }));
  drawStaircase(records, published, (n) => setTimeout(follow, 0, n));
  const known = new Set(published.map(({ n }) => n));
  const shared = records.filter(({ n }) => known.has(n)).length;
  setText(
    "staircase-note",
    `${counted(records.length, "record")} found in ${steps} steps, ${shared} of them published`,
  );
}

function showJoining(join) {
  document.getElementById("joining").hidden = !join;
  const command = join ? `hailstone work --owner NAME --join ${join}` : "";
  // Writing it again would undo the visitor's selection.
  if (document.getElementById("join-command").textContent !== command) {
    setText("join-command", command);
  }
}

function render() {
  const searched = ["standard", "shortcut"].filter((steps) => recordsIn(latest, steps).length > 0);
  offer(stepsChoice, searched.map((steps) => [steps, `${steps} steps`]));
  stepsChoice.hidden = searched.length < 2;
  const steps = stepsChoice.value || "standard";
  const records = recordsIn(latest, steps);
  showJoining(latest.join);
  panels.showFigures(latest, records);
  panels.showCampaigns(latest);
  panels.showBlocks(latest);
  panels.showWorkers(latest);
  panels.showOwners(latest);
  panels.showBenchmarks(latest);
  showStaircase(latest, records, steps);
  showTrajectory(records, steps);
  drawThroughput(latest.throughput, latest.time);
  setText("version", latest.version);
}

async function fetchData() {
  try {
    const response = await fetch("api/dashboard", { signal: AbortSignal.timeout(TIMEOUT_MS) });
    return response.ok ? await response.json() : null;
  } catch {
    return null;
  }
}

async function refresh() {
  const data = document.hidden && latest ? latest : await fetchData();
  setTimeout(refresh, REFRESH_MS);
  setText("connection", data ? "live" : "no contact");
  document.getElementById("connection").className = `badge ${data ? "good" : "bad"}`;
  document.querySelector("main").classList.toggle("stale", !data);
  if (!data) return;
  latest = data;
  render();
}

stepsChoice.addEventListener("change", render);
recordChoice.addEventListener("change", () => follow(recordChoice.value));
refresh();
