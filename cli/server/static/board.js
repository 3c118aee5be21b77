// A board that the server has drawn, with a button over each square. It knows no rules.

import { element, fill, t } from "./common.js";

const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Board {
  #drawing = element("div", { class: "board-drawing" });
  #grid = element("div", { role: "group", "aria-label": t("board") });
  #buttons = new Map();
  #view = null;

  /** `onTap(square)` gets the name of a square. Dragging with the mouse calls `onDrag(from, to)`. */
  constructor(container, { onTap = () => {}, onDrag = () => {} } = {}) {
    this.root = element("div", { class: "board" }, this.#drawing, this.#grid);
    container.append(this.root);
    const squareOf = (event) => event.target.dataset.square;
    let pressed = null;
    this.#grid.addEventListener("click", (event) => squareOf(event) && onTap(squareOf(event)));
    this.#grid.addEventListener("pointerdown", (event) => (pressed = squareOf(event)));
    this.#grid.addEventListener("pointerup", (event) => {
      if (pressed && pressed !== squareOf(event)) onDrag(pressed, squareOf(event));
      pressed = null;
    });
    this.#grid.addEventListener("pointerleave", () => (pressed = null));
    this.#grid.addEventListener("keydown", (event) => this.#moveFocus(event));
    // The whole board is one stop for the Tab key.
    this.#grid.addEventListener("focusin", (event) => {
      for (const button of this.#buttons.values()) button.tabIndex = button === event.target ? 0 : -1;
    });
  }

  /** Shows what positions.board_json returned, without marks. The buttons stay, so the keyboard keeps its place. */
  show(view) {
    const hasNewShape = String(view?.size) !== String(this.#view?.size);
    this.#view = view;
    this.root.hidden = !view;
    if (!view) return;
    this.#drawing.innerHTML = view.svg;
    if (hasNewShape) this.#placeButtons();
    this.mark({});
  }

  /** Replaces all marks, as in {selected: ["e4"]}. The kinds: selected, target, movable, hint, good and bad. */
  mark(marks) {
    for (const { name, label, pieces, shaded } of this.#view?.squares ?? []) {
      const kinds = Object.keys(marks).filter((kind) => marks[kind].includes(name));
      const button = this.#buttons.get(name);
      button.className = ["square", pieces ? "occupied" : shaded ? "shaded" : "", ...kinds].join(" ");
      button.title = label;
      const isOffered = kinds.includes("target") || kinds.includes("movable");
      button.ariaLabel = isOffered ? t("legalTarget", { square: label }) : label;
    }
  }

  /** Returns the server's description of a square: its name, label and number of pieces. */
  square(name) {
    return this.#view.squares.find((square) => square.name === name);
  }

  focus(name) {
    this.#buttons.get(name)?.focus({ preventScroll: true });
  }

  #placeButtons() {
    const { size, cell, squares } = this.#view;
    const percent = (length, axis) => `${(100 * length) / size[axis]}%`;
    this.root.style.setProperty("--ratio", size[0] / size[1]);
    this.#buttons.clear();
    for (const { name, x, y } of squares) {
      const button = element("button", { "data-square": name, tabindex: this.#buttons.size ? -1 : 0 });
      const [width, height] = cell.map(percent);
      Object.assign(button.style, { left: percent(x, 0), top: percent(y, 1), width, height });
      this.#buttons.set(name, button);
    }
    fill(this.#grid, [...this.#buttons.values()]);
  }

  #moveFocus(event) {
    if (!(event.key in ARROW_KEYS)) return;
    event.preventDefault();
    const [across, down] = ARROW_KEYS[event.key].map((step, axis) => step * this.#view.cell[axis]);
    const from = this.square(event.target.dataset.square);
    this.focus(this.#view.squares.find(({ x, y }) => x === from.x + across && y === from.y + down)?.name);
  }
}
