// What the review and the puzzles share: a line of play as a row of buttons, and searches that end with the page.

import { element, fill, followJob } from "./common.js";

/**
 * Fills `container` with a button for each frame of lines.line_json, and returns the buttons.
 * A button shows its position in `view`, with the first move marked as `kind` and the later ones numbered.
 * `onShow(frame, length)` may return further marks.
 */
export function showLine(container, view, frames, kind, onShow = () => ({})) {
  const buttons = frames.map((frame, at) => {
    const onclick = () => {
      const numbered = frames.slice(1, at + 1).map(({ square }, order) => [`order-${order + 2}`, [square]]);
      view.show(frame.position, { ...Object.fromEntries(numbered), [kind]: [frames[0].square], ...onShow(frame, at + 1) });
      press(buttons[at]);
    };
    return element("button", { "aria-pressed": "false", onclick }, at > 0 && element("small", {}, String(at + 1)), frame.action);
  });
  fill(container, buttons);
  return buttons;
}

/** Makes a button the only pressed one in its card, and scrolls its row so that it can be seen. */
export function press(button) {
  for (const other of button.closest(".card").querySelectorAll("[aria-pressed]")) other.ariaPressed = "false";
  button.ariaPressed = "true";
  const row = button.closest(".moves");
  if (row) row.scrollLeft = button.offsetLeft + 1.3 * button.offsetWidth - row.clientWidth;
}

/** Stops a job. The request outlives the page. */
export function stopJob(job) {
  const headers = { "Content-Type": "application/json" };
  fetch(`/api/jobs/${job.id}`, { method: "POST", headers, body: "{}", keepalive: true }).catch(() => {});
}

/** Works like followJob, and stops the job if the page is left, so that the next long search need not wait. */
export async function followWhileOpen(job, container) {
  const stop = () => stopJob(job);
  addEventListener("pagehide", stop);
  try {
    return await followJob(job, container);
  } finally {
    removeEventListener("pagehide", stop);
  }
}
