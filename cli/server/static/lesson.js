// A lesson. The address holds the number of the step, so a reload or a change of language keeps the place.

import { api, byId, data, element, fill, icon, t } from "./common.js";
import { PositionView } from "./position.js";

const main = document.querySelector("main");
const total = data.steps.length;

let number = 0;
let state = {};
let isSending = false;

const view = new PositionView({ board: byId("board"), controls: byId("controls"), seats: byId("seats") }, attempt);

function show(answer) {
  state = answer;
  const { position, success, refusal } = state;
  view.show(position, { hint: state.focus, bad: state.refused ?? [] });
  main.classList.toggle("solved", Boolean(success));
  const die = ({ face, icon: drawing }) => element("span", { role: "img", "aria-label": face }, icon(drawing));
  fill(byId("dice"), position.dice.map(die));
  fill(byId("news"), state.events.map((event) => element("p", {}, event)));
  byId("refusal").textContent = refusal ?? "";
  byId("success").textContent = success ?? "";
  byId("roll").hidden = !state.roll;
  byId("hint").disabled = Boolean(success || state.roll);
  byId("again").disabled = !state.played.length;
  byId("next").hidden = !success || number === total;
  byId("first-game").hidden = !success || number < total;
  if (success) byId(number < total ? "next" : "first-game").focus({ preventScroll: true });
  if (success || refusal) byId("feedback").scrollIntoView({ block: "nearest" });
}

async function attempt(move) {
  if (isSending) return;
  isSending = true;
  const sentFor = number;
  try {
    const answer = await api(`${data.api}/${number}`, { played: state.played, attempt: move });
    if (sentFor !== number) return;
    show(answer);
    // The piece stays picked, so that the learner can try it on another square.
    const piece = move.piece ?? state.position.actions.find((action) => action.text === move.text)?.piece;
    if (answer.refusal && piece) document.querySelector(`[data-piece="${piece}"]`)?.click();
  } finally {
    isSending = false;
  }
}

function numberInAddress() {
  const wanted = Number(location.hash.slice(1));
  return data.steps[wanted - 1] ? wanted : 1;
}

async function openStep() {
  const wanted = numberInAddress();
  const answer = await api(`${data.api}/${wanted}`, {});
  if (wanted !== numberInAddress()) return;
  if (number) byId("title").focus({ preventScroll: true });
  main.dataset.step = number = wanted;
  for (const id of ["title", "explanation", "task"]) byId(id).textContent = data.steps[number - 1][id];
  byId("count").textContent = `${number} / ${total}`;
  fill(byId("steps"), data.steps.map(stepLink));
  show(answer);
  scrollTo(0, 0);
}

function stepLink({ title }, index) {
  const label = t("step", { number: index + 1, total, title });
  const attributes = { href: `#${index + 1}`, title, "aria-label": label, "aria-current": index + 1 === number && "step" };
  return element("a", attributes, String(index + 1));
}

const clickHandlers = {
  roll: () => attempt({ text: state.roll }),
  next: () => (location.hash = number + 1),
  again: openStep,
  async hint() {
    view.suggest((await api(`${data.api}/${number}/hint`, { played: state.played })).action);
    scrollTo(0, 0);
  },
  async "first-game"() {
    if (isSending) return;
    isSending = true;
    try {
      location.href = (await api("/api/games", { game: data.game, players: [{}, { level: 1 }] })).url;
    } finally {
      isSending = false;
    }
  },
  "show-rules": () => byId("rules").showModal(),
};
for (const [id, handler] of Object.entries(clickHandlers)) byId(id).addEventListener("click", handler);
addEventListener("hashchange", openStep);
openStep();
