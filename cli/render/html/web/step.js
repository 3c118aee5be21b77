// What stands under the board: who did what, the comments, and the ways to go from here.
function addSeat(parent, seat) {
  const who = add(parent, "span", "who");
  add(who, "span", "swatch", seat + 1).style.background = COLOURS[seat];
  who.append(game.seats[seat]);
}

// A seat is named once for all that it does in a row.
function tell(parent, nodes) {
  let last;
  for (const node of nodes) {
    for (const [seat, words] of node.events) {
      if (seat !== null && seat === last) parent.append("; ");
      else if (last !== undefined) parent.append(". ");
      if (seat !== null && seat !== last) addSeat(parent, seat);
      parent.append(" ", words || `plays ${node.label}`);
      last = seat;
    }
  }
  if (last !== undefined) parent.append(".");
}

// The verdict has its names in brackets, and a line does not break inside them.
function addVerdict(parent) {
  const names = (game.seats ?? []).map((name) => `(${name})`);
  for (const part of game.verdict.split(/(\([^()]*\))/)) {
    if (names.includes(part)) add(parent, "span", "who", part);
    else parent.append(part);
  }
}

function emptied(id) {
  byId(id).replaceChildren();
  return byId(id);
}

function describe(node) {
  const ends = node === mainLine.at(-1);
  byId("stage").classList.toggle("aside", Boolean(node.branch));
  byId("aside").textContent = node.branch ? `Variation: not played. In place of ${node.branch.label}` : "";
  byId("move-number").textContent = node.parent ? `Move ${node.round}` : "Start";
  byId("step-number").textContent = node.branch ? "variation" : `step ${node.place} of ${mainLine.length - 1}`;
  const status = emptied("status");
  if (ends) addVerdict(status);
  else if (!node.parent) status.append("Start");
  else if (node.events[0][1]) status.append(`${node.number} ${node.label}`);
  else {
    addSeat(status, node.events[0][0]);
    status.append(` ${node.number} ${node.label}`);
  }
  if (!ends) addValues(add(status, "span", "value"), node);
  tell(emptied("told"), node.parent && (ends || node.events[0][1]) ? [node] : []);

  const remarks = emptied("remarks");
  const closing = ends ? (game.closing ?? []) : [];
  for (const words of [...(node.opening ?? []), ...(node.comments ?? []), ...closing]) add(remarks, "p", "", words);

  const earlier = [];
  for (let at = node; at.parent?.parent && !at.opensTurn; at = at.parent) earlier.unshift(at.parent);
  byId("earlier").textContent = earlier.length ? "This turn: " : "";
  tell(byId("earlier"), earlier);
  offerWays(node);
}

// The margin is seat 1's, so it stands beside that seat and not beside the one that moved.
function addValues(parent, { margin, percents }) {
  const values = [...(percents ?? [])];
  if (margin !== undefined) values[0] = `${values[0] ?? ""} (${margin > 0 ? "+" : ""}${margin} points)`;
  if (values.length) parent.append(" · ");
  values.forEach((words, seat) => {
    const value = add(parent, "span", "key");
    add(value, "span", "swatch", seat + 1).style.background = COLOURS[seat];
    value.append(words);
    parent.append(" ");
  });
}

function offerWays(node) {
  const ways = emptied("ways");
  if (node.branch) {
    const back = node.branch.branch ? "Back to the outer variation" : "Back to the game";
    addJump(ways, "leave", `↑ ${back}`, node.branch);
  }
  for (const other of node.others ?? []) addJump(ways, "enter", `↓ Variation: ${other.label}`, other);
  if (!ways.firstChild && (node === mainLine[0] || node === mainLine.at(-1))) offerTurningPoints(ways);
}

function offerTurningPoints(parent) {
  const points = mainLine.filter((node) => node.turning);
  if (points.length) add(parent, "span", "note caption", "Turning points");
  for (const node of points) addJump(parent, node.fault, `${node.turning} ${node.label}`, node);
}

function addJump(parent, className, words, node) {
  const button = add(parent, "button", className, words);
  button.onclick = () => jump(node);
  return button;
}
