// A review: a tab for each turning point, and one for stepping through the whole game.

import { api, byId, data, element, fill, icon, t } from "./common.js";
import { followWhileOpen, press, showLine } from "./lines.js";
import { PositionView } from "./position.js";

const view = new PositionView({ board: byId("board"), controls: element("div"), seats: byId("seats") }, () => {});
const total = data.end.count;
const paragraphs = (texts) => texts.map((text) => element("p", {}, text));
let count = total; // of the actions before the position that the whole game shows
let decision = null; // the turning point that is shown

function openTab(tab, shown) {
  decision = shown;
  for (const other of byId("tabs").children) other.ariaPressed = String(other === tab);
  byId("decision").hidden = !decision;
  byId("steps").hidden = Boolean(decision);
}

function showDecision(tab, shown) {
  openTab(tab, shown);
  count = decision.index + 1;
  byId("cost").textContent = decision.cost;
  byId("reason").textContent = decision.reason;
  const marking = (kind) => (frame) => {
    byId("legend").textContent = frame[kind].length ? t(kind, decision) : "";
    return { [kind]: frame[kind] };
  };
  // The played line also points out the square of the better move, while that is free.
  const markPlayed = (frame, length) => {
    const better = decision.better[0].square;
    const isTaken = decision.played.slice(0, length).some(({ square }) => square === better);
    return { ...marking("lost")(frame), good: isTaken ? [] : [better] };
  };
  showLine(byId("better"), view, decision.better, "good", marking("won"));
  showLine(byId("played"), view, decision.played, "bad", markPlayed);
  const [line, length] = decision.shown;
  (byId(line).children[length - 1] ?? byId(line).lastChild).click();
}

function showStep(step) {
  view.show(step.position, { good: step.better });
  byId("move").textContent = step.heading;
  fill(byId("dice"), step.position.dice.map((die) => icon(die.icon)));
  fill(byId("comments"), paragraphs(step.comments));
  byId("play-on").disabled = !step.can_retry;
}

async function goTo(wanted) {
  openTab(byId("whole"), null);
  const asked = (count = Math.max(0, Math.min(total, wanted)));
  byId("slider").value = count;
  byId("cursor").setAttribute("d", `M${(400 * count) / total} 0v70`);
  const step = await api(`${data.api}/steps/${count}`);
  if (asked === count && !decision) showStep(step);
}

function drawChart({ shares, charts, decisions }) {
  const seat = decisions[0]?.seat ?? 0;
  const point = (at) => `${(400 * at) / total} ${66 - 62 * shares[at][seat]}`;
  byId("area").setAttribute("d", `M0 70L${shares.map((_, at) => point(at)).join("L")}V70z`);
  byId("dots").setAttribute("d", decisions.map(({ index }) => `M${point(index + 1)}h0`).join(""));
  byId("chart-title").textContent = charts[seat];
  byId("chart").removeAttribute("hidden");
}

function showSummary(summary) {
  const tabs = summary.decisions.map((shown) => {
    const words = shown.move.split(" ").map((word) => [element("span", {}, word), " "]);
    return element("button", { class: "turning", onclick: (event) => showDecision(event.currentTarget, shown) }, words);
  });
  byId("tabs").prepend(...tabs);
  byId("tabs").hidden = !tabs.length;
  byId("flawless").hidden = tabs.length > 0;
  byId("download").hidden = false;
  fill(byId("players"), paragraphs(summary.players));
  drawChart(summary);
  if (tabs.length) tabs[0].click();
  else goTo(count);
}

async function review() {
  byId("stopped").hidden = true;
  let summary = await api(data.api);
  try {
    if (!summary.ready && (await followWhileOpen(await api(`${data.api}/start`, {}), byId("progress")))) {
      summary = await api(data.api);
    }
  } finally {
    byId("stopped").hidden = summary.ready;
  }
  if (summary.ready) showSummary(summary);
}

async function playFrom(actions) {
  location.assign((await api(`${data.api}/retry`, { count: actions })).url);
}

const steps = { first: () => 0, back: () => count - 1, next: () => count + 1, last: () => total };
const keys = { Home: "first", ArrowLeft: "back", ArrowRight: "next", End: "last" };
for (const [id, target] of Object.entries(steps)) byId(id).onclick = () => goTo(target());
document.addEventListener("keydown", (event) => {
  const isTaken = event.altKey || event.ctrlKey || event.metaKey || event.target.closest(".board, input");
  if (isTaken || !(event.key in keys)) return;
  event.preventDefault();
  if (!decision) return byId(keys[event.key]).click();
  // At a turning point, the keys step through the line that is shown.
  const pressed = byId("decision").querySelector(".moves [aria-pressed=true]");
  const row = pressed?.parentNode ?? byId("played");
  const back = pressed?.previousSibling ?? byId("before");
  const targets = { first: byId("before"), back, next: pressed ? pressed.nextSibling : row.firstChild, last: row.lastChild };
  targets[keys[event.key]]?.click();
});
byId("chart").onclick = (event) => {
  const { left, width } = byId("chart").getBoundingClientRect();
  goTo(Math.round((total * (event.clientX - left)) / width));
};
byId("before").ariaPressed = "false";
byId("before").onclick = () => {
  const [played, better] = [decision.played[0].square, decision.better[0].square];
  view.show(decision.position, { bad: played === better ? [] : [played], good: [better] });
  byId("legend").textContent = t("before");
  press(byId("before"));
};
byId("slider").oninput = () => goTo(byId("slider").valueAsNumber);
byId("whole").onclick = () => goTo(count);
byId("retry").onclick = () => playFrom(decision.index);
byId("play-on").onclick = () => playFrom(count);
byId("resume").onclick = review;

Object.assign(byId("slider"), { max: total, value: total });
showStep(data.end);
review();
