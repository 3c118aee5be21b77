// The dialog that finds a game by player, game and round.

// Letter case, accents, full-width letters and the two kana make no difference.
function normalizeText(text) {
  const plain = text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "");
  return plain.replace(/[ァ-ヶ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) - 0x60));
}

// A round such as 3.2 is board 2 of round 3.
const roundOf = (tag) => tag.replace(/^(\d+)\.\d+$/, "$1");

// A query may be in English or Japanese, whatever the language of the page.
const GAME_NUMBER = /(?:\bgame|#|\bno\.|対局)\s*(\d+)(?:\s+of\s+\d+)?|第?(\d+)\s*局目?/;
const ROUND_NUMBER = /\bround\s*(\d+)|第?(\d+)\s*回戦/;
const VERSUS = /(?:^|\s)(?:vs?\.?|versus|against|and|[-–—&])(?=\s|$)|(?<![a-z])vs(?![a-z])|対/;
const wordsOf = (text) => text.split(/[\s,、・]+/).filter(Boolean);

// Typed text may leave out the spaces of a name. Japanese names are searched as if they had none.
function nameHas(name, word) {
  const parts = wordsOf(name);
  if (/[^\p{ASCII}]/u.test(word)) return parts.join("").includes(word);
  return parts.some((part, at) => part.includes(word) || parts.slice(at).join("").startsWith(word));
}

// In "Dave vs Eva", each side must be a different player.
function sidesMatch([side, ...others], names) {
  if (!side) return true;
  return names.some(
    (name, seat) => side.every((word) => nameHas(name, word)) && sidesMatch(others, names.filter((_, at) => at !== seat)),
  );
}

function matches(query, row, number) {
  const names = row.names.map(normalizeText);
  // The query may be a name that only looks like a phrase, such as "Game 2 bot" or "対馬".
  if (names.some((name) => ` ${name}`.includes(` ${query}`))) return true;
  for (const [pattern, value] of [[GAME_NUMBER, number], [ROUND_NUMBER, roundOf(row.round)]]) {
    const found = query.match(pattern);
    if (found && Number(found[1] ?? found[2]) !== Number(value)) return false;
    query = query.replace(pattern, " ");
  }
  const isOther = (word) => word !== String(number) && word !== `${number}.`;
  const sides = query.split(VERSUS).map((side) => wordsOf(side).filter(isOther)).filter((side) => side.length);
  if (sides.length > 1) return sidesMatch(sides, names);
  return sides.flat().every((word) => names.some((name) => nameHas(name, word)));
}

function openSearch() {
  if (records.length < 2) return;
  if (!byId("by-game").length) {
    addOptions("by-game", index.games.map((row) => row.game));
    addOptions("by-round", index.games.map((row) => roundOf(row.round)));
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

function addOptions(id, values) {
  const choices = [...new Set(values)].filter(Boolean).sort(new Intl.Collator(document.documentElement.lang, { numeric: true }).compare);
  byId(id).append(new Option(message("all"), ""), ...choices.map((choice) => new Option(choice, choice)));
}

function listGames() {
  const query = normalizeText(byId("by-player").value).trim();
  const wantedGame = byId("by-game").value;
  const wantedRound = byId("by-round").value;
  const found = clearElement("found");
  index.games.forEach((row, at) => {
    const { names, game: name, round, result } = row;
    const number = at + 1;
    if (!matches(query, row, number)) return;
    if ((wantedGame && name !== wantedGame) || (wantedRound && roundOf(round) !== wantedRound)) return;
    const link = addElement(found, "a", "", `${number}. `);
    addTitle(link, names);
    addElement(link, "p", "note", [name, round && message("round", { number: round }), result].filter(Boolean).join(" · "));
    link.href = `#game=${number}`;
    if (number === gameNumber) link.setAttribute("aria-current", "true");
    link.onclick = (event) => {
      event.preventDefault();
      byId("search").close();
      goToGame(number);
    };
  });
  byId("count").textContent = message("gamesFound", { number: found.childElementCount, total: records.length });
}
