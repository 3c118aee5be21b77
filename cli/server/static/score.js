// Entering a real board. The entry lives here and in local storage. The server draws it, scores it and saves it.

import { Board } from "./board.js";
import { RequestError, api, byId, data, element, fill, followJob, icon, t } from "./common.js";

const STORAGE_KEY = "kifu-score";
const EMPTY = data.empty[0];
const UNDO_STEPS = 200;
const CENTRE = 0.42; // A drag must pass this near a square's centre, so that a diagonal one spares the squares beside it.

const optionFields = [...document.querySelectorAll("[data-option]")];
const playerFields = [...document.querySelectorAll("[data-player]")];
const optionsSummary = byId("changed").textContent;
const pieces = new Map(data.pieces.map((piece) => [piece.letter, piece]));
const squareNames = data.board.squares.map((square) => square.name);

// `picked` is the letter that a tap places. `confirmed` has the cells that the player says are the right way round.
const entry = { cells: data.empty, picked: data.pieces[0].letter, history: [], options: {}, players: [] };
Object.assign(entry, JSON.parse(localStorage.getItem(STORAGE_KEY)));

let result = null;
let version = 0; // counts the changes, so that an answer about an earlier entry is dropped
let isRefreshing = false;
let drag = null;
let hasDragged = false; // a drag that returns to its first square ends in a click, which is no tap

const board = new Board(byId("board"), { onTap: tap });

const leftToPlace = ({ supply, counts }) => supply - [...entry.cells].filter((cell) => counts.includes(cell)).length;
const isFull = () => data.pieces.every((piece) => piece.is_optional || leftToPlace(piece) <= 0);
const cellAt = (square) => entry.cells[squareNames.indexOf(square)];
const store = () => localStorage.setItem(STORAGE_KEY, JSON.stringify(entry));

function request() {
  const { cells, options, players, confirmed } = entry;
  return { cells, options, players, is_oriented: confirmed === cells };
}

// Editing

function rememberForUndo() {
  entry.history = [...entry.history.slice(-UNDO_STEPS), { cells: entry.cells, picked: entry.picked }];
}

function setCells(cells) {
  Object.assign(entry, { cells, wantsScore: false, savedAs: null });
  update();
}

/** Puts a letter on a square. Once none of that piece is left, the next piece is picked, which saves a tap. */
function place(square, letter) {
  const piece = pieces.get(letter);
  const cells = [...(piece?.supply === 1 ? entry.cells.replace(letter, EMPTY) : entry.cells)];
  cells[squareNames.indexOf(square)] = letter;
  entry.cells = cells.join("");
  if (piece && leftToPlace(piece) <= 0) {
    const index = data.pieces.indexOf(piece);
    const following = [...data.pieces.slice(index), ...data.pieces.slice(0, index)];
    const next = following.find((other) => other.is_optional === piece.is_optional && leftToPlace(other) > 0);
    entry.picked = next?.letter ?? letter;
  }
  setCells(entry.cells);
}

function tap(square) {
  if (hasDragged || (entry.picked === EMPTY && cellAt(square) === EMPTY)) return;
  rememberForUndo();
  place(square, cellAt(square) === entry.picked ? EMPTY : entry.picked);
}

function pick(letter) {
  entry.picked = letter;
  store();
  showPalette(true);
}

/** A drag fills only empty squares, and ends when its piece runs out. One undo takes all of it back. */
function dragOver(square) {
  const piece = pieces.get(drag.letter);
  if (piece ? cellAt(square) !== EMPTY || leftToPlace(piece) <= 0 : cellAt(square) === EMPTY) return;
  if (!drag.hasPlaced) rememberForUndo();
  drag.hasPlaced = true;
  place(square, drag.letter);
}

function squareCentredAt(x, y) {
  const button = document.elementFromPoint(x, y)?.closest("[data-square]");
  if (!button) return null;
  const { left, top, width } = button.getBoundingClientRect();
  return Math.hypot(x - left - width / 2, y - top - width / 2) < CENTRE * width ? button.dataset.square : null;
}

board.root.addEventListener("pointerdown", ({ target, clientX: x, clientY: y, isPrimary, button }) => {
  const start = target.dataset.square;
  hasDragged = false;
  drag = start && isPrimary && button === 0 ? { start, x, y, letter: entry.picked } : null;
});

board.root.addEventListener("pointermove", ({ clientX: x, clientY: y }) => {
  if (!drag) return;
  // A quick drag reports few points, so the line between them is followed too.
  const steps = Math.ceil(Math.hypot(x - drag.x, y - drag.y) / 8);
  for (let step = 1; step <= steps; step += 1) {
    const square = squareCentredAt(drag.x + ((x - drag.x) * step) / steps, drag.y + ((y - drag.y) * step) / steps);
    if (!square || square === drag.start) continue;
    hasDragged = true;
    [drag.start, square].forEach(dragOver);
  }
  Object.assign(drag, { x, y });
});

for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (drag = null));

// Showing

function pieceButton({ letter, icon: drawing }) {
  const attributes = { class: "piece", "data-piece": letter, onclick: () => pick(letter) };
  return element("button", attributes, icon(drawing), element("span", { class: "count" }));
}

function showPalette(wasJustPicked = false) {
  for (const button of document.querySelectorAll("[data-piece]")) {
    const piece = pieces.get(button.dataset.piece);
    const count = leftToPlace(piece);
    button.ariaPressed = piece.letter === entry.picked;
    button.ariaLabel = button.title = t("pieceLeft", { piece: piece.name, count });
    button.lastChild.textContent = count || "✓";
    button.lastChild.className = `count ${count < 0 ? "surplus" : count ? "" : "done"}`;
  }
  const piece = pieces.get(entry.picked);
  const isComplete = piece && isFull() && leftToPlace(piece) <= 0 && !wasJustPicked;
  byId("prompt").textContent = isComplete ? t("complete") : (piece?.prompt ?? t("erase"));
  byId("erase").ariaPressed = !piece;
  byId("undo").disabled = !entry.history.length;
  byId("clear").disabled = byId("check").disabled = entry.cells === data.empty;
  const changed = Object.entries(entry.options).map(([name, value]) => `${name}=${value}`);
  byId("changed").textContent = changed.join(", ") || optionsSummary;
}

function sumPanel({ name, icon: badge, sum, score }, seat) {
  const text = [element("b", {}, name), element("span", { class: "facts" }, sum)];
  return element(
    "div",
    { class: "seat", "aria-current": result.winners.includes(seat) && "true" },
    icon(badge),
    element("div", { class: "seat-text" }, text),
    element("b", { class: "score" }, score),
  );
}

function showResult(shown) {
  result = shown;
  if (result.board) board.show(result.board);
  for (const id of ["verdict", "refusal", "obstacle"]) byId(id).textContent = result[id] ?? "";
  byId("verdict").classList.toggle("decided", Boolean(result.winners?.length));
  fill(byId("doubts"), result.doubts?.map((doubt) => element("p", { class: "notice error" }, doubt)));
  fill(byId("sums"), result.sums?.map(sumPanel));
  byId("orientation").hidden = !result.turned;
  showSaving();
}

function showSaving() {
  byId("save").hidden = !result?.verdict || Boolean(result.obstacle || entry.savedAs);
  byId("saved").hidden = !result?.verdict || !entry.savedAs;
  byId("saved").textContent = t("saved", { path: entry.savedAs });
  byId("saved").href = `/game/${encodeURIComponent(entry.savedAs)}`;
}

/** Dims the result and turns its buttons off, while it belongs to an earlier entry. */
function setBusy(isBusy) {
  byId("result").ariaBusy = isBusy;
  for (const button of byId("result").querySelectorAll("button")) button.disabled = isBusy;
}

async function fetchResult() {
  if (!isFull() && !entry.wantsScore) return {};
  try {
    return (await followJob(await api("/api/score/check", request()), byId("progress"))) ?? {};
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    return { refusal: error.message };
  }
}

/** Stores the entry, and has it drawn and scored. However fast the taps come, one request is under way at a time. */
async function update() {
  version += 1;
  store();
  showPalette();
  setBusy(true);
  if (isRefreshing) return;
  isRefreshing = true;
  try {
    for (let shown = 0; shown !== version; ) {
      shown = version;
      const drawing = await api("/api/score/draw", request());
      board.show(drawing.board);
      byId("fen").textContent = drawing.fen;
      if (shown !== version) continue;
      const answer = await fetchResult();
      if (shown === version) showResult(answer);
    }
  } catch (error) {
    showResult({});
    throw error;
  } finally {
    isRefreshing = false;
    setBusy(false);
  }
}

// The buttons and fields

function undo() {
  if (!entry.history.length) return;
  const { cells, picked } = entry.history.pop();
  entry.picked = picked;
  setCells(cells);
}

function readFields() {
  const filled = optionFields.filter((field) => field.value.trim());
  entry.options = Object.fromEntries(filled.map((field) => [field.dataset.option, field.value.trim()]));
  entry.players = playerFields.map((field) => field.value);
  entry.savedAs = null;
  update();
}

const clickHandlers = {
  undo,
  erase: () => pick(EMPTY),
  clear() {
    rememberForUndo();
    entry.picked = data.pieces[0].letter;
    setCells(data.empty);
  },
  check() {
    entry.wantsScore = true;
    update();
  },
  turn() {
    rememberForUndo();
    Object.assign(entry, { cells: result.turned, wantsScore: true });
    byId("verdict").focus();
    update();
  },
  keep() {
    entry.confirmed = entry.cells;
    byId("verdict").focus();
    update();
  },
  async save() {
    const savedVersion = version;
    setBusy(true);
    try {
      const saved = await followJob(await api("/api/score/save", request()), byId("progress"));
      if (savedVersion === version) entry.savedAs = saved?.name;
      store();
      showSaving();
      byId("saved").focus();
    } finally {
      setBusy(isRefreshing);
    }
  },
  "show-rules": () => byId("rules").showModal(),
};
for (const [id, handler] of Object.entries(clickHandlers)) byId(id).addEventListener("click", handler);
byId("settings").addEventListener("input", readFields);

// On the board, a letter places that piece as in a FEN: a capital for White, and lower case for Black.
board.root.addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey }) => {
  hasDragged = false;
  const letter = ["Delete", "Backspace"].includes(key) ? EMPTY : key;
  if (ctrlKey || metaKey || altKey || !(pieces.has(letter) || letter === EMPTY)) return;
  rememberForUndo();
  place(target.dataset.square, letter);
});
addEventListener("keydown", ({ key, target, ctrlKey, metaKey }) => {
  if (key === "z" && (ctrlKey || metaKey) && !target.matches("input")) undo();
});

fill(byId("palette"), data.pieces.filter((piece) => !piece.is_optional).map(pieceButton));
fill(byId("optional-palette"), data.pieces.filter((piece) => piece.is_optional).map(pieceButton));
for (const field of optionFields) field.value = entry.options[field.dataset.option] ?? "";
playerFields.forEach((field, seat) => (field.value = entry.players[seat] ?? ""));
board.show(data.board);
update();
