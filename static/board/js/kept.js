// What is typed into a form with data-ended outlives the form: it stays in its place, with a line that says why.
{
  const FIELD = "form[data-ended] :is(input:not([type=hidden]), textarea)";
  const holderOf = (element) => element.closest(".need, .menu:has(form)") ?? element.closest("form");
  const fieldOf = (holder) => holder?.querySelector(FIELD);
  const isEdited = (field) => field.value !== field.defaultValue;
  // By holder: what the server would have removed with it, and "sending" or "sent" once the person has acted on it.
  const spared = new WeakMap(), progress = new WeakMap();
  const restored = new WeakSet();

  const save = (field) => rememberedInTab.set(`typed ${field.id}`, isEdited(field) && field.value);
  const drop = (holder) => rearrange(() => {
    const leftover = spared.get(holder);
    spared.delete(holder);
    rememberedInTab.set(`typed ${fieldOf(holder).id}`, "");
    if (holder.contains(document.activeElement)) leaveField();
    leftover?.remove();
  });
  const successorOf = ({ dataset }) =>
    dataset.topic && document.querySelector(`.need:not(.kept) form[data-topic="${dataset.topic}"]`);

  const whyItEnded = async ({ ending, ended }) => {
    const answer = ending && (await fetch(ending).catch(() => null));
    return answer?.ok ? answer.text() : ended;
  };
  const explain = async (holder) => {
    if (holder.matches(".kept")) return;
    const { form } = fieldOf(holder), note = byId("kept-note").content.firstElementChild.cloneNode(true);
    const line = note.querySelector("[role=status]");
    holder.classList.add("kept");
    form.closest("details")?.setAttribute("open", "");
    (holder.matches(".need") ? holder : form).append(note);
    const why = await whyItEnded(form.dataset);
    rearrange(() => {
      line.textContent = `${why} What you typed is kept here.`;
      if (holder.matches(":focus-within")) note.scrollIntoView({ block: "nearest" });
    });
  };

  on("board:removing", (event) => {
    for (const field of event.target.querySelectorAll?.(FIELD) ?? []) {
      const holder = holderOf(field);
      const isInUse = isEdited(field) || field === document.activeElement;
      if (!isInUse || progress.get(holder) === "sent" || holder.matches(".menu:not([open])")) continue;
      event.preventDefault();
      spared.set(holder, event.target);
      if (!progress.has(holder)) explain(holder);
    }
  });
  whenUpdated(() => {
    for (const field of document.querySelectorAll(FIELD)) {
      const typed = !restored.has(field) && rememberedInTab.get(`typed ${field.id}`);
      restored.add(field);
      if (!typed) continue;
      field.value = typed;
      field.closest("details:not(.menu)")?.setAttribute("open", "");
    }
    for (const holder of document.querySelectorAll(".kept")) {
      holder.querySelector("[data-kept=move]").hidden = !successorOf(fieldOf(holder).form);
    }
  });
  // A page can load again in the middle of a sentence, whose rest must not be taken for shortcuts.
  const caretAt = (field) => `${document.body.dataset.url} ${field.id}`;
  addEventListener("pagehide", () => rememberedInTab.set("caret", caretAt(document.activeElement)));
  [...document.querySelectorAll(`#text, ${FIELD}`)].find((field) => caretAt(field) === rememberedInTab.get("caret"))?.focus();
  on("input", ({ target }) => {
    if (!target.matches(FIELD)) return;
    if (progress.get(holderOf(target)) === "sent") progress.delete(holderOf(target));
    save(target);
  });

  on("htmx:confirm", (event) => {
    if (!event.target.closest(".kept")) return;
    event.preventDefault();
    toast("Not sent: there is nothing left to answer here.");
  });
  // The socket can bring an action's result before its own answer says whether it worked.
  on("htmx:beforeSend", ({ target, detail: { xhr } }) => {
    const holder = holderOf(target), field = fieldOf(holder);
    if (!field) return;
    spared.delete(holder);
    progress.set(holder, "sending");
    xhr.addEventListener("loadend", () => {
      if (xhr.status !== 200) {
        progress.delete(holder);
        if (spared.has(holder)) rearrange(() => explain(holder));
        return;
      }
      progress.set(holder, "sent");
      for (const sent of holder.querySelectorAll(FIELD)) rememberedInTab.set(`typed ${sent.id}`, "");
      if (spared.has(holder)) drop(holder);
    });
  });

  on("click", async ({ target }) => {
    const choice = target.dataset.kept, holder = target.closest(".kept");
    if (!choice) return;
    const field = fieldOf(holder);
    if (choice === "copy") return copy(field.value);
    if (choice === "move") {
      const next = fieldOf(successorOf(field.form));
      next.value += field.value;
      save(next);
      next.focus();
    }
    drop(holder);
  });
  // One that was kept only for the caret's sake goes with the caret.
  on("focusout", ({ target, relatedTarget }) => {
    const holder = target.closest(".kept");
    if (!holder || holder.contains(relatedTarget) || isEdited(fieldOf(holder))) return;
    setTimeout(() => holder.matches(".kept:not(:focus-within)") && drop(holder));
  });
  document.addEventListener("toggle", ({ target }) => target.matches(".menu.kept:not([open])") && drop(target), true);
}
