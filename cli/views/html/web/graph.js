// Each seat's winning chance as a band, stacked from seat 1 at the bottom.
function drawGraph(nodes, seats, onPick) {
  const known = nodes.filter((node) => node.chances);
  document.getElementById("chart").hidden = !known.length;
  if (!known.length) return;
  let last = known[0].chances;
  const chances = nodes.map((node) => (last = node.chances ?? last));
  const x = (at) => (400 * at) / (nodes.length - 1);
  const y = (shares, seat) => 110 * (1 - shares.slice(0, seat + 1).reduce((sum, share) => sum + share));
  const bands = seats.map((_, seat) => {
    const edge = chances.map((shares, at) => `${x(at)},${y(shares, seat)}`).join(" ");
    return `<polygon points="-2,112 ${edge} 402,112" fill="${COLOURS[seat]}" stroke="#22262b" stroke-width=".8"/>`;
  });
  const numbers = seats.map((_, seat) => {
    const middle = y(chances[0], seat) + 55 * chances[0][seat];
    return `<text x="5" y="${middle + 4}" font-size="11" font-weight="700" fill="#22262b">${seat + 1}</text>`;
  });
  const faults = nodes.map((node, at) =>
    /\?(?!!)/.test(node.label ?? "") ? `<circle cx="${x(at)}" cy="${y(chances[at], 0)}" r="2.6" fill="#fff" stroke="#22262b"/>` : "",
  );
  const graph = document.getElementById("graph");
  const guides = '<path d="M0 55h400" stroke="#22262b" stroke-dasharray="2 4" opacity=".5"/><path id="cursor" stroke="#c2185b" stroke-width="2"/>';
  graph.innerHTML = [...bands.reverse(), ...numbers, guides, ...faults].join("");
  graph.onclick = (event) => {
    const { left, width } = graph.getBoundingClientRect();
    onPick(nodes[Math.round(((event.clientX - left) / width) * (nodes.length - 1))]);
  };
  const legend = document.getElementById("legend");
  legend.textContent = "Winning chances: ";
  seats.forEach((label, seat) => {
    add(legend, "span", "swatch", seat + 1).style.background = COLOURS[seat];
    legend.append(` ${label} `);
  });
  legend.append("○ mistake");
}

function markGraph(at, length) {
  document.getElementById("cursor")?.setAttribute("d", `M${(400 * at) / Math.max(1, length - 1)} 0v110`);
}
