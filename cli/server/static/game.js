// The page of a game in progress. It shows the server's state, sends steps, and asks for changes now and then.

import { RequestError, api, ask, byId, data, element, fill, followJob, icon, sleep, t } from "./common.js";
import { PositionView } from "./position.js";

const POLL_WHILE_THINKING = 60; // milliseconds
const POLL_WHILE_IDLE = 900;

let state = {};
let isSending = false;
let stepsSent = 0;
let wake = () => {};

const parts = { board: byId("board"), controls: byId("controls"), seats: byId("seats") };
const view = new PositionView(parts, (attempt) => send("play", { attempt }));

function show(update) {
  const isNew = update.revision !== state.revision;
  state = { ...state, ...update };
  if (isNew) showGame();
  showFailure(state.failure, true);
  byId("thinking").hidden = !state.thinking;
  byId("thinking-note").textContent = state.job?.note ?? t("working");
  byId("move-now").hidden = !state.job || Boolean(state.job.note);
}

function showGame() {
  const { position, log, sales, cards } = state;
  const hadFocus = parts.controls.contains(document.activeElement);
  view.show(position);
  document.querySelector("main").dataset.revision = state.revision;
  document.querySelector("main").classList.toggle("over", state.over);
  byId("status").textContent = position.status;
  fill(byId("mover"), position.seat !== null && icon(position.seats[position.seat].icon));
  fill(byId("dice"), position.dice.map(die));
  fill(byId("sale"), position.sale, state.on_sale && element("small", {}, state.on_sale.description));
  byId("refusal").textContent = byId("advice").textContent = "";
  byId("roll").hidden = !state.roll;
  if (hadFocus && state.roll) byId("roll").focus({ preventScroll: true });
  if (byId("afterwards")) byId("afterwards").hidden = !state.over;
  for (const tool of ["undo", "redo", "hint", "resign"]) byId(tool).disabled = !state[tool];

  fill(byId("news"), log.filter((entry) => entry.new).map(logEntry));
  byId("news").scrollTop = byId("news").scrollHeight;
  fill(byId("log"), log.map(logEntry).reverse());

  const cell = (value) => element("td", { class: typeof value === "number" && "number" }, String(value));
  fill(byId("sales-rows"), sales.map((row) => element("tr", {}, row.map(cell))));
  byId("sales").hidden = !sales.length;
  byId("sales").open ||= state.over;
  const card = ({ name, description }) => element("li", {}, element("b", {}, name), " ", description);
  fill(byId("shared-cards"), cards.map(card));
  byId("shared").hidden = !cards.length;
}

function die({ face, icon: drawing, chosen, spent }) {
  const kind = chosen ? "die chosen" : spent ? "die spent" : "die";
  return element("span", { class: kind, role: "img", "aria-label": face }, icon(drawing));
}

function logEntry({ text, effects, opens }) {
  return element("p", { class: opens && "opens" }, text, effects.map((effect) => element("b", {}, effect)));
}

function showFailure(text, canRetry) {
  byId("failure").hidden = !text;
  if (byId("save")) byId("save").hidden = !canRetry;
  if (byId("failure-text").textContent !== (text ?? "")) byId("failure-text").textContent = text;
}

async function send(step, body = {}) {
  if (isSending) return; // a double tap must not play for the next seat
  isSending = true;
  stepsSent += 1;
  try {
    const answer = await api(`${data.api}/${step}`, { revision: state.revision, ...body });
    show(answer);
    byId("refusal").textContent = answer.refusal ?? "";
    byId("advice").textContent = answer.note ?? "";
  } finally {
    isSending = false;
    if (state.thinking) wake();
  }
}

/** Keeps the engine playing, and follows other tabs and changes to the file. */
async function poll() {
  for (;;) {
    const pause = sleep(state.thinking ? POLL_WHILE_THINKING : POLL_WHILE_IDLE);
    await Promise.race([pause, new Promise((resolve) => (wake = resolve))]);
    if (isSending || document.hidden) continue;
    const stepsBefore = stepsSent;
    try {
      const since = `?since=${state.revision}`;
      const update = await (state.thinking ? api(`${data.api}/advance${since}`, {}) : api(data.api + since));
      if (stepsBefore === stepsSent) show(update); // otherwise it may be older than what is shown
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      showFailure(error.message, false);
      await sleep(POLL_WHILE_IDLE);
    }
  }
}

for (const step of ["roll", "undo", "redo", "save"]) byId(step)?.addEventListener("click", () => send(step));

byId("resign").addEventListener("click", async () => {
  const { revision, resign: question } = state;
  if (await ask(question, element("p", {}, question), t("resign"))) await send("resign", { revision });
});

byId("hint").addEventListener("click", async () => {
  byId("hint").disabled = true;
  try {
    const hint = await followJob(await api(`${data.api}/hint`, {}), parts.controls);
    if (hint?.revision !== state.revision) return;
    view.suggest(hint.action);
    byId("advice").textContent = hint.text;
  } finally {
    byId("hint").disabled = !state.hint;
  }
});

byId("move-now").addEventListener("click", () => state.job && api(`/api/jobs/${state.job.id}`, {}));
byId("show-rules").addEventListener("click", () => byId("rules").showModal());
document.addEventListener("visibilitychange", () => wake());

show(data.state);
poll();
