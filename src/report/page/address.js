// The page's address holds all that the reader has chosen, so that a reload, Back and a copied link bring it back.

/** The choices, as they are written after the `#`. */
let address = new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");

/** Browsers refuse to rewrite an address very often, so after this many times in half a minute the page waits. */
const PROMPT_WRITES = 60;
const addressWrites = { recent: 0, timer: 0 };

/** Changes some choices. `null` removes one. @param {Record<string, string | number | null>} changes */
function remember(changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) address.delete(name);
    else address.set(name, String(value));
  }
  const write = () => {
    history.replaceState(null, "", `#${address}`);
    addressWrites.recent += 1;
    setTimeout(() => (addressWrites.recent -= 1), 30_000);
  };
  clearTimeout(addressWrites.timer);
  if (addressWrites.recent < PROMPT_WRITES) write();
  else addressWrites.timer = setTimeout(write, 800);
}

/**
 * The index of a choice that the address counts from 1. It is 0 if the address has no valid one.
 * @param {string} name
 * @param {number} count
 */
function chosenIndex(name, count) {
  const number = Number(address.get(name));
  return Number.isInteger(number) && number >= 1 && number <= count ? number - 1 : 0;
}

function applyTheme() {
  const theme = address.get("theme");
  document.documentElement.dataset.theme = theme === "light" || theme === "dark" ? theme : "";
}

byId("theme").onclick = () => {
  const isDark =
    (document.documentElement.dataset.theme || (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) ===
    "dark";
  remember({ theme: isDark ? "light" : "dark" });
  applyTheme();
};

addEventListener("hashchange", () => {
  // A link to a section has scrolled there, and leaves the choices as they are.
  if (location.hash && !location.hash.includes("=")) return remember({});
  address = new URLSearchParams(location.hash.slice(1));
  applyTheme();
});
applyTheme();
