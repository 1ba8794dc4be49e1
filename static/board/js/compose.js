// The message box. A draft is its text, its address and an id, and all the tabs of a room share one.
if (byId("compose")) {
  const [form, text, error, note, speaker] = ["compose", "text", "compose-error", "compose-note", "speaker"].map(byId);
  const [TEXT, ENVELOPE] = ["draft", "envelope"].map((what) => `${what} ${document.body.dataset.url}`);
  const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
  const choiceOf = (option) => option && { id: option.id, value: option.value, label: option.text };
  const EVERYONE = choiceOf(byId("to-everyone"));
  // The server posts an id only once. Without a `to` or a `room`, the person has to choose one.
  let envelope = { id: newId(), to: EVERYONE };
  let stored = "", sending = "";

  const storedNow = () => remembered.get(TEXT) + remembered.get(ENVELOPE);
  const keepDraft = () => {
    if (!text.value) envelope.id = newId();
    remembered.set(ENVELOPE, text.value && JSON.stringify(envelope));
    remembered.set(TEXT, text.value);
    stored = storedNow();
  };
  const takeUpDraft = () => {
    if (stored === storedNow()) return;
    stored = storedNow();
    text.value = remembered.get(TEXT);
    envelope = { ...(text.value ? {} : envelope), id: newId(), ...JSON.parse(remembered.get(ENVELOPE) || "{}") };
    error.textContent = "";
  };

  const onOffer = (select) => [...select.options].filter((option) => !option.hidden && !option.matches(".stand-in"));
  const find = (select, choice) =>
    choice && (onOffer(select).find(({ id }) => id === choice.id) ?? onOffer(select).find(({ value }) => value === choice.value));
  // A choice that is no longer on offer stays in the list, so that the browser does not fall back on another.
  const select = (list, choice, remark) => {
    let option = find(list, choice), standIn = list.querySelector(".stand-in");
    if (option) standIn?.remove();
    else {
      option = standIn ?? list.appendChild(Object.assign(new Option(), { id: `${list.id}-stand-in`, className: "stand-in" }));
      Object.assign(option, { value: choice?.value ?? "", text: choice ? choice.label + remark : "choose…" });
    }
    if (!option.selected) option.selected = true;
    return option.matches(".stand-in");
  };
  const offerThoseInTheRoom = () => {
    for (const option of byId("to").querySelectorAll("[data-room]")) {
      option.hidden = option.disabled = option.dataset.room !== byId("room").value;
    }
  };
  const showRoom = () => {
    const list = byId("room");
    if (!list.matches("select")) return false;
    // With nothing written, All rooms offers the room that spoke last, and then never moves by itself.
    if (!text.value && !find(list, envelope.room) && text !== document.activeElement) {
      const spokeLast = document.querySelector(".message:last-child .room-tag")?.textContent;
      const room = choiceOf(onOffer(list).find((option) => option.text === spokeLast) ?? onOffer(list)[0]);
      Object.assign(envelope, { room, to: EVERYONE });
    }
    return select(list, envelope.room, " (archived)");
  };
  const showAddress = () => {
    const isArchived = showRoom();
    offerThoseInTheRoom();
    const hasLeft = select(byId("to"), envelope.to, isArchived ? "" : " (left)");
    const { room, to } = envelope;
    const remark =
      !to || (isArchived && !room) ? `Choose ${to ? "a room" : "a recipient"} for this message.`
      : isArchived ? `${room.label} is archived. Sending brings it back.`
      : hasLeft ? `${to.label} has left. This will wait for it, unless you choose someone else.`
      : "";
    if (note.textContent !== remark) note.textContent = remark;
    form.hidden = isArchived && !room && !text.value;
  };

  takeUpDraft();
  whenUpdated(showAddress);
  for (const event of ["storage", "pageshow", "focus"]) {
    addEventListener(event, () => {
      if (speaker && event === "storage") speaker.value = remembered.get("speaker");
      if (stored !== storedNow()) rearrange(takeUpDraft);
    });
  }
  if (speaker) {
    speaker.value = remembered.get("speaker");
    speaker.addEventListener("input", () => remembered.set("speaker", speaker.value));
  }
  text.addEventListener("input", keepDraft);
  text.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  form.addEventListener("change", ({ target }) => {
    if (!target.matches("select") || target.selectedOptions[0].matches(".stand-in")) return;
    envelope[target.id] = choiceOf(target.selectedOptions[0]);
    offerThoseInTheRoom();
    if (target.id === "room" && !find(byId("to"), envelope.to)) envelope.to = text.value ? null : EVERYONE;
    showAddress();
    keepDraft();
  });

  form.addEventListener("htmx:confirm", (event) => {
    const unchosen = [...form.querySelectorAll("select")].find((list) => !envelope[list.id]);
    if (unchosen || !text.value.trim()) event.preventDefault();
    unchosen?.focus();
  });
  form.addEventListener("htmx:configRequest", ({ detail }) => {
    sending = text.value;
    detail.parameters.draft = envelope.id;
  });
  form.addEventListener("htmx:afterRequest", ({ detail: { xhr, successful } }) => {
    const verdict = isAnswered(xhr) ? "Not sent. " : "";
    rearrange(() => (error.textContent = successful ? "" : verdict + whyItFailed(xhr)));
    if (!successful) return;
    // Whatever was typed while it was on its way begins the next message.
    if (text.value.startsWith(sending)) text.value = text.value.slice(sending.length);
    envelope.id = newId();
    keepDraft();
    toast(xhr.responseText);
    const { query, agent } = form.dataset;
    const isFilteredOut = query || (agent && agent.toLowerCase() !== byId("to").value.toLowerCase());
    if (isFilteredOut) location.assign(`${document.body.dataset.url}?at=end`);
    else document.dispatchEvent(new Event("board:sent"));
  });
}
