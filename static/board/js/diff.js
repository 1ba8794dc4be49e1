// A file's lines are fetched when it comes near the screen, and again when it changes.
if (byId("changes")) {
  // In one request: about what is highlighted in a tenth of a second.
  const ROWS_AT_ONCE = 600, FILES_AT_ONCE = 40;
  const LIST_FITS = "(min-width: 901px)";
  const RETRY_MS = 2000;
  const near = new Set(), watched = new WeakSet();
  const linesOf = (file) => file.querySelector(".diff-lines");
  const isStale = (file) => file.isConnected && (file.dataset.version ?? "") !== (linesOf(file).dataset.shown ?? "");
  let isLoading = false, hasList = false;

  function show(file, { version, html }) {
    const lines = linesOf(file), focused = document.activeElement.closest(".diff-row");
    const hadFocus = lines.contains(focused);
    lines.innerHTML = html;
    lines.dataset.shown = version;
    if (!hadFocus) return;
    const first = lines.querySelector("button"), entry = lines.querySelector(`[data-line="${focused.dataset.line}"] button`) ?? first;
    if (entry) [first.tabIndex, entry.tabIndex] = [-1, 0];
    entry?.focus({ preventScroll: true });
  }

  async function load() {
    if (isLoading) return;
    // One with comments is kept current wherever it is, so that they name the right lines.
    const due = new Set([...near].filter((file) => file.open).concat(...document.querySelectorAll(".diff-file:has(.comment)")));
    const files = [];
    let rows = 0;
    for (const file of [...due].filter(isStale).slice(0, FILES_AT_ONCE)) {
      if (rows < ROWS_AT_ONCE) files.push(file);
      rows += Number(file.dataset.rows ?? 0);
    }
    if (!files.length) return;
    isLoading = true;
    const query = new URLSearchParams([["version", byId("diff-summary").dataset.version], ...files.map((file) => ["file", file.id])]);
    const found = await fetch(`${byId("changes").dataset.lines}&${query}`).then((answer) => answer.json()).catch(() => ({}));
    rearrange(() => files.forEach((file) => found[file.id] && show(file, file.dataset.version ? found[file.id] : { version: "", html: "" })));
    // Those that are still stale have changed again, and the list of files has yet to say so.
    setTimeout(() => {
      isLoading = false;
      load();
    }, files.some(isStale) ? RETRY_MS : 0);
  }

  const observer = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) isIntersecting ? near.add(target) : near.delete(target);
    load();
  }, { root: byId("live-page"), rootMargin: "100% 0px" });

  whenUpdated(() => {
    for (const file of document.querySelectorAll(".diff-file")) {
      if (file.dataset.rows) file.style.setProperty("--rows", file.dataset.rows);
      if (watched.has(file)) continue;
      watched.add(file);
      observer.observe(file);
    }
    if (!hasList && (hasList = Boolean(byId("diff-list")))) {
      byId("diff-list").open = matchMedia(LIST_FITS).matches;
      byId(location.hash.slice(1))?.scrollIntoView();
    }
    queueMicrotask(load);
  });
  // Each file that is drawn open fires one too.
  document.addEventListener("toggle", ({ target }) => near.has(target) && load(), true);
  on("click", ({ target }) => byId(target.closest(".diff-list a")?.hash.slice(1))?.setAttribute("open", ""));

  // A file is one stop for the Tab key, and the arrows go from line to line.
  on("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !event.target.matches(".diff-row button")) return;
    const buttons = [...event.target.closest(".diff-lines").querySelectorAll(".diff-row button")];
    const next = buttons[buttons.indexOf(event.target) + step];
    if (!next) return;
    event.preventDefault();
    [event.target.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  });
}
