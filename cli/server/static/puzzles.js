// The puzzles screen. The server keeps each solution until a try or the button asks for it.

import { api, byId, t } from "./common.js";
import { followWhileOpen, showLine, stopJob } from "./lines.js";
import { PositionView } from "./position.js";

const view = new PositionView({ board: byId("board"), controls: byId("controls"), seats: byId("seats") }, tryMove);
const tally = { solved: 0, total: 0 };
// ?seed=N repeats a series of the engine's puzzles.
let seed = parseInt(new URLSearchParams(location.search).get("seed")) || Math.floor(Math.random() * 1e9);
let puzzle, job;
let waiting = []; // puzzles that have been found, and not yet shown
let skip = 0; // how many of the folder's games have been searched
let searches = 0;

function say(text, isError = false) {
  byId("answer").textContent = text;
  byId("answer").classList.toggle("error", isError);
}

/** Shows these buttons and no others. The keyboard moves on from a control that has gone. */
function offer(...ids) {
  const hadFocus = document.activeElement.closest(".choices");
  for (const id of ["again", "solution", "next"]) byId(id).hidden = !ids.includes(id);
  byId("next").classList.toggle("primary", ids.length === 1);
  if (hadFocus && ids.length) byId(ids[0]).focus({ preventScroll: true });
}

function pose(note = "") {
  view.show(puzzle.position);
  byId("task").textContent = puzzle.task;
  byId("origin").textContent = puzzle.source;
  byId("line").hidden = true;
  say(note);
  offer("solution", "next");
}

function showAnswer({ right, text, line }, isOwnWork) {
  if (!puzzle.isCounted) {
    puzzle.isCounted = true;
    tally.total += 1;
    tally.solved += right && isOwnWork;
    byId("tally").textContent = t("solved", tally);
  }
  say(text, !right);
  byId("line").hidden = false;
  byId("line").className = `line card ${right ? "good" : "bad"}`;
  byId("line-title").textContent = right ? `✓ ${t("solution")}` : `✕ ${t("yourTry")}`;
  const buttons = showLine(byId("moves"), view, line, right ? "good" : "bad");
  (right ? buttons[0] : (buttons[1] ?? buttons[0])).click();
  offer(...(right ? ["next"] : ["again", "solution", "next"]));
}

async function tryMove(attempt) {
  const asked = puzzle;
  const answer = await api(`/api/puzzles/${puzzle.key}/try`, { attempt });
  if (asked !== puzzle) return;
  if (answer.refusal) say(answer.refusal, true);
  else showAnswer(answer, true);
}

/** Shows the next puzzle. When the folder has no more, the engine's games take over. */
async function next(note = "") {
  const game = byId("source").value;
  const search = ++searches;
  if (job) stopJob(job);
  say(note);
  offer();
  try {
    if (!waiting.length) {
      job = await (game ? api("/api/puzzles/self-play", { game, seed: seed++ }) : api("/api/puzzles/folder", { skip }));
      const found = await followWhileOpen(job, byId("progress"));
      if (search !== searches) return;
      job = null;
      if (!found) return say(t("stopped"));
      [waiting, skip] = [found.puzzles, found.skip ?? skip];
    }
  } finally {
    if (search === searches) offer("next");
  }
  if (waiting.length) {
    puzzle = waiting.shift();
    pose(note);
  } else if (game) {
    say(t("noneInSelfPlay"));
  } else {
    byId("source").selectedIndex = 1;
    await next(skip ? t("noneInFolder") : "");
  }
}

byId("again").onclick = () => pose();
byId("solution").onclick = async () => showAnswer(await api(`/api/puzzles/${puzzle.key}/solution`), false);
byId("next").onclick = () => next();
byId("source").onchange = () => {
  [waiting, skip] = [[], 0];
  next();
};

view.board.show(null);
next();
