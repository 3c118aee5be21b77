// The event's page. The server draws it; this script sends the organiser's changes and fetches the parts that differ.

import { RequestError, api, ask, byId, element, sleep, t, toast } from "./common.js";

const POLL_MILLISECONDS = 3000;
const PAGE_MILLISECONDS = 15000;
let queue = Promise.resolve();

/** Runs one task after another, so that quick taps all count. A refusal is shown until the organiser closes it. */
function enqueue(task) {
  queue = queue.then(task).catch(async (error) => {
    if (!(error instanceof RequestError)) return reportError(error);
    await showDialog(t("notDone"), [], error.message.split("\n"));
    await refresh().catch(() => {});
  });
  return queue;
}

/** Shows sentences, and returns whether the answer was the button `yes`, if there is one. */
function showDialog(title, notes, lines, yes) {
  const paragraphs = [notes.map((note) => element("p", { class: "notice" }, note)), lines.map((line) => element("p", {}, line))];
  const heading = element("h2", { tabindex: -1, autofocus: true }, title); // so that a long list opens at its top
  return ask(title, [heading, paragraphs], yes, yes ? "cancel" : "close");
}

const findTable = (place) => [...document.querySelectorAll(".table")].find((table) => table.dataset.place === place);

function makeTablesScrollable() {
  for (const box of document.querySelectorAll(".scroll")) box.tabIndex = 0;
}

/** Replaces the parts of the page that have changed. The focus and what the organiser has typed stay. */
async function refresh() {
  if (!byId("heading")) return;
  const response = await fetch(location.href).catch(() => {
    throw new RequestError(t("offline"), 0);
  });
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!fresh.getElementById("heading")) return location.reload();
  const table = document.activeElement.closest(".table");
  const index = table && [...table.querySelectorAll("button")].indexOf(document.activeElement);
  for (const part of fresh.querySelectorAll("[data-version]")) {
    if (byId(part.id).dataset.version !== part.dataset.version) byId(part.id).replaceWith(part);
  }
  if (table) findTable(table.dataset.place)?.querySelectorAll("button")[index]?.focus({ preventScroll: true });
  makeTablesScrollable();
}

/** Keeps the event and, if given, the round in the address, so that the page stays on them. */
function pin(round) {
  const url = new URL(location.href);
  url.searchParams.set("event", byId("heading").dataset.event);
  if (round) url.searchParams.set("round", round);
  history.replaceState(null, "", url);
}

// The games with taps that are not saved yet. A second tap builds on the state that the first one leads to.
const ownChanges = new Map();

function changeGame(button) {
  const { place, state: shown } = button.closest(".table").dataset;
  const { choice, tag, seats } = button.dataset;
  const change = tag ? { tag, seats: JSON.parse(seats) } : { choice: Number(choice) };
  const taps = ownChanges.get(place) ?? { state: shown, waiting: 0 };
  ownChanges.set(place, taps);
  taps.waiting += 1;
  button.classList.add("saving");
  pin(byId("heading").dataset.round);
  enqueue(async () => {
    try {
      await api("/api/event/result", { event: byId("heading").dataset.event, place, state: taps.state, ...change });
      await refresh();
      taps.state = findTable(place)?.dataset.state ?? shown;
    } finally {
      button.classList.remove("saving");
      if (--taps.waiting === 0) ownChanges.delete(place);
    }
  });
}

function readForm(form) {
  const { event, revision } = byId("heading")?.dataset ?? {};
  const body = { event, revision, join: [], withdraw: [], bye: [], absent: [] };
  for (const field of form.elements) {
    if (field.dataset.player && field.value) body[field.value].push(field.dataset.player);
    else if (field.name === "join") body.join.push(...field.value.split("\n").filter((line) => line.trim()));
    else if (field.type === "checkbox") body[field.name] = field.checked;
    else if (field.type === "number") body[field.name] = Number(field.value);
    else if (field.name && (field.type !== "radio" || field.checked)) body[field.name] = field.value;
  }
  return body;
}

async function pair(form) {
  const body = readForm(form);
  const preview = await api(form.dataset.path, body);
  if (!(await showDialog(t("confirm"), preview.notes, preview.summary, t("save")))) return;
  location.assign((await api(form.dataset.path, { ...body, save: true })).url);
}

document.addEventListener("click", (event) => {
  const button = event.target.closest(".table button");
  if (button?.matches(".more")) {
    const others = button.nextElementSibling;
    others.hidden = !others.hidden;
    button.setAttribute("aria-expanded", !others.hidden);
  } else if (button) changeGame(button);
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.path) return;
  event.preventDefault();
  if (form.classList.contains("saving")) return;
  form.classList.add("saving");
  await enqueue(() => pair(form));
  form.classList.remove("saving");
});

/** Follows what other tabs and programs do to the files. */
async function followFiles() {
  for (;;) {
    await sleep(POLL_MILLISECONDS);
    await enqueue(async () => {
      try {
        if ((await api("/api/event/stamp")).stamp !== byId("heading").dataset.version) await refresh();
      } catch (error) {
        toast(error.message);
      }
    });
  }
}

/** Nobody scrolls a screen on the wall, so a long page turns by itself. */
function turnPage() {
  const isAtEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 1;
  scrollTo({ top: isAtEnd ? 0 : scrollY + 0.8 * innerHeight, behavior: "smooth" });
}

if (byId("heading")) {
  if (document.querySelector(".wall") && matchMedia("(min-width: 960px)").matches) {
    setInterval(turnPage, PAGE_MILLISECONDS);
  }
  pin();
  makeTablesScrollable();
  followFiles();
}
