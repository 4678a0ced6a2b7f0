const AT_ONCE = 20;

function hitCard({ sentence, name, nodes }) {
  const { forms, heads, labels } = data.sentences[sentence];
  const focus = nodes.map(([, word]) => word).filter(Boolean);
  const matched = nodes.filter(([node]) => data.dependents.includes(node)).map(([, word]) => word);
  const marks = forms.map((_, index) => (matched.includes(index + 1) ? "changed" : ""));
  const bound = nodes.map(([node, word]) => html("span", {}, html("b", {}, node), " ", isolated(forms[word - 1] ?? "the anchor")));
  return html(
    "article",
    { class: "card" },
    html("div", { class: "hint nodes" }, isolated(name), bound),
    drawSentence({ forms, focus, trees: [{ name: "", heads, labels, marks }] }),
  );
}

function showGroup({ hits, count }) {
  show(byId("sample"), hits.length < count && `This page holds the first ${whole(hits.length)} of these ${whole(count)} matches.`);
  show(byId("hits"));
  inBatches(byId("hits"), byId("more"), hits, AT_ONCE, hitCard);
}

const buttons = data.groups.map((group) => {
  const click = () => {
    buttons.forEach((other) => other.setAttribute("aria-pressed", other === button));
    showGroup(group);
  };
  const button = html("button", { click }, group.value === null ? "All" : isolated(group.value), html("small", {}, whole(group.count)));
  return button;
});
show(byId("key"), keyTo({ changed: "arc in the pattern" }, "matched"));
byId("groups")?.append(...buttons);
buttons[0].click();
