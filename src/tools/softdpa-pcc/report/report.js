// Builds the report from its data. Names come from users, so they only ever become text nodes.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const runs = data.runs;
const report = document.getElementById("report");
const palette = ["#2f6fde", "#e8711a", "#1a9e6b", "#d13b5c", "#8659d6", "#b08a00", "#14a3bf",
                 "#c955b3", "#7a9a1e", "#8c6548"];
const colour = (index) => palette[index % palette.length];

const style = getComputedStyle(document.documentElement);
Chart.defaults.color = style.getPropertyValue("--soft").trim();
Chart.defaults.borderColor = style.getPropertyValue("--line").trim();
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function number(value) {
  if (value === null || value === undefined) return "–";
  if (typeof value !== "number") return value;
  const digits = value < 1000 ? {maximumSignificantDigits: 4} : {maximumFractionDigits: 0};
  return value.toLocaleString("en", digits);
}

function bytes(value) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(value, 1)) / 10));
  return `${Number((value / 1024 ** power).toPrecision(3))} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

function section(title, note, layout = "") {
  add(report, "h2", {textContent: title});
  add(report, "p", {textContent: note});
  return add(report, "div", {className: `cards ${layout}`});
}

function folded(title) {
  const details = add(report, "details");
  add(details, "summary", {textContent: title});
  return add(details, "div", {className: "cards wide"});
}

function card(parent, title) {
  const element = add(parent, "div", {className: "card"});
  if (title) add(element, "h3", {textContent: title});
  return element;
}

// A cell beyond the heads is a hint for its row.
function table(parent, heads, rows) {
  if (rows.length === 0) return;
  const element = add(parent, "table");
  const top = add(element, "tr");
  for (const head of heads) add(top, "th", {textContent: head});
  for (const row of rows) {
    const line = add(element, "tr");
    heads.forEach((_, i) => add(line, "td", {textContent: number(row[i])}));
    if (row[heads.length]) line.firstChild.title = row[heads.length];
  }
}

function chart(parent, title, config) {
  const plot = add(card(parent, title), "div", {className: "plot"});
  const canvas = add(plot, "canvas", {role: "img", ariaLabel: title});
  new Chart(canvas, config);
}

const axis = (text, more) => ({title: {display: true, text}, ...more});

function lines(parent, title, datasets, x, y) {
  chart(parent, title, {
    type: "line",
    data: {datasets: datasets.map((set, i) => (
      {borderColor: colour(i), backgroundColor: colour(i), borderWidth: 1.4, pointRadius: 0, ...set}))},
    options: {
      scales: {x, y},
      interaction: {mode: "nearest", intersect: false},
      plugins: {legend: {display: datasets.length <= 8, position: "bottom",
                         labels: {boxWidth: 10, boxHeight: 2, padding: 6, font: {size: 11}}}},
    },
  });
}

const end = Math.max(...runs.map((run) => run.duration_us / 1000));
const time = () => axis("ms", {type: "linear", min: 0, max: end, ticks: {maxRotation: 0, includeBounds: false}});

function points(run, series, scale) {
  return series.values.map((y, i) => ({x: run.times_ms[i], y: y === null ? null : y * scale}));
}

// One chart, with a line for each algorithm.
function overlay(parent, title, unit, quantity, scale = 1) {
  const datasets = runs.map((run) => {
    const series = run.series.find((each) => each.quantity === quantity &&
                                             (each.subject === "" || quantity === "queue_bytes"));
    return {label: run.algorithm, spanGaps: true, data: series ? points(run, series, scale) : []};
  });
  lines(parent, title, datasets, time(), axis(unit, {beginAtZero: true, suggestedMax: 1}));
}

// A chart for each algorithm, on equal scales, with a line for each flow or link.
function sideBySide(title, note, unit, quantity, scale = 1) {
  const chosen = runs.map((run) => run.series.filter((each) => each.quantity === quantity && each.subject));
  if (chosen.every((list) => list.length === 0)) return;
  const top = Math.max(...chosen.flat().map((series) => Math.max(...series.values))) * scale;
  const cards = section(title, note);
  runs.forEach((run, i) => {
    const datasets = chosen[i].map((series) => ({label: series.subject, data: points(run, series, scale)}));
    lines(cards, run.algorithm, datasets, time(), axis(unit, {beginAtZero: true, suggestedMax: top}));
  });
}

function summary() {
  const figures = [
    ["total_goodput_gbps", "Total goodput, Gb/s"], ["jain_index", "Jain's fairness index"],
    ["queue_p99_bytes", "Longest queue, 99th percentile", bytes],
    ["queue_max_bytes", "Longest queue, peak", bytes], ["rtt_mean_us", "Mean RTT, µs"],
    ["duration_us", "Duration, µs"], ["flows_completed", "Flows completed"],
    ["slowdown_p50", "Slowdown, median"], ["slowdown_p99", "Slowdown, 99th percentile"],
    ["marks", "ECN marks"], ["cnps", "CNPs"], ["pause_frames", "PFC pauses"], ["drops", "Drops"],
    ["retransmissions", "Packets sent again"], ["flows_failed", "Flows that ran out of retries"],
    ["instructions_per_event", "Instructions per event"],
  ];
  const rows = figures.filter(([key]) => runs.some((run) => run[key] !== null))
      .map(([key, label, format = number]) => [label, ...runs.map((run) => format(run[key]))]);
  const warmup = data.warmup_us ? `Goodput and queues are measured after ${number(data.warmup_us)} µs.` : "";
  const cards = section("Summary", warmup, "wide");
  const half = Math.ceil(rows.length / 2);
  for (const part of [rows.slice(0, half), rows.slice(half)]) {
    table(card(cards), ["", ...runs.map((run) => run.algorithm)], part);
  }
}

function slowdowns() {
  if (runs.every((run) => run.slowdown_by_size.length === 0)) return;
  const cards = section("Slowdown by flow size",
                        "A completed flow's time, over its time if it were alone at line rate.");
  for (const [key, title] of [["p50", "Median"], ["p99", "99th percentile"]]) {
    const datasets = runs.map((run) => ({label: run.algorithm, pointRadius: 3,
      data: run.slowdown_by_size.map((bin) => ({x: bin.size_bytes, y: bin[key]}))}));
    lines(cards, title, datasets, axis("bytes", {type: "logarithmic", ticks: {maxRotation: 0}}),
          axis("slowdown", {type: "logarithmic", min: 1}));
  }
}

function programs() {
  const running = runs.filter((run) => Object.keys(run.events).length > 0);
  if (running.length === 0) return;
  const cards = section("The algorithms", "Counters are sums over the hosts. Instructions are RISC-V's, not cycles.");
  for (const run of running) {
    const element = card(cards, run.algorithm);
    add(element, "p", {textContent: run.description});
    table(element, ["Event", "Count", "Instructions", "At most"], Object.entries(run.events).map(
        ([type, cost]) => [type.toUpperCase(), cost.count, cost.instructions_mean, cost.instructions_max]));
    table(element, ["Counter", "Value"], run.counters);
    table(element, ["Parameter", "Value"], run.params);
    for (const histogram of run.histograms) {
      chart(cards, `${run.algorithm}: ${histogram.description}`, {
        type: "bar",
        data: {labels: histogram.edges.slice(0, -1),
               datasets: [{data: histogram.counts, backgroundColor: colour(runs.indexOf(run))}]},
        options: {scales: {x: axis("from")}, plugins: {legend: {display: false}}},
      });
    }
  }
}

function details() {
  const links = folded("Links with the longest queues");
  const flows = folded(`Flows (${runs[0].flows.length} of ${number(runs[0].flow_count)})`);
  for (const run of runs) {
    table(card(links, run.algorithm), ["Link", "Gb/s", "Median", "99th", "Peak", "Marks", "Drops", "Paused"],
          run.links.map((link) => [`${link.from} > ${link.to}`, link.throughput_gbps,
            bytes(link.queue_p50_bytes), bytes(link.queue_p99_bytes), bytes(link.queue_max_bytes),
            link.marks, link.drops, link.pause_frames]));
    table(card(flows, run.algorithm), ["Flow", "State", "Delivered", "Gb/s", "Time, µs", "Slowdown"],
          run.flows.map((flow) => [`${flow.id} (${flow.from} > ${flow.to})`, flow.state,
            bytes(flow.delivered_bytes), flow.goodput_gbps, flow.completion_us, flow.slowdown]));
  }
  add(card(folded("Scenario")), "pre", {textContent: JSON.stringify(data.scenario, null, 2)});
}

const counted = (n, one, many) => `${number(n)} ${n === 1 ? one : many}`;
document.title = `${runs.map((run) => run.algorithm).join(", ")} in simulation`;
add(report, "h1", {textContent: document.title});
add(report, "p", {textContent: [
  counted(data.hosts, "host", "hosts"), counted(data.switches, "switch", "switches"),
  counted(runs[0].flow_count, "flow", "flows"), `seed ${data.scenario.seed ?? runs[0].seed}`,
  `softdpa ${data.softdpa}`].join(" · ")});

summary();
const whole = section("The fabric", "");
overlay(whole, "Total goodput", "Gb/s", "goodput_gbps");
overlay(whole, "Longest queue", "KiB", "queue_bytes", 1 / 1024);
overlay(whole, "Mean RTT", "µs", "rtt_us");
const signals = section("Marks, pauses and drops", "Running totals.");
overlay(signals, "ECN marks", "packets", "marks");
overlay(signals, "PFC pauses", "frames", "pause_frames");
overlay(signals, "Drops", "packets", "drops");
slowdowns();
const followed = runs[0].series.filter((series) => series.quantity === "rate_gbps").length;
const which = followed < runs[0].flow_count ? ` For ${followed} of the largest flows.` : "";
sideBySide("Rates", `What the algorithm allows each flow.${which}`, "Gb/s", "rate_gbps");
sideBySide("Goodput", `What each flow's receiver accepts.${which}`, "Gb/s", "goodput_gbps");
sideBySide("Queues", "The switch ports with the longest queues.", "KiB", "queue_bytes", 1 / 1024);
sideBySide("RTT", `From a data packet to its acknowledgement.${which}`, "µs", "rtt_us");
programs();
details();
document.body.dataset.charts = Object.keys(Chart.instances).length;
