// Draws each seat's winning chance as a band, stacked from seat 1 at the bottom.
function drawGraph(nodes, seats, onPick) {
  const known = nodes.length > 1 ? nodes.filter((node) => node.chances) : [];
  byId("chart").hidden = !known.length;
  if (!known.length) return;
  let last = known[0].chances;
  const chances = nodes.map((node) => (last = node.chances ?? last));
  const x = (at) => (400 * at) / (nodes.length - 1);
  const y = (shares, seat) => 110 * (1 - shares.slice(0, seat + 1).reduce((sum, share) => sum + share));
  const bands = seats.map((_, seat) => {
    const edge = chances.map((shares, at) => `${x(at)},${y(shares, seat)}`).join(" ");
    return `<polygon points="-2,112 ${edge} 402,112" fill="${index.colours[seat]}" stroke="#22262b" stroke-width=".8"/>`;
  });
  const numbers = seats.map((_, seat) => {
    const middle = y(chances[0], seat) + 55 * chances[0][seat];
    return `<text x="5" y="${middle + 4}" font-size="11" font-weight="700" fill="#22262b">${seat + 1}</text>`;
  });
  const marked = [...nodes.keys()].filter((at) => nodes[at].turning || ["mistake", "blunder"].includes(nodes[at].judgement));
  const markers = marked.map((at) => {
    const look = nodes[at].turning ? 'class="turning" r="5" fill="#c2185b" stroke="#fff"' : 'r="2.6" fill="#fff" stroke="#22262b"';
    return `<circle cx="${x(at)}" cy="${Math.max(5, Math.min(105, y(chances[at], 0)))}" ${look}/>`;
  });
  const graph = byId("graph");
  const guides = '<path d="M0 55h400" stroke="#22262b" stroke-dasharray="2 4" opacity=".5"/><path id="cursor" stroke="#c2185b" stroke-width="2"/>';
  graph.innerHTML = [...bands.reverse(), ...numbers, guides, ...markers].join("");
  graph.onclick = (event) => {
    const { left, width } = graph.getBoundingClientRect();
    const tap = (400 * (event.clientX - left)) / width;
    const distance = (at) => Math.abs(x(at) - tap);
    // In a long game a finger covers many moves, and then it means the turning point among them.
    const near = marked.filter((at) => nodes[at].turning && distance(at) < 10).sort((a, b) => distance(a) - distance(b));
    onPick(nodes[near[0] ?? Math.round((tap / 400) * (nodes.length - 1))]);
  };
  const legend = byId("legend");
  legend.textContent = `${message("winningChances")} `;
  for (const seat of seats.keys()) legend.append(seatLabel(seat), " ");
  legend.append(createElement("span", "key", `○ ${message("mistake")}`), " ");
  legend.append(createElement("span", "key blunder", `● ${message("turningPoint")}`));
}

function moveGraphCursor(at, length) {
  byId("cursor")?.setAttribute("d", `M${(400 * at) / Math.max(1, length - 1)} 0v110`);
}
