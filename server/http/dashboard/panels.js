// The panels that are plain elements. Each takes the document of api/dashboard.
import { badge, bar, element, show } from "./dom.js";
import { counted, duration, exact, percent, rounded } from "./format.js";

const isCollatz = (campaign) => campaign.kind === "collatz";
const sum = (values) => values.reduce((total, value) => total + value, 0);
const muted = (...children) => element("div", "muted", children);
const heading = (...children) => element("div", "heading", children);

export function showFigures(data, records) {
  const searches = data.campaigns.filter(isCollatz);
  const best = records.at(-1);
  const figure = (label, value, note) =>
    element("div", "figure", muted(label), element("strong", "", value), muted(note));
  const leases = sum(searches.map((campaign) => campaign.active_leases));
  const done = sum(searches.map((campaign) => Number(campaign.work_done)));
  const twice = sum(searches.map((campaign) => Number(campaign.work_computed_twice)));
  show("figures", [
    figure(
      "Numbers a second",
      rounded(sum(searches.map((campaign) => campaign.rate))),
      `on ${counted(leases, "lease")}`,
    ),
    figure("Numbers searched", rounded(done), `${percent(twice / done || 0)} computed twice`),
    figure("Longest delay", best ? exact(best.delay) : "–", counted(records.length, "record")),
    figure(
      "Live workers",
      exact(data.live_workers),
      `${counted(data.quarantined_devices, "device")} in quarantine`,
    ),
  ]);
}

function fact(label, value, swatch) {
  const term = element("dt", "muted", swatch ? element("i", swatch) : null, label);
  return element("div", "", term, element("dd", "", value));
}

function timeLeft(campaign) {
  if (campaign.seconds_left !== null) return duration(campaign.seconds_left);
  return campaign.to === null ? "open-ended" : "unknown";
}

function frontiers(campaign) {
  const above = (digits) => Number(BigInt(digits) - BigInt(campaign.from));
  const length = above(campaign.to ?? campaign.searched_to);
  const verified = above(campaign.verified_to) / length;
  const searched = above(campaign.searched_to) / length;
  // Tasks of open blocks are done long before the frontier can pass them.
  const done = campaign.work_total ? campaign.work_done / campaign.work_total : null;
  const running = campaign.state === "running";
  return [
    bar([
      ["tasks-v", verified],
      ["tasks-r", searched - verified],
      ["ahead", done - searched],
    ]),
    element(
      "dl",
      "",
      fact("Verified to", exact(campaign.verified_to), "tasks-v"),
      fact("Searched to", exact(campaign.searched_to), "tasks-r"),
      done !== null && fact("Done", percent(done), "ahead"),
      running && fact("Rate", `${rounded(campaign.rate)}/s`),
      running && fact("Time left", timeLeft(campaign)),
      campaign.pending_audits > 0 && fact("Audits to go", exact(campaign.pending_audits)),
      campaign.unresolved > 0 && fact("Unresolved starts", exact(campaign.unresolved)),
    ),
  ];
}

export function showCampaigns(data) {
  const order = ["running", "paused", "done", "cancelled"];
  const rank = (campaign) => 2 * order.indexOf(campaign.state) + (isCollatz(campaign) ? 0 : 1);
  // A finished benchmark has its own panel.
  const cards = data.campaigns
    .filter((campaign) => isCollatz(campaign) || campaign.state !== "done")
    .sort((a, b) => rank(a) - rank(b) || b.id - a.id)
    .slice(0, 12)
    .map((campaign) => {
      const subject = isCollatz(campaign)
        ? `Collatz ${campaign.description}`
        : [`${campaign.kind} `, element("span", "muted", campaign.description)];
      const title = element("h3", "", `#${campaign.id} · `, subject);
      return element(
        "div",
        "campaign",
        heading(title, badge(campaign.state)),
        isCollatz(campaign) && frontiers(campaign),
        campaign.holdup ? element("p", "muted holdup", campaign.holdup) : null,
      );
    });
  show("campaigns", cards, "No search yet. Start one with: hailstone submit collatz --to 1e12");
}

function blockRow(campaign, block) {
  return element(
    "div",
    "block",
    heading(
      muted(`#${campaign.id} · block ${block.task_id_kernel2}, from ${rounded(block.lo)}`),
      muted(`${exact(block.tasks_done)} of ${counted(block.tasks, "task")}`),
    ),
    element("div", "map", [...block.map].map((state) => element("span", `tasks-${state}`))),
  );
}

export function showBlocks(data) {
  const rows = data.campaigns
    .filter((campaign) => isCollatz(campaign) && campaign.state !== "cancelled")
    .flatMap((campaign) => campaign.open_blocks.map((block) => blockRow(campaign, block)));
  show("blocks", rows, "No block is open.");
}

function workerRow(worker, now) {
  const cells = [
    [element("div", "name", worker.name), element("div", "muted name", worker.owner)],
    [element("div", "name", worker.device), worker.reason ? muted(worker.reason) : null],
    [worker.live && worker.rate > 0 ? `${rounded(worker.rate)}/s` : "–", muted(worker.activity)],
    `${duration(now - worker.last_contact_at)} ago`,
    badge(worker.standing),
  ];
  return element("tr", worker.live ? "" : "absent", cells.map((cell) => element("td", "", cell)));
}

export function showWorkers(data) {
  const titles = ["Name and owner", "Device", "Rate", "Last contact", "Standing"];
  const table = element(
    "table",
    "",
    element("thead", "", element("tr", "", titles.map((title) => element("th", "", title)))),
    element("tbody", "", data.workers.map((worker) => workerRow(worker, data.time))),
  );
  show("workers", data.workers.length > 0 ? [table] : [], "No worker has joined yet.");
}

function ranked(name, value, segments, note) {
  return element(
    "div",
    "ranked",
    heading(element("span", "name", name), element("span", "", value)),
    bar(segments),
    note ? muted(note) : null,
  );
}

export function showOwners(data) {
  const owners = data.owners.filter((owner) => owner.credit > 0 || owner.audit_credit > 0);
  const most = Math.max(1, ...owners.map((owner) => owner.credit));
  const rows = owners.map((owner, index) =>
    ranked(
      [`${index + 1}. `, element("bdi", "", owner.name), " ", owner.state !== "active" && badge(owner.state)],
      rounded(owner.verified_credit),
      [
        ["tasks-v", owner.verified_credit / most],
        ["tasks-r", (owner.credit - owner.verified_credit) / most],
      ],
      owner.audit_credit > 0 ? `and ${rounded(owner.audit_credit)} in audits` : "",
    ),
  );
  show("owners", rows, "No work is credited yet.");
}

function comparison(runs) {
  const doubted = (run) => ["wrong", "disputed"].includes(run.verdict);
  const fastest = Math.max(...runs.map((run) => run.rate));
  const rows = runs
    .sort((a, b) => doubted(a) - doubted(b) || b.rate - a.rate)
    .map((run) =>
      ranked(
        [run.worker, " ", badge(run.verdict)],
        run.rate > 0 ? `${rounded(run.rate)} ${run.unit}` : "",
        [[doubted(run) ? "wrong" : "tasks-v", run.rate / fastest]],
        [run.device, run.note].filter(Boolean).join(": "),
      ),
    );
  return element("div", "scrolls", element("h3", "", runs[0].kind), muted(runs[0].run), rows);
}

export function showBenchmarks(data) {
  const groups = new Map();
  for (const run of data.benchmarks) {
    const key = `${run.kind} ${run.run}`;
    groups.set(key, [...(groups.get(key) ?? []), run]);
  }
  const hint = "No benchmark yet. Start one with: hailstone submit radix-sort";
  show("benchmarks", [...groups.values()].map(comparison), hint);
}
