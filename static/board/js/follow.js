// An element with data-follow shows something on disk, which sends no signal. It asks again while the tab is in sight.
{
  // It rests at least this many times as long as an answer took, which leaves most of the machine to the agents.
  const REST = 4;
  // The rest of a browser's few connections stay free for the person's own clicks.
  const AT_ONCE = 2;
  const HEAD_START_MS = 700;
  const states = new WeakMap();
  let asking = 0;

  async function ask(element, state) {
    const started = performance.now();
    const answer = await fetch(`${element.dataset.follow}&have=${state.version}`).catch(() => null);
    const html = answer?.status === 200 ? await answer.text().catch(() => null) : null;
    if (html !== null) {
      const parsed = Object.assign(document.createElement("template"), { innerHTML: html });
      rearrange(() => (state.version ? merge(element, parsed.content) : element.replaceChildren(parsed.content)));
      state.firstAt ??= performance.now();
      state.version = answer.headers.get("Version");
    }
    state.due = performance.now() + Math.max(element.dataset.every * 1000, (performance.now() - started) * REST);
  }

  function askThoseDue() {
    if (document.hidden) return;
    for (const element of document.querySelectorAll("[data-follow]")) {
      if (!states.has(element)) states.set(element, { version: "", due: 0 });
      const state = states.get(element), earlier = states.get(byId(element.dataset.after));
      // With data-after, it lets that element be drawn first.
      const isWaiting = element.dataset.after && !(earlier?.version && performance.now() > earlier.firstAt + HEAD_START_MS);
      if (asking >= AT_ONCE || isWaiting || state.due > performance.now()) continue;
      state.due = Infinity;
      asking += 1;
      ask(element, state).finally(() => {
        asking -= 1;
        askThoseDue();
      });
    }
  }

  on("board:follow-now", () => {
    for (const element of document.querySelectorAll("[data-follow]")) {
      if (states.get(element)?.due < Infinity) states.get(element).due = 0;
    }
  });
  if (["/changes/", "/tasks/"].includes(document.body.dataset.url)) {
    setInterval(askThoseDue, 250);
    askThoseDue();
  }
}
