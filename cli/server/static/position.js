// A position that can be played: the board, the pieces in hand, buttons for other actions, and the seats.
// It only matches taps against the actions that the server listed.

import { Board } from "./board.js";
import { element, fill, icon, t } from "./common.js";

export class PositionView {
  #parts;
  #onAttempt;
  #view = null;
  #piece = null; // picked from the hand
  #origin = null; // picked on the board
  #marks = {};
  #hint = null;
  #hand = element("div", { class: "hand" });
  #buttons = element("div", { class: "choices" });
  #note = element("p", { class: "note", role: "status" });

  /**
   * `parts` has the elements to fill: board, controls, and optionally seats.
   * `onAttempt` gets what positions.read_attempt takes, also for an illegal move, so that the server can say why.
   */
  constructor(parts, onAttempt) {
    this.#parts = parts;
    this.#onAttempt = onAttempt;
    this.board = new Board(parts.board, {
      onTap: (square) => this.#tap(square),
      onDrag: (from, to) => this.#drag(from, to),
    });
    parts.controls.append(this.#hand, this.#buttons, this.#note);
    parts.board.addEventListener("keydown", (event) => this.#pressKey(event));
  }

  /** Shows what positions.position_json returned. `marks` are as for Board.mark. */
  show(view, marks = {}) {
    const pieces = [...new Set(view.actions.map((action) => action.piece).filter(Boolean))];
    this.#view = view;
    this.#marks = marks;
    this.#origin = this.#hint = null;
    this.#piece = pieces.length === 1 ? pieces[0] : null;
    this.board.show(view.board);
    if (this.#parts.seats) fill(this.#parts.seats, view.seats.map((seat, at) => seatPanel(seat, at === view.seat)));
    this.#update();
  }

  /** Points out a legal action, given by its text. */
  suggest(text) {
    this.#hint = this.#view.actions.find((action) => action.text === text) ?? null;
    this.#piece = this.#hint?.piece ?? this.#piece;
    this.#origin = null;
    this.#update();
  }

  /** Returns the actions on the board that fit what has been picked so far. */
  #candidates() {
    const fits = (action) => action.to && (action.piece ?? null) === this.#piece;
    return this.#view.actions.filter((action) => fits(action) && (action.from ?? null) === this.#origin);
  }

  #from(square) {
    return this.#view.actions.filter((action) => action.from === square);
  }

  #tap(square) {
    const matches = this.#candidates().filter((action) => action.to === square);
    const moves = this.#from(square);
    const { label, pieces } = this.board.square(square);
    const hasMoves = this.#view.actions.some((action) => action.from);
    if (matches.length && !(moves.length && !this.#origin)) return this.#choose(matches);
    if (moves.length === 1 && moves[0].direct) return this.#choose(moves);
    if (square === this.#origin) this.#origin = null;
    else if (moves.length) [this.#origin, this.#piece] = [square, null];
    else if (this.#origin || this.#piece) return this.#attempt({ piece: this.#piece, from: this.#origin, to: square });
    else if (hasMoves && pieces) this.#origin = square; // it cannot move, and trying will tell why
    else if (this.#view.hand.length) return this.#update(t("pickPiece"));
    else if (!hasMoves && this.#candidates().length) return this.#attempt({ to: square });
    this.#update(pieces ? label : "");
  }

  #drag(from, to) {
    if (!this.#view.actions.some((action) => action.from)) return;
    const matches = this.#from(from).filter((action) => action.to === to);
    if (matches.length) this.#choose(matches);
    else this.#attempt({ from, to });
  }

  /** Plays the action, or offers buttons if several actions join the same squares. */
  #choose(actions) {
    if (actions.length === 1) return this.#attempt({ text: actions[0].text });
    fill(this.#buttons, actions.map((action) => this.#button({ ...action, label: action.name })));
    this.#buttons.firstChild.focus();
  }

  #attempt(attempt) {
    this.#origin = null;
    this.#update();
    this.#onAttempt(attempt);
  }

  #pick(piece) {
    this.#piece = piece;
    this.#origin = null;
    this.#update();
  }

  #pressKey(event) {
    const letter = event.key.toUpperCase();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Escape") this.#pick(null);
    else if (this.#view.hand.some(({ piece }) => piece === letter)) this.#pick(letter);
  }

  #update(note = "") {
    const { actions, hand, amount, notes } = this.#view;
    const hadFocus = this.#parts.controls.contains(document.activeElement);
    this.board.mark({
      ...this.#marks,
      selected: [this.#origin],
      target: this.#candidates().map((action) => action.to),
      movable: this.#origin ? [] : actions.map((action) => action.from),
      hint: [...(this.#marks.hint ?? []), this.#hint?.from, this.#hint?.to],
    });
    fill(this.#hand, hand.map((piece) => this.#pieceButton(piece)));
    const labelled = actions.filter((action) => action.label);
    fill(this.#buttons, labelled.map((action) => this.#button(action)), amount && this.#amountForm(amount));
    this.#note.textContent = note || notes.join(" ");
    if (hadFocus) {
      const next = this.#hand.querySelector("[aria-pressed=true]") ?? this.#parts.controls.querySelector("button");
      next?.focus({ preventScroll: true });
    }
  }

  #pieceButton({ piece, name, count, icon: drawing }) {
    const isPlayable = this.#view.actions.some((action) => action.piece === piece);
    const attributes = {
      class: isPlayable ? "piece" : "piece unplayable",
      "data-piece": piece,
      "aria-pressed": String(piece === this.#piece),
      "aria-label": `${name} ${count}`,
      title: name,
      onclick: () => this.#pick(piece),
    };
    return element("button", attributes, icon(drawing), element("span", { class: "count" }, count));
  }

  #button({ text, name, label, icons, description }) {
    const kinds = [icons && "dice", description && "described", text === this.#hint?.text && "hinted"];
    const attributes = {
      class: kinds.filter(Boolean).join(" "),
      "data-action": text,
      "aria-label": !description && name,
      onclick: () => this.#attempt({ text }),
    };
    return element("button", attributes, icons?.map(icon) ?? label, description && element("small", {}, description));
  }

  #amountForm({ prefix, label }) {
    const field = element("input", {
      inputmode: "numeric",
      required: true,
      placeholder: t("amount"),
      "aria-label": t("amount"),
    });
    const onsubmit = (event) => {
      event.preventDefault();
      this.#attempt({ text: prefix + field.value.trim() });
    };
    return element("form", { class: "row amount", onsubmit }, field, element("button", {}, label));
  }
}

function seatPanel({ name, side, icon: badge, facts, score, hand, cards, spare }, isActive) {
  const piece = (held) =>
    element("span", { role: "img", "aria-label": `${held.name} ${held.count}` }, icon(held.icon), held.count);
  const card = (held) => element("li", {}, element("b", {}, held.name), " ", held.description);
  return element(
    "div",
    { class: "seat", "aria-current": isActive && "true" },
    icon(badge),
    element(
      "div",
      { class: "seat-text" },
      element("b", { class: "seat-name" }, name, " ", side && element("small", {}, side)),
      element("span", { class: "facts" }, facts.join(" · ")),
      hand.length && element("span", { class: "held" }, hand.map(piece)),
    ),
    spare && element("span", { class: "spare", role: "img", "aria-label": spare.label }, icon(spare.icon)),
    score && element("b", { class: "score" }, score),
    cards.length && element("ul", { class: "cards" }, cards.map(card)),
  );
}
