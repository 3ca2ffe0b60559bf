// Building elements. Every string becomes text, never markup.

const ROOT = new URL("..", document.currentScript.src);

/** `tag("p.small.muted", {title: "…"}, child, …)`. Children may be lists, and empty ones are left out. */
function tag(name, ...children) {
  const [element, ...classes] = name.split(".");
  const made = document.createElement(element);
  if (children[0]?.constructor === Object) Object.assign(made, children.shift());
  if (classes.length) made.classList.add(...classes);
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}

const address = (path) => new URL(`.${path}`, ROOT).href;
const link = (path, ...text) => tag("a", { href: address(path) }, text);
const button = (text, onclick) => tag("button.plain-button", { type: "button", onclick }, text);
const number = (count) => count.toLocaleString("en");
const plural = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
const clip = (text, length) => (text.length > length ? `${text.slice(0, length - 1).trimEnd()}…` : text);
const joined = (parts, between = " · ") => parts.filter(Boolean).flatMap((part, place) => (place ? [between, part] : [part]));
const failure = (error) => tag("p.note.warn", { role: "alert" }, error.message);

/** A `<details>` whose content is made when it is first opened. */
async function folded(summary, make, open = false) {
  const details = tag("details", { open }, tag("summary", summary));
  const fill = () => make().then((content) => details.append(content), (error) => details.append(failure(error)));
  if (open) await fill();
  else details.addEventListener("toggle", fill, { once: true });
  return details;
}
