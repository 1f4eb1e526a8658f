// The page of an evaluation.

const SEEDS_SHOWN = 20;
const INFLUENCES_SHOWN = 8;

/** Never rounds a rate with failures up to 100%, or one with successes down to 0%. */
function percent(rate) {
  const margin = Math.min(rate, 1 - rate);
  const decimals = margin === 0 ? 0 : Math.max(1, Math.ceil(-Math.log10(margin * 100)));
  return `${(rate * 100).toFixed(decimals)}%`;
}

function verdict() {
  const [low, high] = data.interval;
  const tone = data.false_successes || !data.successes ? "failure" : data.rate < 1 ? "halt" : "success";
  return html(`section.card.verdict.${tone}`, { id: "verdict" },
    html("div.columns", {},
      html("div", {},
        html("h1.rate.toned", {}, data.trials ? percent(data.rate) : "No trials"),
        html("p.lead", {}, `${data.successes.toLocaleString("en")} of ${counted(data.trials, "trial")} succeeded. `,
          html("span.dim", {}, `95% interval ${percent(low)} to ${percent(high)}`))),
      intervalBar(low, high)),
    !data.complete && html("p.notice", {}, "The evaluation was stopped before its last trial."),
    mockNotice(Object.keys(data.mocks)),
    data.false_successes > 0 && html("p.notice", {},
      `In ${counted(data.false_successes, "trial")} the tree reported success and the judge found the goal unmet.`),
    terms("figures", {
      "Failures": data.trials - data.successes,
      "False successes": data.judged ? data.false_successes : "unknown: no judge",
      "Median time": measure(data.median_seconds, 2, "s"),
      "Peak force": peakForce(data),
      "Robot time": measure(data.sim_seconds, 0, "s"),
      "CPU time": measure(data.cpu_seconds, 1, "s"),
    }));
}

function intervalBar(low, high) {
  const start = Math.max(0, low - (1 - low) / 2);
  const x = scale(start, 1, 20, 480);
  return svg("svg", { viewBox: "0 0 500 56", role: "img", "aria-label": "The rate and its interval" },
    ticks(start, 1, 5).map((rate) => [
      svg("line", { class: "gridline", x1: x(rate), x2: x(rate), y1: 2, y2: 38 }),
      svg("text", { x: x(rate), y: 52, "text-anchor": "middle" }, `${rounded(rate * 100, 6)}%`)]),
    svg("rect", { class: "band", x: x(low), width: x(high) - x(low), y: 10, height: 20, rx: 4 }),
    svg("circle", { class: "mark", cx: x(data.rate), cy: 20, r: 6 }));
}

function failureGroup(group) {
  const share = html("div");
  share.style.width = `${(100 * group.count) / (data.trials - data.successes)}%`;
  const [first, rest] = [group.seeds.slice(0, SEEDS_SHOWN), group.seeds.slice(SEEDS_SHOWN)];
  return html("div.group.failure", {},
    html("div", {}, html("span.count", {}, group.count.toLocaleString("en")),
      html("span.dim", {}, `  ${percent(group.count / data.trials)}`), html("div.share", {}, share)),
    html("div", {},
      html("h3", {}, html("span.toned", {}, group.reason), group.node && ` at ${group.node}`),
      group.place && placeLabel(group.place),
      group.message && html("p", {}, group.message)),
    html("div", {},
      html("div", {}, `${group.count === 1 ? "Seed" : "Seeds"} ${first.join(", ")}`),
      rest.length > 0 && html("details", {}, html("summary", {}, `${rest.length} more`), rest.join(", ")),
      data.run_command
        ? commandLine(`${data.run_command} --seed ${first[0]}`)
        : html("p.dim", {}, data.backend === "franka"
          ? `Its record is in the folder trial-${first[0]}.`
          : `To see it again, give tactree run the same options and --seed ${first[0]}.`)));
}

function histogram(title, spread, decimals, unit) {
  const { edges, successes, failures } = spread;
  const tallest = Math.max(...successes.map((count, index) => count + failures[index]));
  const [x, y] = [scale(edges[0], edges.at(-1), 36, 490), scale(0, tallest, 122, 8)];
  const bar = (tone, index, count, base) => {
    const height = Math.max(2, y(0) - y(count)); // One failure among thousands must still show.
    const [low, high] = edges.slice(index, index + 2);
    return count > 0 && svg("rect",
      { class: `mark ${tone}`, x: x(low), width: x(high) - x(low) - 1, y: y(base) - height, height },
      svg("title", {}, `${rounded(low)} to ${rounded(high)} ${unit}: ${count} × ${tone}`));
  };
  return html("section.card", {},
    html("h2", {}, `${title} of `, html("span.toned.success", {}, "successes"), " and ", html("span.toned.failure", {}, "failures")),
    svg("svg", { viewBox: "0 0 510 142", role: "img", "aria-label": title },
      ticks(0, tallest, 3).filter(Number.isInteger).map((count) => [
        svg("line", { class: "gridline", x1: 36, x2: 490, y1: y(count), y2: y(count) }),
        svg("text", { x: 30, y: y(count) + 4, "text-anchor": "end" }, count)]),
      successes.map((count, index) =>
        [bar("success", index, count, 0), bar("failure", index, failures[index], count)]),
      ticks(edges[0], edges.at(-1), 6).map((value) =>
        svg("text", { x: x(value), y: 138, "text-anchor": "middle" }, `${value} ${unit}`))),
    terms("figures", {
      "Median": measure(spread.median, decimals, unit),
      "95th percentile": measure(spread.p95, decimals, unit),
      [`Highest, on seed ${spread.highest_seed}`]: measure(spread.highest, decimals, unit),
    }));
}

/** The rate in each bin, on an axis from `floor` to 100% that all quantities share. */
function influenceChart({ name, unit, bins, p_value, telling }, floor) {
  const [low, high] = [bins[0].low, bins.at(-1).high];
  const [x, y] = [scale(low, high, 42, 236), scale(floor, 1, 104, 10)];
  const points = bins.map((bin) => [x((bin.low + bin.high) / 2), y(bin.successes / bin.trials)]);
  const chance = p_value < 0.001 ? "p < 0.001" : `p = ${rounded(p_value, 2)}`;
  return html(telling ? "figure.influence.telling" : "figure.influence", {},
    html("figcaption", {}, html("span", {}, html("b", {}, name), unit && html("span.dim", {}, ` ${unit}`)),
      html(telling ? "span.toned" : "span.dim", {}, chance)),
    svg("svg", { viewBox: "0 0 250 126", role: "img", "aria-label": `Success against ${name}` },
      ticks(floor, 1, 3).map((rate) => [
        svg("line", { class: "gridline", x1: 42, x2: 236, y1: y(rate), y2: y(rate) }),
        svg("text", { x: 38, y: y(rate) + 4, "text-anchor": "end" }, `${rounded(rate * 100)}%`)]),
      ticks(low, high, 3).map((value) =>
        svg("text", { x: x(value), y: 120, "text-anchor": "middle" }, rounded(value))),
      svg("line", { class: "overall", x1: 42, x2: 236, y1: y(data.rate), y2: y(data.rate) }),
      svg("polyline", { class: "trend", points: points.join(" ") }),
      points.map(([cx, cy]) => svg("circle", { class: "mark", cx, cy, r: 3 })),
      bins.map(({ low, high, trials, successes, interval: [least, most] }) => svg("rect",
        { class: "band", x: x(low), width: Math.max(2, x(high) - x(low) - 1), y: y(most), height: y(least) - y(most) },
        svg("title", {}, `${rounded(low, 3)} to ${rounded(high, 3)} ${unit}: ${successes} of ${trials}, `
          + `95% interval ${percent(least)} to ${percent(most)}`)))));
}

function influenceCard() {
  const floor = Math.min(...data.influences.flatMap(({ bins }) => bins.map((bin) => bin.interval[0])));
  const charts = data.influences.map((influence) => influenceChart(influence, floor));
  const telling = data.influences.filter((influence) => influence.telling).map(({ name }) => name);
  const rest = charts.slice(INFLUENCES_SHOWN);
  const finding = telling.length ? ["Success depends on ", html("b", {}, telling.join(", ")), "."]
    : data.rate % 1 === 0 ? "Every trial ended alike, so no quantity stands out."
    : "No single quantity stands out from chance at this number of trials.";
  return html("section.card", { id: "influences" }, html("h2", {}, "Success against what varied"),
    html("p.lead", {}, finding),
    html("p.dim", {}, "Dots are the rate in bins of equally many trials, bands their 95% intervals, "
      + "and the dashed line the overall rate. The most telling comes first."),
    html("div.influences", {}, charts.slice(0, INFLUENCES_SHOWN)),
    rest.length > 0 && html("details", {}, html("summary", {}, `${rest.length} more`), html("div.influences", {}, rest)));
}

fill(document.body, {}, [
  masthead("evaluation", { tree: data.tree, cell: data.cell, ...settingsFact(data.settings) }),
  verdict(),
  data.failures.length > 0 && html("section.card", { id: "failures" },
    html("h2", {}, "Failures by node and reason"), data.failures.map(failureGroup)),
  data.influences.length > 0 && influenceCard(),
  data.trials > 0 && html("div.columns", {},
    histogram("Time", data.spreads.seconds, 2, "s"),
    histogram("Peak force", data.spreads.peak_force, 1, "N")),
  factsCard({
    "Inputs, in SI units": data.inputs,
    "The judge's medians, in SI units": data.metrics,
    "Faults that fired": Object.fromEntries(data.faults.map(({ fault, fired }, index) =>
      [`${index + 1}. ${fault}`, `in ${fired} of ${counted(data.trials, "trial")}`])),
  }),
]);
