const byId = (id) => document.getElementById(id);
const index = JSON.parse(byId("index").textContent);
const records = document.querySelectorAll("script.record");
let game, mainLine, current;

// Words from a record only ever go in as text.
function add(parent, tag, className, words = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: words }));
}

// A node is a position: its parent's parts, with `changes` toggled.
function buildLine([comments, moves], start, into, branch) {
  for (const words of comments) add(into, "p", "comment", words);
  const nodes = [];
  let row = null;
  for (const [label, changes, extras = {}] of moves) {
    const node = { label, changes, ...extras, parent: nodes.at(-1) ?? start, branch };
    if (nodes.length) node.parent.next = node;
    nodes.push(node);
    const opensRound = extras.number && extras.number !== "|";
    if (!row || (opensRound && !branch)) row = add(into, "div", "round");
    if (extras.number) add(row, "span", opensRound ? "number" : "bar", extras.number);
    const fault = { "??": " blunder", "?": " mistake", "?!": " slip" }[label.match(/[?!]+/)?.[0]] ?? "";
    node.button = add(row, "button", "move" + fault, label);
    node.button.tabIndex = -1;
    node.button.onclick = () => show(node);
    for (const words of extras.comments ?? []) add(into, "p", "comment", words);
    const others = (extras.variations ?? []).map((line) => buildLine(line, node.parent, add(into, "div", "variation"), node)[0]);
    [node, ...others.filter(Boolean)].forEach((each, at, all) => (each.other = all[at + 1] ?? each.other));
    if (extras.comments || extras.variations) row = null;
  }
  return nodes;
}

function openGame(number) {
  if (!records[number]) return;
  game = JSON.parse(records[number].textContent);
  byId("games").value = number;
  document.title = byId("title").textContent = game.title;
  byId("about").textContent = game.about;
  byId("picture").setAttribute("viewBox", `0 0 ${game.size.join(" ")}`);
  byId("moves").replaceChildren();
  const start = { changes: game.start };
  mainLine = [start, ...buildLine(game.line, start, byId("moves"), null)];
  start.next = mainLine[1];
  add(byId("moves"), "p", "verdict", game.verdict);
  for (const words of game.closing) add(byId("moves"), "p", "comment", words);
  drawGraph(mainLine, game.seats, show);
  show(mainLine.at(-1));
  byId("moves").scrollTop = 0;
}

function show(node) {
  if (!node) return;
  const parts = new Set();
  for (let at = node; at; at = at.parent) for (const part of at.changes) parts.delete(part) || parts.add(part);
  const layers = [...parts].map((part) => index.parts[part]).sort((a, b) => a[0] - b[0]);
  byId("board").innerHTML = layers.map(([, svg]) => svg).join(""); // escaped where it was drawn
  current?.button?.removeAttribute("aria-current");
  current = node;
  node.button?.setAttribute("aria-current", "step");
  keepInView(node.button);
  const chances = node.chances?.map((share, seat) => `${game.seats[seat]} ${Math.round(100 * share)}%`).join(", ");
  const margin = node.margin === undefined ? "" : `${node.margin > 0 ? "+" : ""}${node.margin} points`;
  const words = node === mainLine.at(-1) ? [game.verdict] : [node.label ?? "Start", margin, chances];
  byId("status").textContent = words.filter(Boolean).join(" · ");
  byId("picture").setAttribute("aria-label", `The position: ${byId("status").textContent}`);
  while (node.branch) node = node.branch;
  markGraph(mainLine.indexOf(node), mainLine.length);
}

// Only the list scrolls, so that on a phone the board stays where it is.
function keepInView(button) {
  const list = byId("moves");
  const top = button ? button.offsetTop : 0;
  if (top < list.scrollTop || top > list.scrollTop + list.clientHeight - 90) list.scrollTop = top - list.clientHeight / 3;
}

const steps = {
  first: () => show(mainLine[0]),
  back: () => show(current.parent),
  next: () => show(current.next),
  last: () => show(mainLine.at(-1)),
};
const keys = {
  Home: steps.first,
  ArrowLeft: steps.back,
  ArrowRight: steps.next,
  End: steps.last,
  ArrowDown: () => show(current.other),
  ArrowUp: () => show(current.branch),
  "[": () => openGame(Number(byId("games").value) - 1),
  "]": () => openGame(Number(byId("games").value) + 1),
};
for (const [id, step] of Object.entries(steps)) byId(id).onclick = step;
document.addEventListener("keydown", (event) => {
  const choosing = event.target === byId("games") && ["ArrowUp", "ArrowDown"].includes(event.key);
  if (!keys[event.key] || choosing || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  keys[event.key]();
});
byId("games").append(...index.titles.map((title, number) => new Option(title, number)));
byId("games").hidden = records.length < 2;
byId("games").onchange = (event) => openGame(Number(event.target.value));
openGame(0);
