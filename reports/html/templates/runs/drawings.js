// The example sentences that a page places with data-drawing.

for (const node of document.querySelectorAll("[data-drawing]")) {
  const drawing = data.drawings[node.dataset.drawing];
  drawing.trees.forEach((tree) => {
    const mark = tree.name === "after" ? "changed" : "doubted";
    tree.marks = tree.heads.map((_, index) => (drawing.focus.includes(index + 1) ? mark : ""));
  });
  const marks = drawing.trees.length > 1 ? { doubted: "arc before", changed: "arc after" } : { doubted: "the less usual practice" };
  node.append(html("p", { class: "key" }, drawing.id && html("b", {}, isolated(drawing.id)), keyTo(marks, "concerned")), drawSentence(drawing));
}
