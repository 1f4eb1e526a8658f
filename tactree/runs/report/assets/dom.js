// Building elements. A string among the children becomes a text node, never markup.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

/** `html("p.dim.lead", {title: "...", click: handler}, "text", [more], false)` */
function html(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const scale = (from0, from1, to0, to1) => (value) =>
  to0 + ((value - from0) / (from1 - from0 || 1)) * (to1 - to0);
const rounded = (value, digits = 4) => String(Number(value.toPrecision(digits)));
const measure = (value, decimals, unit) => (value == null ? "–" : `${value.toFixed(decimals)} ${unit}`);
const peakForce = ({ peak_force, peak_force_understated }) => (peak_force_understated
  ? `at least ${measure(peak_force, 1, "N")}; a reflex hid the true peak` : measure(peak_force, 1, "N"));
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** About `count` round numbers from `low` to `high`. */
function ticks(low, high, count) {
  const rough = (high - low) / count;
  if (!(rough > 0 && rough < Infinity)) return [low];
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.75);
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}

function spelled(value) {
  if (typeof value === "string") return value;
  return JSON.stringify(value, (_, each) =>
    typeof each === "number" && !Number.isInteger(each) ? Number(rounded(each)) : each);
}

/** Names with their values, as large `figures` or as a table of `facts`. */
function terms(look, values) {
  const shown = Object.entries(values).filter(([, value]) => value != null);
  return html(`dl.${look}`, {}, shown.map(([name, value]) =>
    html("div", {}, html("dt", {}, name), html("dd", {}, spelled(value)))));
}

/** A card with a table for each group that has entries. */
function factsCard(groups) {
  const filled = Object.entries(groups).filter(([, values]) => Object.keys(values ?? {}).length);
  return filled.length ? html("section.card.tables", {}, filled.map(([title, values]) =>
    html("div", {}, html("h2", {}, title), terms("facts", values)))) : null;
}

/** A place in a file. A long absolute path keeps only its end, and the rest is a tooltip. */
function placeLabel(place) {
  return html("code.dim", { title: place }, place.replace(/^\/.{12,}(?=\/[^/]+\/[^/]+$)/, "…"));
}

function masthead(kind, facts) {
  return html("header.masthead", {}, html("b", {}, `tactree ${kind}`),
    Object.entries(facts).map(([name, value]) => html("span", {}, `${name} `, html("b", {}, value))));
}

/** For a masthead: what `--set` was given, if anything. */
function settingsFact(settings) {
  const set = Object.entries(settings).map((setting) => setting.join("=")).join(", ");
  return set ? { set } : {};
}

function mockNotice(names) {
  return names.length > 0 && html("p.notice", {}, `Scripted outcomes stood in for ${names.join(", ")}.`);
}

function commandLine(text) {
  const code = html("code", {}, text);
  const copy = () => {
    getSelection().selectAllChildren(code);
    navigator.clipboard?.writeText(text).catch(() => {}); // If refused, it is at least selected.
  };
  return html("div.command", {}, code, html("button", { click: copy }, "Copy"));
}
