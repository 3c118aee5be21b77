// Runs on every page: the switches in the header, and the display of failed requests.

import { RequestError, byId, toast } from "./common.js";

// The secret is in a cookie by now, and should not be seen in the address bar.
const address = new URL(location);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

function remember(name, value) {
  document.cookie = `kifu-${name}=${value}; path=/; max-age=31536000; samesite=strict`;
}

byId("theme").addEventListener("click", () => {
  const settings = document.documentElement.dataset;
  const isDark = settings.theme ? settings.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  settings.theme = isDark ? "light" : "dark";
  remember("theme", settings.theme);
});

byId("language")?.addEventListener("click", (event) => {
  remember("language", event.currentTarget.lang);
  location.reload();
});

byId("toast").addEventListener("click", () => toast(""));

addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof RequestError) {
    event.preventDefault();
    toast(event.reason.message);
  }
});
