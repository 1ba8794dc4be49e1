// Comments on lines. They are drafts until they are sent, and each stays with its line however the diff changes.
if (byId("changes")) {
  const KEY = `comments ${byId("changes").dataset.drafts}`;
  const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");
  const stored = () => {
    try { return JSON.parse(remembered.get(KEY) || "[]"); } catch { return []; }
  };
  const cards = new Map();
  let drafts = stored(), sending = newId(), caret;

  const written = () => drafts.filter((draft) => draft.text.trim());
  const sideOf = (row) => (row.matches(".removed") ? "old" : "new");
  const codeOf = (row) => row?.querySelector(":scope > code")?.textContent ?? "";
  const rowBefore = (row) => {
    do row = row.previousElementSibling; while (row?.matches(".comment"));
    return row;
  };
  const fieldOf = (draft) => cards.get(draft.id).querySelector("textarea");
  const draftOf = (element) => drafts.find((draft) => cards.get(draft.id)?.contains(element));

  function save() {
    remembered.set(KEY, written().length && JSON.stringify(written()));
    count();
  }

  function count() {
    const { length } = written(), text = length ? `${length} comment${length > 1 ? "s" : ""}` : "";
    if (byId("review-count").textContent !== text) byId("review-count").textContent = text;
  }

  // Of the lines that read the same, the one that follows the same line, and then the nearest.
  function rowOf(draft, file) {
    const rows = [...file.querySelectorAll(".diff-row")].filter((row) => sideOf(row) === draft.side && codeOf(row) === draft.code);
    const distance = (row) => Math.abs(row.dataset.line - draft.line) + 1e9 * (codeOf(rowBefore(row)) !== draft.before);
    return rows.sort((one, other) => distance(one) - distance(other))[0];
  }

  function place(draft) {
    if (!cards.has(draft.id)) {
      cards.set(draft.id, byId("comment-template").content.firstElementChild.cloneNode(true));
      fieldOf(draft).value = draft.text;
    }
    const card = cards.get(draft.id), file = document.querySelector(`.diff-file[data-path="${CSS.escape(draft.path)}"]`);
    const lines = file?.querySelector(".diff-lines"), row = file && rowOf(draft, file);
    const isKnown = file ? lines.dataset.shown !== undefined || !file.dataset.version : Boolean(byId("diff-summary"));
    if (isKnown) draft.outdated = !row;
    if (row) draft.line = Number(row.dataset.line);
    const home = lines ?? byId("strays");
    if (row ? card.parentNode !== home || rowBefore(card) !== row : card.parentNode !== home) {
      row ? row.after(card) : home.prepend(card);
    }
    const where = `${draft.side === "old" ? "removed " : ""}line ${draft.line}`;
    card.querySelector("[data-where]").textContent = `Draft on ${where}${file ? "" : ` of ${draft.path}`}`;
    card.querySelector("[data-outdated]").hidden = !draft.outdated;
    Object.assign(card.querySelector("code"), { textContent: draft.code, hidden: Boolean(row) });
    fieldOf(draft).ariaLabel = `Your comment on ${where} of ${draft.path}`;
  }

  function keepOnly(kept) {
    for (const [id, card] of cards) {
      if (kept.some((draft) => draft.id === id)) continue;
      cards.delete(id);
      card.remove();
    }
    drafts = kept;
  }

  function discard(draft) {
    const row = rowBefore(cards.get(draft.id));
    keepOnly(drafts.filter((each) => each !== draft));
    save();
    (row?.querySelector("button") ?? byId("live-page")).focus();
  }

  on("board:updating", () => {
    const field = document.activeElement;
    caret = field.matches(".comment textarea") && { field, top: field.getBoundingClientRect().top };
  });
  whenUpdated(() => {
    if (!byId("changes")) return;
    drafts.forEach(place);
    count();
    if (!caret?.field?.isConnected || caret.field === document.activeElement) return;
    caret.field.focus({ preventScroll: true });
    byId("live-page").scrollBy(0, caret.field.getBoundingClientRect().top - caret.top);
  });
  // Another tab has written or sent some.
  addEventListener("storage", ({ key }) => {
    if (key !== KEY) return;
    keepOnly(stored());
    drafts.forEach((draft) => (place(draft), (fieldOf(draft).value = draft.text)));
    count();
  });

  on("click", ({ target }) => {
    if (target.matches("[data-discard]")) return discard(draftOf(target));
    const row = target.closest(".diff-row button")?.parentNode;
    if (!row) return;
    let draft = draftOf(row.nextElementSibling);
    if (!draft) {
      const where = { path: row.closest(".diff-file").dataset.path, side: sideOf(row), line: Number(row.dataset.line) };
      draft = { id: newId(), ...where, code: codeOf(row), before: codeOf(rowBefore(row)), text: "" };
      keepOnly([...written(), draft]);
      place(draft);
    }
    fieldOf(draft).focus();
  });
  on("input", ({ target }) => {
    if (!target.matches(".comment textarea")) return;
    draftOf(target).text = target.value;
    save();
  });
  document.addEventListener("keydown", (event) => {
    const draft = event.key === "Escape" && !event.isComposing && draftOf(event.target);
    if (!draft || draft.text.trim()) return;
    event.stopPropagation();
    discard(draft);
  }, true);

  on("htmx:configRequest", ({ detail }) => {
    if (detail.elt !== byId("review")) return;
    detail.parameters.comments = JSON.stringify(written());
    detail.parameters.draft = sending;
  });
  on("htmx:beforeSend", ({ target, detail: { xhr, requestConfig } }) => {
    if (target !== byId("review")) return;
    const sent = new Map(drafts.map((draft) => [draft.id, draft.text]));
    xhr.addEventListener("loadend", () => {
      if (xhr.status !== 200) return;
      sending = newId();
      keepOnly(drafts.filter((draft) => sent.get(draft.id) !== draft.text));
      save();
      if (requestConfig.parameters.verdict !== "accept") return;
      // The command that merges appears at the top.
      byId("live-page").scrollTo(0, 0);
      document.dispatchEvent(new Event("board:follow-now"));
    });
  });
}
