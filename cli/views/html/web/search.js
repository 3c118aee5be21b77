// Finding a game by player, game and round.
// Letter case, accents, full-width letters and the two kana make no difference.
function folded(words) {
  const plain = words.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "");
  return plain.replace(/[ァ-ヶ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) - 0x60));
}

// A round such as 3.2 is board 2 of round 3.
const roundOf = (tag) => tag.replace(/^(\d+)\.\d+$/, "$1");

function openSearch() {
  if (records.length < 2) return;
  if (!byId("by-game").length) {
    offerChoices("by-game", index.games.map(([, name]) => name));
    offerChoices("by-round", index.games.map(([, , round]) => roundOf(round)));
    for (const id of ["by-player", "by-game", "by-round"]) byId(id).oninput = listGames;
    byId("by-player").onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      byId("found").firstChild?.click();
    };
    byId("close").onclick = () => byId("search").close();
  }
  listGames();
  byId("search").showModal();
}

function offerChoices(id, values) {
  const choices = [...new Set(values)].filter(Boolean).sort(new Intl.Collator("en", { numeric: true }).compare);
  byId(id).append(new Option("All", ""), ...choices.map((choice) => new Option(choice, choice)));
}

function listGames() {
  const words = folded(byId("by-player").value).split(/\s+/).filter(Boolean);
  const wantedGame = byId("by-game").value;
  const wantedRound = byId("by-round").value;
  const found = emptied("found");
  index.games.forEach(([title, name, round, result], at) => {
    const number = at + 1;
    const names = folded(title).replace(/\s/g, "");
    if (!words.every((word) => names.includes(word) || word === String(number))) return;
    if ((wantedGame && name !== wantedGame) || (wantedRound && roundOf(round) !== wantedRound)) return;
    const link = add(found, "a", "", `${number}. ${title}`);
    add(link, "p", "note", [name, round && `Round ${round}`, result].filter(Boolean).join(" · "));
    link.href = `#game=${number}`;
    if (number === gameNumber) link.setAttribute("aria-current", "true");
    link.onclick = (event) => {
      event.preventDefault();
      byId("search").close();
      turnTo(number);
    };
  });
  byId("count").textContent = `${found.childElementCount} of ${records.length} games`;
}
