// The list of games to review: sends a pasted record, and shows what is wrong with it.

import { api, byId } from "./common.js";

byId("paste").addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    location.assign((await api("/api/reviews", { text: byId("record").value })).url);
  } catch (error) {
    byId("problem").textContent = error.message;
  }
});
