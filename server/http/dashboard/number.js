// One number: its path, worked out in the browser, and the records that it holds.
import { drawTrajectory } from "./charts.js";
import { chartFrame, element, figure, muted, panel, section, show } from "./dom.js";
import { exact, rounded } from "./format.js";
import { readAllRecords, recordTable, titleOf } from "./records.js";

// Well past the delay of any known number that the coordinator lets this page follow.
const MOST_STEPS = 200_000;

function pathOf(n) {
  const path = [n];
  for (let value = n; value !== 1n && path.length <= MOST_STEPS; path.push(value)) {
    value = value % 2n === 1n ? 3n * value + 1n : value / 2n;
  }
  return path;
}

function figuresOf(path) {
  const [n] = path;
  if (path.at(-1) !== 1n) return [figure("Delay", "unknown", `not at 1 after ${exact(MOST_STEPS)} steps`)];
  const delay = path.length - 1;
  const oddSteps = path.filter((value) => value % 2n === 1n).length - 1;
  const peak = path.reduce((most, value) => (value > most ? value : most));
  const glide = path.findIndex((value) => value < n);
  const digits = String(peak).length;
  return [
    figure("Delay", exact(delay), "steps to reach 1"),
    figure("Shortcut delay", exact(delay - oddSteps), "with (3n + 1)/2 as one step"),
    figure("Glide", glide < 0 ? "–" : exact(glide), "steps to fall below the start"),
    figure("Peak", digits > 300 ? `${exact(digits)} digits` : rounded(peak), digits > 6 && digits <= 60 ? exact(peak) : "the highest value"),
  ];
}

function numberForm(text) {
  const box = Object.assign(element("input"), { value: text, placeholder: "27, 2^64+1 or 1e12", ariaLabel: "Number" });
  const form = element("form", "", box, element("button", "", "Follow"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    location.hash = `#/number/${encodeURIComponent(box.value.trim())}`;
  });
  return form;
}

export const numberPage = {
  layout: (text) => [
    section(
      "full keeps",
      ["A number’s path", numberForm(text)],
      muted("Halve an even number, and take an odd n to 3n + 1, until you reach 1."),
    ),
    ...(text
      ? [
          panel("figures", "figures full"),
          section("full", panel("start", "name"), chartFrame("trajectory", "The path down to 1")),
          section("full", "Records that it holds here", panel("held")),
        ]
      : []),
  ],
  async draw({ site, subject, get }) {
    if (!subject) return;
    const [{ n }] = (await get("api/number", { n: subject })).number;
    if (!document.getElementById("start").hasChildNodes()) {
      const path = pathOf(BigInt(n));
      show("start", [exact(n)]);
      show("figures", figuresOf(path));
      drawTrajectory(path);
    }
    const held = (await readAllRecords(get, site)).flat().filter((record) => record.n === n);
    show("held", recordTable(held, ["Kind", (record) => titleOf(record.question)]), "None.");
  },
};
