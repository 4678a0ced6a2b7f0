function exampleCard({ sentence, words, forms, trees }) {
  const marks = forms.map((_, index) => (words.includes(index + 1) ? "doubted" : ""));
  const drawing = drawSentence({ forms, focus: words, trees: trees.map((tree) => ({ ...tree, marks })) });
  const key = html("p", { class: "key" }, html("b", {}, isolated(sentence)), keyTo({ doubted: "arc in dispute" }, "concerned"));
  return html("article", { class: "card" }, key, drawing);
}

const patterns = [...document.querySelectorAll("#patterns details")];
patterns.forEach((details, index) => {
  details.addEventListener("toggle", () => show(details.lastElementChild, data[index].map(exampleCard)), { once: true });
});
byId("more")?.addEventListener("click", () => {
  const first = patterns.find((details) => details.hidden);
  for (const details of patterns) details.hidden = false;
  first?.querySelector("summary").focus();
  byId("more").hidden = true;
});
