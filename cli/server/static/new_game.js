// The form for a new game. The server checks the names and the options.

import { RequestError, api, byId, data } from "./common.js";

const form = byId("new-game");
const seats = [...form.querySelectorAll(".player")].map((row) => ({
  row,
  kind: row.querySelector("select"),
  name: row.querySelector("input"),
}));
const usualOpponent = seats.at(-1).kind.value;

function update() {
  seats.forEach(({ row, kind, name }, seat) => {
    row.hidden = seat >= Number(form.elements.seats.value);
    name.hidden = kind.value !== "person";
  });
}

form.addEventListener("change", ({ target }) => {
  if (target.name === "opponents") {
    seats.forEach(({ kind }, seat) => (kind.value = seat && target.value === "engine" ? usualOpponent : "person"));
  }
  update();
});
addEventListener("pageshow", update); // going back in the browser restores the fields

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const players = seats
    .filter(({ row }) => !row.hidden)
    .map(({ kind, name }) => (kind.value === "person" ? { name: name.value } : { level: Number(kind.value) }));
  const changed = [...form.querySelectorAll("[data-option]")].filter((field) => field.value.trim());
  const options = Object.fromEntries(changed.map((field) => [field.dataset.option, field.value]));
  byId("start").disabled = true;
  try {
    const manual_dice = form.elements.dice?.value === "manual";
    location.assign((await api("/api/games", { game: data.game, players, options, manual_dice })).url);
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    byId("error").textContent = error.message;
  } finally {
    byId("start").disabled = false;
  }
});

byId("show-rules").addEventListener("click", () => byId("rules").showModal());
