// Everything goes into the page as text: responses hold names that other people chose.

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

/** The little Markdown that the descriptions use: paragraphs, lists and code. */
export function prose(text = "") {
  return text
    .split("\n\n")
    .filter(Boolean)
    .map((block) => (block.startsWith("- ") ? list(block) : element("p", {}, inline(block))));
}

function list(block) {
  const items = block.split("\n").map((line) => element("li", {}, inline(line.slice(2))));
  return element("ul", {}, items);
}

function inline(text) {
  return text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

/** Its content is made when it is first opened, since the schemas nest deeply. */
export function fold(summary, content) {
  const details = element("details", {}, element("summary", {}, summary));
  const fill = () => details.append(element("div", {}, content()));
  details.addEventListener("toggle", fill, { once: true });
  return details;
}
