// What a run's page opens with: how it ended, why, and where in the file.

const OTHERS_SHOWN = 3;
const OTHERS_LISTED = 200;
const REMARKS_SHOWN = 6;

const { result, stretch } = data;
const fatal = data.incidents[data.fatal];
const endTime = fatal?.time ?? (result?.status === "aborted" ? result.seconds - stretch.skipped : data.duration);
const culprit = data.nodes.findLast((node) => node.place.text === result?.place && node.spans.length)
  ?? data.nodes.find((node) => node.place.text === result?.place);

/** The lines of the recorded file from `before` above a place to `after` below it. */
function excerpt(place, before, after) {
  const lines = data.sources[place.file]?.split(/\r\n|[\n\r\x85\u2028\u2029]/) ?? [];
  const first = Math.max(1, place.line - before);
  const shown = lines.slice(first - 1, place.line + after);
  const indent = Math.min(...shown.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  return html("div.source", {}, placeLabel(place.text),
    html("pre", {}, shown.map((line, index) =>
      html(first + index === place.line ? "div.here" : "div", {},
        html("span.dim", {}, String(first + index).padStart(4), "  "), line.slice(indent)))));
}

function jumpTo(time) {
  return html("button.link", { click: () => clock.seek(time), title: "Move the cursor there" }, `${time.toFixed(2)} s`);
}

function headline() {
  if (stretch.next) {
    return { tone: "halt", title: ["The run goes on"], sentence: `Its record continues in ${stretch.next}.` };
  }
  if (!result) {
    const running = data.nodes.findLast((node) => node.spans.at(-1)?.[2] === "running");
    return {
      tone: "halt",
      title: ["The record is cut short"],
      sentence: `It breaks off at ${data.duration.toFixed(2)} s${running ? `, in ${running.name}` : ""}. `
        + (data.loss ? `The run went on: ${data.loss}.`
          : "The process was killed or is still running, or the disk was full. How the run ended is not known."),
      place: running?.place,
    };
  }
  if (result.status !== "success") {
    const verb = result.status === "aborted" ? "Aborted" : "Failed";
    return {
      tone: "failure",
      title: [result.node ? `${verb} at ${result.node}: ` : `${verb}: `, html("span.toned", {}, result.reason)],
      sentence: result.message,
      place: fatal?.place ?? culprit?.place,
      time: endTime,
    };
  }
  if (result.goal_met === false) {
    const title = ["False success: ", html("span.toned", {}, "the goal is not met")];
    return { tone: "failure", title, sentence: "The tree reports success, and the judge disagrees." };
  }
  const sentence = result.goal_met ? "The judge agrees: the goal is met." : "The cell has no judge to confirm it.";
  return { tone: "success", title: [html("span.toned", {}, "Success")], sentence };
}

function otherFailures() {
  const others = data.incidents.filter((incident) => incident !== fatal);
  const rows = others.slice(-OTHERS_LISTED).map(({ time, node, reason, message, caught_by }) =>
    html("li.failure", {}, jumpTo(time), html("span", {}, html("b", {}, node), " ", html("span.toned", {}, reason),
      caught_by && html("span.dim", {}, `, caught by ${caught_by}`), html("div.dim", {}, message))));
  const earlier = rows.slice(0, -OTHERS_SHOWN);
  const title = result?.status === "success" ? `Recovered from ${counted(others.length, "failure")}`
    : `${counted(others.length, "other failure")} on the way`;
  return others.length > 0 && html("div", { id: "others" }, html("h2", {}, title),
    earlier.length > 0 && html("details", {}, html("summary", {}, `${earlier.length} earlier`), html("ul", {}, earlier)),
    html("ul", {}, rows.slice(-OTHERS_SHOWN)));
}

function whenFired(time) {
  if (time != null && time >= stretch.skipped) return jumpTo(time - stretch.skipped);
  return html("span.dim", {}, time == null ? "never" : "earlier");
}

function dialogue() {
  const rows = data.dialogue.map(({ time, text }) => html("li", {}, jumpTo(time), html("span", {}, text)));
  const earlier = rows.slice(0, -REMARKS_SHOWN);
  return rows.length > 0 && html("div", { id: "dialogue" }, html("h2", {}, "The operator"),
    earlier.length > 0 && html("details", {}, html("summary", {}, `${earlier.length} earlier`), html("ul", {}, earlier)),
    html("ul", {}, rows.slice(-REMARKS_SHOWN)));
}

function stretchNotice() {
  const { first, last, skipped } = stretch;
  return first > 1 && html("p.notice", { id: "stretch" },
    `This is ${first === last ? `part ${first}` : `parts ${first} to ${last}`} of a long run. `
    + `Times on this page count from ${skipped.toFixed(2)} s into it.`);
}

function injectedFaults() {
  const rows = (result?.faults ?? []).map(({ fault, place, time }) =>
    html("li", { title: place }, whenFired(time), html("span", {}, fault)));
  return rows.length > 0 && html("div", { id: "faults" }, html("h2", {}, "Injected faults"), html("ul", {}, rows));
}

function outcomeCard() {
  const { tone, title, sentence, place, time } = headline();
  return html(`section.card.verdict.${tone}`, { id: "verdict" },
    html("h1", {}, title),
    html("div.columns", {},
      html("div", {},
        html("p.lead", {}, sentence, time != null && [sentence && " · ", jumpTo(time)]),
        html("ul.unmet", {}, result?.unmet.map((goal) => html("li", {}, html("span.dim", {}, "Judge"), goal))),
        result && terms("figures", {
          "Time": measure(result.seconds, 2, "s"),
          "Peak force, over 20 ms": peakForce(result),
          "Goal": result.goal_met == null ? null : result.goal_met ? "met" : "not met",
        })),
      place && excerpt(place, 2, 3),
      otherFailures(),
      injectedFaults(),
      dialogue()),
    stretchNotice(),
    result && !data.complete && html("p.notice", {}, "The end of the record's file is missing."),
    mockNotice(data.mocked),
    result?.traceback && html("pre.traceback", {}, result.traceback));
}
