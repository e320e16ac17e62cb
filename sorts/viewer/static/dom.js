// Building the page. Text only ever goes in as text nodes, so nothing in a replay can become markup.

const $ = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const TICKS_PER_SECOND = 8;
const FONT = "Inter, system-ui, sans-serif";

/** `h("button.link", {title: "x"}, "text", child)`. The attributes are optional, and empty children are left out. */
function h(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  if (classes.length) element.className = classes.join(" ");
  if (children[0]?.constructor === Object) {
    for (const [key, value] of Object.entries(children.shift())) {
      if (key === "colour") element.style.color = value;
      else if (key === "class") element.className += ` ${value}`;
      else element.setAttribute(key, value);
    }
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** Leaves what is unchanged alone, so that the keyboard's focus and selected text survive. */
function fill(element, ...children) {
  const fresh = h("div", children).childNodes;
  const old = element.childNodes;
  if (fresh.length !== old.length) return element.replaceChildren(...fresh);
  [...fresh].forEach((node, n) => node.isEqualNode(old[n]) || old[n].replaceWith(node));
}

const note = (text) => h("p.note", text);
const section = (title, ...children) => h("section", h("h2", title), children);
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function clock(tick) {
  const seconds = Math.floor(tick / TICKS_PER_SECOND);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** A `#rrggbb` colour, made translucent. */
const faded = (colour, opacity) =>
  colour +
  Math.round(255 * opacity)
    .toString(16)
    .padStart(2, "0");

/** A canvas's context, cleared, sharp on any screen, and measured in the page's pixels. */
function cleared(canvas, options) {
  const ratio = devicePixelRatio;
  const [width, height] = [Math.round(canvas.clientWidth * ratio), Math.round(canvas.clientHeight * ratio)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d", options);
  pen.reset();
  pen.scale(ratio, ratio);
  return pen;
}
