/* global Chart */
import { exact, powerOfTen, rounded } from "./format.js";

const color = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

function axis(title, settings = {}) {
  return {
    type: "linear",
    grid: { color: color("line"), drawBorder: false, tickLength: 0 },
    title: { display: Boolean(title), text: title, color: color("muted") },
    ...settings,
    ticks: { color: color("muted"), padding: 8, maxRotation: 0, maxTicksLimit: 7, ...settings.ticks },
  };
}

function logAxis(title) {
  return axis(title, {
    type: "logarithmic",
    min: 1,
    afterBuildTicks(scale) {
      const decades = Math.floor(Math.log10(scale.max));
      const stride = Math.max(Math.ceil(decades / 6), 1);
      const length = Math.floor(decades / stride) + 1;
      scale.ticks = Array.from({ length }, (_, i) => ({ value: 10 ** (i * stride) }));
    },
    ticks: { callback: (value) => (value < 2 ? "1" : powerOfTen(Math.round(Math.log10(value)))) },
  });
}

function draw(id, datasets, { tooltip, ...options }) {
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  const chart = Chart.getChart(id) ?? new Chart(id, { type: "line" });
  chart.data.datasets = datasets.map((dataset, index) =>
    Object.assign(chart.data.datasets[index] ?? {}, dataset),
  );
  chart.options = {
    animation: false,
    maintainAspectRatio: false,
    interaction: { mode: "nearest", axis: "x", intersect: false },
    plugins: {
      legend: {
        display: datasets.length > 1,
        position: "top",
        align: "end",
        labels: { color: color("muted"), boxWidth: 9, boxHeight: 9 },
      },
      tooltip: { displayColors: false, callbacks: tooltip },
    },
    ...options,
  };
  chart.resize();
  chart.update();
}

function line(label, data, tone, settings = {}) {
  const stroke = color(tone);
  return {
    label,
    data,
    borderColor: stroke,
    backgroundColor: settings.fill ? `${stroke}22` : stroke,
    borderWidth: 1.5,
    pointRadius: 0,
    ...settings,
  };
}

/** `records` and `published` hold {n, delay}. A click on a record is passed to `choose`. */
export function drawStaircase(records, published, choose) {
  const points = (stairs) => stairs.map(({ n, delay }) => ({ x: Number(n), y: delay, n }));
  draw(
    "staircase",
    [
      line("Found here", points(records), "accent", { stepped: true, pointRadius: 2 }),
      line("Published", points(published), "published", { stepped: true }),
    ],
    {
      scales: { x: logAxis("Start"), y: axis("Delay", { min: 0 }) },
      tooltip: {
        title: ([item]) => exact(item.raw.n),
        label: (item) => `${item.dataset.label}: delay ${item.raw.y}`,
      },
      onClick: (_, items) => {
        const found = items.find((item) => item.datasetIndex === 0);
        if (found) choose(records[found.index].n);
      },
    },
  );
}

/** `path` holds a BigInt for each step. */
export function drawTrajectory(path) {
  const points = path.map((value, step) => ({ x: step, y: Number(value) }));
  draw("trajectory", [line("Value", points, "accent", { fill: "start", borderWidth: 1 })], {
    scales: { x: axis("Step", { bounds: "data", ticks: { maxTicksLimit: 9 } }), y: logAxis("Value") },
    tooltip: {
      title: ([item]) => `Step ${item.dataIndex}`,
      label: (item) => exact(path[item.dataIndex]),
    },
  });
}

/** `samples` holds [time, rate], by the minute. A minute that is absent had no work. */
export function drawThroughput(samples, now) {
  const rates = new Map(samples.map(([time, rate]) => [Math.floor(time / 60), rate]));
  // The present minute is not over, and would read as a fall.
  const last = Math.floor(now / 60) - 1;
  const first = Math.max(Math.min(last - 6, ...rates.keys()), last - 24 * 60);
  const points = Array.from({ length: last - first + 1 }, (_, i) => ({
    x: first + i,
    y: rates.get(first + i) ?? 0,
  }));
  const clock = (minute) =>
    new Date(minute * 60_000).toLocaleTimeString("en-GB", { timeStyle: "short" });
  const stepSize = [1, 2, 5, 15, 30, 60, 120, 240].find((step) => last - first <= 6 * step);
  draw("throughput", [line("Rate", points, "accent", { fill: "origin" })], {
    scales: {
      x: axis("", {
        min: first,
        max: last,
        ticks: { stepSize, includeBounds: false, callback: clock },
      }),
      y: axis("", { min: 0, ticks: { maxTicksLimit: 5, precision: 0, callback: rounded } }),
    },
    tooltip: { title: ([item]) => clock(item.raw.x), label: (item) => `${rounded(item.raw.y)}/s` },
  });
}
