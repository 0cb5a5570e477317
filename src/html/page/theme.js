// The page is light or dark as the reader last chose, or else as the system is.
import { byId } from "./dom.js";
import { redraw } from "./view.js";

const THEME_KEY = "kwork-theme";

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = theme === "dark" ? "Light" : "Dark";
  redraw();
}

/** A browser may refuse storage to a file. The choice then lasts until the page is closed. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export function showTheme() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  let chosen = withStorage((storage) => storage.getItem(THEME_KEY));
  const apply = () => setTheme(chosen ?? (prefersDark.matches ? "dark" : "light"));
  prefersDark.addEventListener("change", apply);
  byId("theme").addEventListener("click", () => {
    chosen = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    withStorage((storage) => storage.setItem(THEME_KEY, chosen));
    apply();
  });
  apply();
}
