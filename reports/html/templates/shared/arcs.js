// Arc diagrams: several trees of one sentence, one above the other, with their words in line.
// Words are numbered from 1; a head is a word's number, 0 for the root, or -1 for none.

const LONG_SENTENCE = 24;
const FEW_CONCERNED = 8; // A folded sentence shows the neighbours of at most this many words.
const CROWDED = 80; // From this many words on, sister arcs share a line and labels sit by their words.
const STEP = 17;
const TALLEST = 340;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const SIGNS = { mended: "✓ ", broken: "✗ " };

const ruler = document.createElement("canvas").getContext("2d");
const typeface = getComputedStyle(document.body).fontFamily;

function textWidth(text, font) {
  ruler.font = `${font} ${typeface}`;
  return ruler.measureText(text).width;
}

function isRightToLeft(forms) {
  const lettered = forms.filter((form) => /\p{L}/u.test(form));
  return 2 * lettered.filter((form) => RIGHT_TO_LEFT.test(form)).length > lettered.length;
}

// The words to draw, with 0 for each stretch that is left out. Where the trees give a word that is
// drawn different heads, those are drawn too: in one stretch of dots they would look the same.
function foldedWords({ forms, trees, focus }) {
  const headsOf = (word) => [...new Set(trees.map(({ heads }) => heads[word - 1]))];
  const around = (word, reach) => Array.from({ length: 2 * reach + 1 }, (_, step) => word - reach + step);
  const reach = Number(focus.length <= FEW_CONCERNED);
  const kept = new Set(focus.flatMap((word) => [...around(word, 2 * reach), ...headsOf(word).flatMap((head) => (head > 0 ? around(head, reach) : []))]));
  // A set's loop also visits what is added on the way.
  for (const word of kept) {
    if (word < 1 || word > forms.length) continue;
    const heads = headsOf(word);
    if (heads.length > 1) for (const head of heads) if (head > 0) kept.add(head);
    for (const way of [-1, 1]) if (kept.has(word + 2 * way)) kept.add(word + way);
  }
  const words = forms.map((_, index) => (kept.has(index + 1) ? index + 1 : 0));
  return words.filter((word, index) => word || words[index - 1] !== 0);
}

// The arcs of the words shown, each one level above everything that it spans.
function stackedArcs(tree, words) {
  const slot = new Map(words.map((word, index) => [word, index]));
  // A head that is left out stands at the dots that hide it.
  const slotOf = (head) => slot.get(head) ?? words.findLastIndex((word) => word && word < head) + 1;
  const arcs = [];
  for (const word of words) {
    const head = tree.heads[word - 1];
    if (!word) continue;
    const mark = tree.marks?.[word - 1] ?? "";
    const isLoose = head < 0 || head === word;
    const label = (SIGNS[mark] ?? "") + (isLoose ? "no head" : tree.labels[word - 1]);
    const [to, from] = [slotOf(word), slotOf(head > 0 ? head : word)];
    const [left, right] = [Math.min(to, from), Math.max(to, from)];
    arcs.push({ word, to, from, left, right, label, mark, isLoose, room: textWidth(label, mark ? "600 11px" : "11px") });
  }
  const skyline = words.map(() => 0);
  const owners = words.map(() => -1);
  for (const arc of arcs.sort((a, b) => a.right - a.left - (b.right - b.left))) {
    const spanned = skyline.slice(arc.left, arc.right);
    const top = largest(spanned, 0);
    const isSister = (level, gap) => level < top || owners[arc.left + gap] === arc.from;
    arc.level = words.length >= CROWDED && spanned.every(isSister) ? top : top + 1;
    skyline.fill(arc.level, arc.left, arc.right);
    owners.fill(arc.from, arc.left, arc.right);
  }
  for (const arc of arcs) {
    if (arc.to === arc.from) arc.level = 1 + Math.max(skyline[arc.to], skyline[arc.to - 1] ?? 0);
  }
  return arcs;
}

// The middle of each word, far enough apart for the words and for the labels of all the trees.
function wordPlaces(widths, arcs) {
  const ending = widths.map(() => []);
  const room = [...widths];
  for (const arc of arcs) {
    if (arc.to === arc.from || widths.length >= CROWDED) room[arc.to] = Math.max(room[arc.to], arc.room);
    else ending[arc.right].push(arc);
  }
  const places = [];
  room.forEach((width, slot) => {
    const afterWord = (slot ? places[slot - 1] + room[slot - 1] / 2 + 14 : 6) + width / 2;
    places.push(largest(ending[slot].map((arc) => places[arc.left] + arc.room + 28), afterWord));
  });
  return { places, width: places.at(-1) + room.at(-1) / 2 + 6 };
}

function drawArc(arc, places, base, step) {
  const isCrowded = places.length >= CROWDED;
  const [end, top] = [places[arc.to], base - 3 - arc.level * step - (isCrowded ? STEP : 0)];
  const tip = svg("path", { class: `tip ${arc.mark}`, d: `M${end} ${base}l-3.2 -6h6.4z` });
  let [path, labelAt] = [`M${end} ${top}`, end];
  if (arc.to !== arc.from) {
    const way = Math.sign(end - places[arc.from]);
    const start = places[arc.from] + way * (isCrowded ? 6 : 3 + 7 / arc.level);
    path = `M${start} ${base}V${top + 7}q0 -7 ${7 * way} -7H${end - 7 * way}q${7 * way} 0 ${7 * way} 7`;
    // On a long arc the label stays near its word, where a reader who scrolled there finds it.
    if (!isCrowded) labelAt = end - way * Math.min(Math.abs(end - start) / 2, 110 + arc.room / 2);
  }
  const line = svg("path", { class: `arc ${arc.mark}`, d: `${path}V${base - 5}`, "data-word": arc.word });
  const y = isCrowded && arc.to !== arc.from ? base - 15 : top;
  const label = [
    svg("rect", { class: "backdrop", x: labelAt - arc.room / 2 - 1, y: y - 6, width: arc.room + 2, height: 12 }),
    svg("text", { class: `label ${arc.mark}`, x: labelAt, y: y + 3.5 }, arc.label),
  ];
  return { lines: arc.isLoose ? [] : [line, tip], label };
}

function drawTrees(sentence, words, rightToLeft) {
  const texts = words.map((word) => (word ? sentence.forms[word - 1] : "…"));
  const widths = texts.map((text) => textWidth(text, "14px"));
  const stacks = sentence.trees.map((tree) => stackedArcs(tree, words));
  const { places: fromLeft, width } = wordPlaces(widths, stacks.flat());
  const places = rightToLeft ? fromLeft.map((x) => width - x) : fromLeft;
  const focus = new Set(sentence.focus);
  return sentence.trees.map((tree, index) => {
    const levels = largest(stacks[index].map((arc) => arc.level), 1);
    const step = Math.min(STEP, TALLEST / levels);
    const base = levels * step + 12 + (words.length >= CROWDED ? STEP : 0);
    // Marked arcs go on top, and labels on top of all arcs.
    const arcs = stacks[index].sort((a, b) => !!a.mark - !!b.mark).map((arc) => drawArc(arc, places, base, step));
    const row = words.map((word, slot) => [
      focus.has(word) &&
        svg("rect", { class: "spot", x: places[slot] - widths[slot] / 2 - 4, y: base + 2, width: widths[slot] + 8, height: 20, rx: 4 }),
      svg("text", { class: "word", x: places[slot], y: base + 17 }, texts[slot]),
    ]);
    return html(
      "div",
      { class: "tree" },
      html("div", { class: "tree-name" }, isolated(tree.name)),
      svg("svg", { width, height: base + 24 }, arcs.map((arc) => arc.lines), arcs.map((arc) => arc.label), row),
    );
  });
}

function scrollToFocus(text, trees) {
  text.scrollTop = (text.querySelector("mark")?.offsetTop ?? 0) - text.clientHeight / 2;
  const spot = trees.querySelector(".spot")?.getBoundingClientRect();
  const frame = trees.getBoundingClientRect();
  if (spot && (spot.left < frame.left || spot.right > frame.right - 60)) {
    trees.scrollLeft += (spot.left + spot.right - frame.left - frame.right) / 2;
  }
}

// What the colours mean. `marks` has a text for each class of arc, `highlighted` one for the words.
const keyTo = (marks, highlighted) => [
  Object.entries(marks).map(([mark, text]) => html("span", { class: mark }, text)),
  html("mark", {}, highlighted),
];

// `sentence` has `forms`, the word numbers in `focus`, and `trees`. A tree has a `name`, `heads`,
// `labels` and perhaps `marks`, which are the classes of its arcs.
function drawSentence(sentence) {
  const rightToLeft = isRightToLeft(sentence.forms);
  const dir = rightToLeft ? "rtl" : "ltr";
  const everyWord = sentence.forms.map((_, index) => index + 1);
  const folded = everyWord.length > LONG_SENTENCE && sentence.focus.length ? foldedWords(sentence) : everyWord;
  const focus = new Set(sentence.focus);
  const marked = sentence.forms.map((form, index) => [focus.has(index + 1) ? html("mark", {}, form) : form, " "]);
  const text = html("p", { class: "text", dir }, marked);
  const trees = html("div", { class: "trees", dir });
  const toggle = html("button", { class: "link unfold", click: () => draw(!isFolded) });
  let isFolded;

  function draw(fold) {
    isFolded = fold;
    toggle.textContent = fold ? `Draw all ${everyWord.length} words` : "Draw only the words concerned";
    show(trees, drawTrees(sentence, fold ? folded : everyWord, rightToLeft));
    requestAnimationFrame(() => scrollToFocus(text, trees));
  }

  draw(true);
  return html("div", { class: "sentence" }, text, trees, folded.includes(0) && toggle);
}
