// Fills the area under the board: who did what, the comments, and buttons for variations and turning points.

// In an event's sentence, {0} stands for the first seat. A game without a narrator has no events.
function addEvents(parent, nodes) {
  for (const node of nodes) {
    for (const template of node.events.length ? node.events : [index.messages.plays]) {
      const seats = game.seats.map((_, seat) => seatLabel(seat));
      parent.append(" ", ...fillTemplate(template, { ...seats, player: seats[node.seat], move: node.label }));
    }
  }
}

// The verdict has its names in brackets, and a line does not break inside them.
function addVerdict(parent) {
  const names = (game.seats ?? []).map((name) => `(${name})`);
  for (const part of game.verdict.split(/(\([^()]*\))/)) {
    if (names.includes(part)) addElement(parent, "span", "who", part);
    else parent.append(part);
  }
}

function describe(node) {
  const isEnd = node === mainLine.at(-1);
  byId("stage").classList.toggle("aside", Boolean(node.branch));
  byId("aside").textContent = node.branch ? message("inVariation", { move: node.branch.label }) : "";
  byId("move-number").textContent = node.parent ? message("moveNumber", { number: node.round }) : message("start");
  byId("step-number").textContent = node.branch
    ? message("variation")
    : message("stepOfTotal", { number: node.place, total: mainLine.length - 1 });
  const status = clearElement("status");
  if (isEnd) addVerdict(status);
  else if (!node.parent) status.append(message("start"));
  else if (node.events.length) status.append(`${node.number} ${node.label}`);
  else status.append(seatLabel(node.seat), ` ${node.number} ${node.label}`);
  if (!isEnd) addEvaluation(addElement(status, "span", "value"), node);
  addEvents(clearElement("told"), node.parent && (isEnd || node.events.length) ? [node] : []);

  const remarks = clearElement("remarks");
  const closing = isEnd ? (game.closing ?? []) : [];
  for (const text of [...(node.opening ?? []), ...(node.comments ?? []), ...closing]) addElement(remarks, "p", "", text);

  const earlier = [];
  for (let at = node; at.parent?.parent && !at.opensTurn; at = at.parent) earlier.unshift(at.parent);
  byId("earlier").textContent = earlier.length ? message("thisTurn") : "";
  addEvents(byId("earlier"), earlier);
  addNavigation(node);
}

// The margin is seat 1's, so it stands beside that seat and not beside the one that moved.
function addEvaluation(parent, { margin, percents }) {
  const values = [...(percents ?? [])];
  if (margin !== undefined) {
    values[0] = `${values[0] ?? ""} (${message("margin", { margin: `${margin > 0 ? "+" : ""}${margin}` })})`;
  }
  if (values.length) parent.append(" · ");
  values.forEach((text, seat) => parent.append(seatLabel(seat, text, "key"), " "));
}

function addNavigation(node) {
  const ways = clearElement("ways");
  if (node.branch) {
    const back = message(node.branch.branch ? "backToVariation" : "backToGame");
    addJumpButton(ways, "leave", `↑ ${back}`, node.branch);
  }
  for (const other of node.others ?? []) addJumpButton(ways, "enter", `↓ ${message("enterVariation", { move: other.label })}`, other);
  if (!ways.firstChild && (node === mainLine[0] || node === mainLine.at(-1))) addTurningPoints(ways);
}

function addTurningPoints(parent) {
  const points = mainLine.filter((node) => node.turning);
  if (points.length) addElement(parent, "span", "note caption", message("turningPoints"));
  for (const node of points) addJumpButton(parent, node.judgement, `${node.turning} ${node.label}`, node);
}

function addJumpButton(parent, className, text, node) {
  const button = addElement(parent, "button", className, text);
  button.onclick = () => jump(node);
  return button;
}
