// Puts the page that a query names exactly above the results, which are ranked only by their words.
// The names come from names.js, by their letters and digits alone.

const root = new URL("..", /** @type {HTMLScriptElement} */ (document.currentScript).src);
const box = /** @type {HTMLInputElement} */ (document.querySelector(".md-search__input"));
const list = element("ol", "md-search-result__list");

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function showNamedPage() {
  const names = /** @type {Record<string, string[]>} */ (Reflect.get(window, "pageNames"));
  const key = box.value.toLowerCase().replace(/^\s*builder\.|[^a-z0-9]/g, "");
  list.replaceChildren();
  if (!Object.hasOwn(names, key)) return;
  const [address, title, text] = names[key];
  const article = element("article", "md-search-result__article md-typeset", element("h1", "", title), text);
  article.dataset.mdScore = String(Number.MAX_SAFE_INTEGER); // Enter opens the highest
  const link = element("a", "md-search-result__link", article);
  link.setAttribute("href", new URL(address, root).href);
  list.append(element("li", "md-search-result__item", link));
}

document.querySelector(".md-search-result__meta")?.after(list);
for (const event of ["input", "focus"]) box.addEventListener(event, showNamedPage);
box.form?.addEventListener("reset", () => list.replaceChildren());
