// The view lives in the address, so that Back, reload and links lead to what was shown.

const address = {
  onChange() {},
  leaving: null, // While the browser is on its way back, the address is not yet the new one.
  last: {},

  read: () => new URLSearchParams(location.hash.slice(1)),

  // An empty value takes its key out. Typing through a menu makes one step of history.
  async go(changes, control) {
    await this.leaving;
    const view = this.read();
    const opensPanel = Boolean(changes.open);
    for (const [key, value] of Object.entries(changes)) value ? view.set(key, value) : view.delete(key);
    const isTyping = control && control === this.last.control && Date.now() - this.last.time < 1000;
    const inPanel = this.read().has("open");
    this.last = { control, time: Date.now() };
    if (isTyping || inPanel) history.replaceState(history.state, "", `#${view}`);
    else if (String(view) !== String(this.read())) history.pushState({ opensPanel }, "", `#${view}`);
    this.onChange();
  },

  // Closing the panel takes back the step that opened it, unless a link led straight to it.
  closePanel(keys) {
    if (this.leaving || !this.read().has("open")) return;
    if (!history.state?.opensPanel) return this.go(Object.fromEntries(keys.map((key) => [key, ""])));
    this.leaving = new Promise((resolve) => (this.arrive = resolve));
    history.back();
  },
};

addEventListener("popstate", () => {
  address.arrive?.();
  Object.assign(address, { leaving: null, last: {} });
  address.onChange();
});

// A link within the page must not replace the view.
for (const link of document.querySelectorAll("a[href^='#']")) {
  link.onclick = (event) => {
    event.preventDefault();
    const target = byId(link.hash.slice(1));
    target.tabIndex = -1;
    target.focus();
    target.scrollIntoView();
  };
}
