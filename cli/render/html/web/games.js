// Opens a game, shows its positions, and keeps the address and the keyboard in step with them.
const JUDGEMENTS = { "??": "blunder", "?": "mistake", "?!": "inaccuracy" };
let game, gameNumber, mainLine, places, current;

// Each name is an element of its own, so that a line breaks between names and not inside one.
function addTitle(parent, names) {
  if (!names.length) parent.append(message("invalidRecord"));
  names.forEach((name, seat) => {
    if (seat) parent.append(message("versus"));
    addElement(parent, "span", "who", name);
  });
}

// A node is a position: its parent's parts, with `changes` toggled.
// Its place is its number in the main line; 4.1.2 is the second step of the first variation on step 4.
function buildLine([comments, moves], start, container, branch, prefix) {
  for (const text of comments) addElement(container, "p", "comment", text);
  const nodes = [];
  let row = null;
  for (const [label, changes, description, extras = {}] of moves) {
    const [opensTurn, seat, events] = index.descriptions[description];
    const node = { label, changes, opensTurn, seat, events, ...extras, parent: nodes.at(-1) ?? start, branch };
    if (nodes.length) node.parent.next = node;
    else if (branch) node.opening = comments;
    nodes.push(node);
    node.place = prefix + nodes.length;
    places.set(node.place, node);
    const opensRound = extras.number && extras.number !== "|";
    node.round = opensRound ? parseInt(extras.number) : node.parent.round;
    node.number = opensRound ? extras.number : `${node.round}...`;
    if (!row || (opensRound && !branch)) row = addElement(container, "div", "round");
    if (extras.number) addElement(row, "span", opensRound ? "number" : "bar", extras.number);
    node.judgement = JUDGEMENTS[label.match(/[?!]+/)?.[0]] ?? "";
    node.button = addJumpButton(row, `move ${node.judgement}`, label, node);
    node.button.tabIndex = -1;
    for (const text of extras.comments ?? []) addElement(container, "p", "comment", text);
    const lines = (extras.variations ?? []).map((line, at) => {
      const block = addElement(container, "div", "variation");
      block.dataset.label = message("variation");
      return buildLine(line, node.parent, block, node, `${node.place}.${at + 1}.`);
    });
    node.others = lines.map((line) => line[0]).filter(Boolean);
    [node, ...node.others].forEach((choice, at, all) => (choice.other = all[at + 1] ?? choice.other));
    if (extras.comments || extras.variations) row = null;
  }
  return nodes;
}

function openGame(number) {
  gameNumber = number;
  game = JSON.parse(records[number - 1].textContent);
  addTitle(clearElement("title"), index.games[number - 1].names);
  document.title = byId("title").textContent;
  byId("about").textContent = game.about;
  byId("find").textContent = `${message("gameOfTotal", { number, total: records.length })} ▾`;
  const notices = clearElement("notices");
  for (const text of game.notices ?? []) addElement(notices, "p", "", text);
  byId("stage").classList.toggle("bare", !game.size);
  if (game.size) byId("picture").setAttribute("viewBox", `0 0 ${game.size.join(" ")}`);

  const moves = clearElement("moves");
  const { chances, percents, margin } = game;
  const start = { place: "0", changes: game.start ?? [], comments: game.line[0], chances, percents, margin };
  places = new Map([[start.place, start]]);
  mainLine = [start, ...buildLine(game.line, start, moves, null, "")];
  start.next = mainLine[1];
  for (const [at, round] of game.turning ?? []) mainLine[at].turning = round;
  addVerdict(addElement(moves, "p", "verdict"));
  for (const text of game.closing ?? []) addElement(moves, "p", "comment", text);
  byId("story").hidden = !game.size;
  byId("steps").hidden = mainLine.length < 2;
  addTurningPoints(clearElement("turning"));
  drawGraph(mainLine, game.seats, jump);
}

// `missing` says what the address asked for and the page does not have.
function show(node, missing = "") {
  byId("missing").textContent = missing;
  fitPicture();
  const parts = new Set();
  for (let at = node; at; at = at.parent) {
    for (const part of at.changes) if (!parts.delete(part)) parts.add(part);
  }
  const layers = [...parts].map((part) => index.parts[part]).sort((a, b) => a[0] - b[0]);
  byId("board").innerHTML = layers.map(([, svg]) => svg).join(""); // escaped where it was drawn
  current?.button?.removeAttribute("aria-current");
  current = node;
  node.button?.setAttribute("aria-current", "step");
  describe(node);
  keepInView(node.button);
  byId("picture").setAttribute("aria-label", message("position", { status: byId("status").textContent }));
  for (const [id, target] of Object.entries(steps)) byId(id).disabled = [undefined, node].includes(target());
  while (node.branch) node = node.branch;
  moveGraphCursor(mainLine.indexOf(node), mainLine.length);
}

// The picture gets the height that the heading leaves, which depends on the names and on the width of the screen.
function fitPicture() {
  byId("stage").style.setProperty("--above", `${byId("picture").getBoundingClientRect().top + scrollY}px`);
}

// Only the list scrolls, so that on a phone the board stays where it is.
function keepInView(button) {
  const list = byId("moves");
  const top = button ? button.offsetTop : 0;
  if (top < list.scrollTop || top > list.scrollTop + list.clientHeight - 90) list.scrollTop = top - list.clientHeight / 3;
}

// A single step replaces the address and a jump adds one, so that Back undoes jumps and need not retrace a game.
function updateAddress(method) {
  const address = `#game=${gameNumber}&at=${current.place}`;
  if (location.hash === address) return;
  try {
    history[method](null, "", address);
  } catch {
    // The preview of a mail or chat program may have no address to change.
  }
}

function jump(node) {
  if (!node) return;
  show(node);
  updateAddress("pushState");
  scrollTo(0, 0);
}

function goToGame(number) {
  if (!records[number - 1]) return;
  openGame(number);
  jump(mainLine.at(-1));
  byId("moves").scrollTop = 0;
}

function followAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const [wantedGame, wantedPlace] = [asked.get("game") ?? "1", asked.get("at") ?? "end"];
  const hasGame = Boolean(records[Number(wantedGame) - 1]);
  const number = hasGame ? Number(wantedGame) : 1;
  if (number !== gameNumber) openGame(number);
  const end = mainLine.at(-1);
  if (!hasGame) {
    show(end, message("missingGame", { game: wantedGame }));
  } else if (wantedPlace !== "end" && !places.has(wantedPlace)) {
    show(end, message("missingPosition", { position: wantedPlace }));
  } else {
    show(places.get(wantedPlace) ?? end);
  }
  if (!asked.has("at")) byId("moves").scrollTop = 0;
  byId("search").close();
  updateAddress("replaceState");
}

const steps = {
  first: () => mainLine[0],
  back: () => current.parent,
  next: () => current.next,
  last: () => mainLine.at(-1),
};
const step = (id) => show(steps[id]() ?? current);
const keys = {
  Home: () => step("first"),
  ArrowLeft: () => step("back"),
  ArrowRight: () => step("next"),
  End: () => step("last"),
  ArrowDown: () => jump(current.other),
  ArrowUp: () => jump(current.branch),
  "[": () => goToGame(gameNumber - 1),
  "]": () => goToGame(gameNumber + 1),
  "/": openSearch,
};
for (const id of Object.keys(steps)) {
  byId(id).onclick = () => {
    step(id);
    updateAddress("replaceState");
  };
}
document.addEventListener("keydown", (event) => {
  if (!keys[event.key] || byId("search").open || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  keys[event.key]();
  // Browsers ignore an address that changes as fast as a held key repeats.
  if (!event.repeat) updateAddress("replaceState");
});
document.addEventListener("keyup", () => updateAddress("replaceState"));
addEventListener("hashchange", followAddress);
addEventListener("resize", fitPicture);
history.scrollRestoration = "manual";
byId("find").hidden = records.length < 2;
byId("find").onclick = openSearch;
followAddress();
