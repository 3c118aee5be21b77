// The page on which a guest takes a seat. A guest who has one already goes on to the game.

import { api, byId, data, element, fill, t, toast } from "./common.js";

const POLL = 1500; // milliseconds

let shown;
let isSending = false;

function show({ seats, may_play: mayPlay, refusal }) {
  if (mayPlay) return location.replace(data.game);
  if (refusal) toast(refusal);
  if (shown === JSON.stringify(seats)) return; // the focus stays
  shown = JSON.stringify(seats);
  fill(byId("seats"), seats.map(seatButton));
  byId("full").hidden = seats.some(({ taken }) => !taken);
}

function seatButton({ seat, name, taken }) {
  const attributes = { class: taken ? "large" : "primary large", disabled: taken, onclick: () => take(seat) };
  return element("button", attributes, taken ? t("taken", { player: name }) : name);
}

async function take(seat) {
  if (isSending) return; // a second tap must not take a second seat
  isSending = true;
  try {
    show(await api(data.api, { seat }));
  } finally {
    isSending = false;
  }
}

const refresh = async () => show(await api(data.api));
setInterval(refresh, POLL);
refresh();
