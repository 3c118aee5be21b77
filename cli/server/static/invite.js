// The host's panel for guests: the QR code, and who has taken a seat.

import { RequestError, api, byId, data, element, fill, icon } from "./common.js";

const POLL = 1000; // milliseconds

let shown;

/** Frees a seat if one is given, and shows the invitation as it stands. */
async function refresh(seatToFree) {
  try {
    if (seatToFree !== undefined) await api(`${data.api}/free-seat`, { seat: seatToFree });
    show(await api(`${data.api}/invitation`, { address: byId("invite-address").value }));
    byId("invite-problem").textContent = "";
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    byId("invite-problem").textContent = error.message; // a toast would be behind the dialog
  }
}

function show(invitation) {
  if (shown === JSON.stringify(invitation)) return; // the focus and the selected text stay
  shown = JSON.stringify(invitation);
  fill(byId("invite-code"), icon(invitation.code));
  byId("invite-link").textContent = invitation.link;
  fill(byId("invite-seats"), invitation.seats.map(seatRow));
}

function seatRow({ seat, name, taken }) {
  const status = byId(taken ? "invite-taken-seat" : "invite-open-seat").content.cloneNode(true);
  status.querySelector("button")?.addEventListener("click", () => refresh(seat));
  return element("li", {}, element("b", {}, name), status);
}

byId("show-invite").addEventListener("click", async () => {
  await refresh();
  byId("invite").showModal();
});
byId("invite-address").addEventListener("change", () => refresh());
setInterval(() => byId("invite").open && refresh(), POLL);
