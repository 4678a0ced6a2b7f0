const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

// Children that are strings become text nodes, so no word or label is ever read as markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}
const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function show(node, ...children) {
  node.replaceChildren();
  fill(node, {}, children);
}

// The focus goes to the first new card, where the reader goes on, and where it outlives the button.
function inBatches(list, more, items, atOnce, card) {
  const waiting = [...items];
  const add = () => {
    const cards = waiting.splice(0, atOnce).map(card);
    list.append(...cards);
    more.hidden = !waiting.length;
    more.textContent = `Show more (${whole(waiting.length)} left)`;
    return cards[0];
  };
  more.onclick = () => Object.assign(add(), { tabIndex: -1 }).focus();
  add();
}

const isolated = (text) => html("bdi", {}, text);
const whole = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const largest = (numbers, floor) => numbers.reduce((a, b) => Math.max(a, b), floor);
