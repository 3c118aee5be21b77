// What every screen needs: translated text, elements, requests, notices and background jobs.

const page = JSON.parse(document.getElementById("page-data").textContent);

/** The `data` that the server gave to render_page. */
export const data = page.data;

export const byId = (id) => document.getElementById(id);

/** Returns a translated message with its {placeholders} filled in. */
export function t(key, values = {}) {
  return page.messages[key].replace(/\{(\w+)\}/g, (_match, name) => values[name]);
}

/** Creates an element. An attribute such as `onclick` is a listener, and children that are strings stay text. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  fill(node, ...children);
  return node;
}

/** Replaces the children of an element. Arrays are flattened, and empty values are left out. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

/** Returns an element for a drawing from the server's SVG renderer, which escapes all text. Pass it nothing else. */
export function icon(svg) {
  const node = element("span", { class: "icon" });
  node.innerHTML = svg;
  return node;
}

/** An error whose message is a translated sentence. `status` is 0 if the server did not answer. */
export class RequestError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Gets JSON, or posts `body` if there is one. A RequestError that nobody catches is shown as a toast. */
export async function api(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response, answer;
  try {
    response = await fetch(path, body === undefined ? {} : post);
    const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
    answer = isJson ? await response.json() : { error: await response.text() };
  } catch {
    throw new RequestError(t("offline"), 0);
  }
  if (!response.ok) throw new RequestError(answer.error, response.status);
  return answer;
}

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

let toastTimer;

/** Shows a sentence for a while at the bottom of the screen. */
export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), 8000);
}

/** Shows a job's progress and a Stop button in `container`. Returns its result, which is null if it gave none. */
export async function followJob(job, container) {
  const path = `/api/jobs/${job.id}`;
  const note = element("span", { role: "status" });
  const bar = element("progress", { "aria-label": t("working") });
  const stop = element("button", { onclick: () => api(path, {}) }, t("stop"));
  const row = element("div", { class: "job" }, element("div", {}, note, bar), stop);
  container.append(row);
  try {
    while (!job.finished) {
      note.textContent = job.note ?? t("working");
      if (job.progress !== null) bar.value = job.progress;
      await sleep(100);
      job = await api(path);
    }
  } finally {
    row.remove();
  }
  if (job.error) throw new RequestError(job.error, 500);
  return job.result;
}

/** Shows a dialog, and returns whether the answer was the button `yes`. `no` is the key of the other button's text. */
export function ask(label, content, yes, no = "cancel") {
  const buttons = [element("button", { value: "" }, t(no)), yes && element("button", { value: "yes", class: "primary" }, yes)];
  const form = element("form", { method: "dialog", class: "stack" }, content, element("div", { class: "row end" }, buttons));
  const dialog = element("dialog", { "aria-label": label, class: "report" }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    }),
  );
}
