// The one time cursor and the one window of time that every part of a run's page follows.

const TICK = 0.01;
const SOON = 1e-6;

const clock = {
  time: 0,
  from: 0,
  to: Math.max(data.duration, TICK),
  speed: 1,
  playing: false,
  onTime: [],
  onWindow: [],

  seek(time) {
    this.time = clamp(Math.round(time / TICK) * TICK, 0, data.duration);
    if (this.time < this.from - SOON || this.time > this.to + SOON) {
      const width = this.to - this.from;
      this.show(this.time - width * (this.playing ? 0.05 : 0.5), width);
    }
    for (const follow of this.onTime) follow(this.time);
  },

  show(from, width) {
    const whole = Math.max(data.duration, TICK);
    width = Math.min(Math.max(width, 10 * TICK), whole);
    this.from = clamp(from, 0, whole - width);
    this.to = this.from + width;
    for (const follow of this.onWindow) follow();
  },

  zoom(factor, about = this.time) {
    const before = this.to - this.from;
    const width = Math.max(before * factor, 10 * TICK);
    this.show(about - ((about - this.from) * width) / before, width);
  },

  toggle() {
    this.playing = !this.playing;
    cancelAnimationFrame(this.frame);
    this.seek(this.playing && this.time >= data.duration - SOON ? 0 : this.time);
    let [owed, last] = [0, performance.now()];
    const advance = () => {
      const now = performance.now();
      [owed, last] = [owed + ((now - last) / 1000) * this.speed, now];
      const step = Math.floor(owed / TICK) * TICK;
      owed -= step;
      this.playing = this.time + step < data.duration - SOON;
      this.seek(this.time + step);
      if (this.playing) this.frame = requestAnimationFrame(advance);
    };
    if (this.playing) this.frame = requestAnimationFrame(advance);
  },
};

/** The index of the last item whose time is not after `time`, or -1. */
function lastAt(items, time, timeOf = (item) => item) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timeOf(items[middle]) <= time + SOON) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

const firedFaults = (data.result?.faults ?? [])
  .filter(({ time }) => time != null && time >= data.stretch.skipped)
  .map(({ fault, time }) => ({ fault, time: time - data.stretch.skipped }));
const ruler = svg("svg", { class: "track ruler", height: 24 });
let trackWidth = 0;
const xOf = (time) => ((time - clock.from) / (clock.to - clock.from)) * trackWidth;

function timeAt({ clientX }) {
  const { left, width } = ruler.getBoundingClientRect();
  return clock.from + clamp((clientX - left) / width, 0, 1) * (clock.to - clock.from);
}

const eventTimes = [...new Set(data.nodes.flatMap((node) =>
  node.spans.flatMap(([start, end]) => [start, end ?? start])))].sort((a, b) => a - b);
const previousEvent = () => clock.seek(eventTimes[lastAt(eventTimes, clock.time - TICK / 2)] ?? 0);
const nextEvent = () => clock.seek(eventTimes[lastAt(eventTimes, clock.time) + 1] ?? data.duration);

function transport() {
  const button = (id, title, click, text) => html("button", { id, title, click }, text);
  const play = button("play", "Play or pause (space)", () => clock.toggle(), "Play");
  const readout = html("output", { id: "time" });
  clock.onTime.push((time) => {
    readout.textContent = `${time.toFixed(2)} s`;
    const word = clock.playing ? "Pause" : "Play";
    if (play.textContent !== word) play.textContent = word;
  });
  const choose = ({ target }) => { clock.speed = Number(target.value); };
  const speed = html("select", { "aria-label": "Speed", change: choose },
    [0.1, 0.25, 1, 4].map((value) => html("option", { value }, `${value}×`)));
  speed.value = 1;
  return html("div.transport", {}, play,
    button("previous", "Previous event (,)", previousEvent, "‹"),
    button("next", "Next event (.)", nextEvent, "›"), speed, readout,
    html("span.hint.dim", {}, "Drag, or step with ← →. Shift-drag zooms."),
    button("zoom-out", "Zoom out (-)", () => clock.zoom(2), "−"),
    button("zoom-in", "Zoom in (+)", () => clock.zoom(0.5), "+"),
    button("fit", "The whole run (0)", () => clock.show(0, Infinity), "Fit"));
}

/** Rows of a label and a track, under one ruler and one cursor. */
function timeline(...rows) {
  const [cursor, selection] = [html("div.cursor"), html("div.selection")];
  const element = html("section.card.timeline", {},
    html("div.head", {}, transport(), html("div.row", {}, html("h2", {}, "Tree"), ruler)),
    html("div.rows", {}, rows, html("div.overlay", {}, selection, cursor)));
  const placeCursor = () => { cursor.style.left = `${Math.min(xOf(clock.time), trackWidth - 1)}px`; };
  clock.onTime.push(placeCursor);
  clock.onWindow.push(placeCursor, () => ruler.replaceChildren(
    ...ticks(clock.from, clock.to, trackWidth / 90).flatMap((time) => [
      svg("line", { class: "gridline", x1: xOf(time), x2: xOf(time), y1: 6, y2: 24 }),
      xOf(time) < trackWidth - 36 ? svg("text", { x: xOf(time) + 4, y: 16 }, `${time} s`) : ""]),
    ...firedFaults.map(({ fault, time }) => svg("path", { class: "fault", d: `M${xOf(time)},24l-5,-10h10z` },
      svg("title", {}, `Fault: ${fault}, at ${time.toFixed(2)} s`)))));
  new ResizeObserver(() => {
    trackWidth = ruler.getBoundingClientRect().width;
    clock.show(clock.from, clock.to - clock.from);
  }).observe(element);
  followPointer(element, selection);
  return element;
}

function followPointer(element, selection) {
  let drag = null;
  const stretch = (event) => [drag.start, timeAt(event)].sort((a, b) => a - b);
  const move = (event) => {
    if (!drag) return;
    if (!drag.zooms) return clock.seek(timeAt(event));
    const [from, to] = stretch(event).map(xOf);
    Object.assign(selection.style, { left: `${from}px`, width: `${to - from}px` });
  };
  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.target.closest(".track")) return;
    drag = { start: timeAt(event), zooms: event.shiftKey };
    element.setPointerCapture(event.pointerId);
    move(event);
  });
  element.addEventListener("pointermove", move);
  element.addEventListener("lostpointercapture", () => { [drag, selection.style.width] = [null, 0]; });
  element.addEventListener("pointerup", (event) => {
    const [from, to] = drag?.zooms ? stretch(event) : [0, 0];
    if (to - from > TICK) clock.show(from, to - from);
  });
  element.addEventListener("wheel", (event) => {
    const width = clock.to - clock.from;
    if (event.ctrlKey || event.metaKey) clock.zoom(1.01 ** clamp(event.deltaY, -40, 40), timeAt(event));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) clock.show(clock.from + (event.deltaX / trackWidth) * width, width);
    else return;
    event.preventDefault();
  }, { passive: false });
}

addEventListener("keydown", (event) => {
  const step = event.shiftKey ? 10 * TICK : TICK;
  const action = {
    " ": () => clock.toggle(),
    "ArrowLeft": () => clock.seek(clock.time - step),
    "ArrowRight": () => clock.seek(clock.time + step),
    ",": previousEvent,
    ".": nextEvent,
    "Home": () => clock.seek(0),
    "End": () => clock.seek(data.duration),
    "+": () => clock.zoom(0.5),
    "=": () => clock.zoom(0.5),
    "-": () => clock.zoom(2),
    "0": () => clock.show(0, Infinity),
  }[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("select, summary")) return;
  event.preventDefault();
  action();
});
