// Shows the page that the address names after its #, and keeps it up to date.
//
// A page has `layout()`, which gives its empty frame, and `draw(view)`, which fills it in and is
// called again at each refresh. `view` is { site, subject, params, get }: the document of
// api/dashboard, the address's second part and its query, and a way to fetch a route's JSON.
import { benchmarksPage } from "./benchmarks.js";
import { campaignsPage } from "./campaigns.js";
import { forgetCharts } from "./charts.js";
import { currentRoute, element, query, setClock, setText, tickAges } from "./dom.js";
import { eventsPage } from "./events.js";
import { ownerPage, ownersPage, workersPage } from "./fleet.js";
import { duration } from "./format.js";
import { joinPage } from "./join.js";
import { numberPage } from "./number.js";
import { overviewPage } from "./overview.js";
import { recordsPage } from "./records.js";

const REFRESH_MS = 3000;
const TIMEOUT_MS = 8000;
const PAGES = new Map([
  ["", overviewPage],
  ["records", recordsPage],
  ["number", numberPage],
  ["campaigns", campaignsPage],
  ["owners", ownersPage],
  ["owner", ownerPage],
  ["workers", workersPage],
  ["benchmarks", benchmarksPage],
  ["events", eventsPage],
  ["join", joinPage],
]);
const missingPage = { layout: () => [], draw: () => showRefusal("There is no such page.") };

class Refusal extends Error {}
class Outage extends Error {}
class Overtaken extends Error {}

const main = document.querySelector("main");
let mounted = null;
let latestTurn = 0;
let timer = null;
let lastContact = null;
let isLost = false;

async function fetchJson(url) {
  let response, text;
  try {
    response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    text = await response.text();
    if (response.ok) return JSON.parse(text);
  } catch {
    throw new Outage();
  }
  throw response.status === 400 ? new Refusal(text) : new Outage();
}

function showRefusal(text) {
  setText("refusal", text);
  document.getElementById("refusal").hidden = !text;
  main.classList.toggle("refused", Boolean(text));
}

function showContact() {
  const notice = document.getElementById("outage");
  const age = lastContact && duration((Date.now() - lastContact) / 1000);
  notice.hidden = !isLost;
  notice.textContent = `No contact with the coordinator.${age ? ` This is how it was ${age} ago.` : ""}`;
  main.classList.toggle("stale", isLost);
  if (lastContact === null && !isLost) return;
  setText("connection", isLost ? "no contact" : "live");
  document.getElementById("connection").className = `badge ${isLost ? "bad" : "good"}`;
}

function mount(name, subject, page) {
  const key = `${name}/${subject}`;
  if (key === mounted) return;
  mounted = key;
  forgetCharts();
  const refusal = Object.assign(element("p", "full refusal"), { id: "refusal", hidden: true });
  main.replaceChildren(...page.layout(subject), refusal);
  for (const link of document.querySelectorAll("nav a")) {
    link.classList.toggle("current", link.hash === `#/${name}`);
  }
  scrollTo(0, 0);
}

async function refresh() {
  clearTimeout(timer);
  const turn = ++latestTurn;
  const { name, subject, params } = currentRoute();
  const page = PAGES.get(name) ?? missingPage;
  // An answer for a page that the visitor has left must not be drawn.
  const get = async (path, values = {}) => {
    const answer = await fetchJson(path + query(values));
    if (turn !== latestTurn) throw new Overtaken();
    return answer;
  };
  mount(name, subject, page);
  try {
    const site = await get("api/dashboard");
    setClock(site.time);
    setText("version", site.version);
    await page.draw({ site, subject, params, get });
    if (page !== missingPage) showRefusal("");
    isLost = false;
  } catch (error) {
    if (turn !== latestTurn) return;
    isLost = error instanceof Outage;
    if (error instanceof Refusal) showRefusal(error.message);
    else if (!isLost) reportError(error);
  }
  if (!isLost) lastContact = Date.now();
  main.ariaBusy = "false";
  showContact();
  timer = setTimeout(() => document.hidden || refresh(), REFRESH_MS);
}

addEventListener("hashchange", () => {
  main.ariaBusy = "true";
  refresh();
});
document.addEventListener("visibilitychange", () => document.hidden || refresh());
setInterval(() => {
  tickAges();
  showContact();
}, 1000);
refresh();
