// Light or dark. The choice is stored as Material for MkDocs stores it, so the whole site shares it.

const KEY = `${new URL("..", location.href).pathname}.__palette`;
const { style } = document.documentElement;

export function followScheme() {
  const follow = () => {
    try {
      const scheme = JSON.parse(localStorage.getItem(KEY) ?? "{}").color?.scheme;
      if (scheme) style.colorScheme = scheme === "slate" ? "dark" : "light";
    } catch {
      // The browser keeps nothing for this site.
    }
  };
  follow();
  addEventListener("storage", follow);
  addEventListener("pageshow", follow);
}

export function switchScheme() {
  const wasDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = wasDark ? "light" : "dark";
  const media = `(prefers-color-scheme: ${style.colorScheme})`;
  const color = { media, scheme: wasDark ? "default" : "slate", primary: "custom", accent: "indigo" };
  try {
    localStorage.setItem(KEY, JSON.stringify({ index: wasDark ? 0 : 1, color }));
  } catch {
    // The choice then lasts for this visit.
  }
}
