if (byId("compose")) {
  const [form, text, error, speaker] = ["compose", "text", "compose-error", "speaker"].map(byId);
  const key = (what) => `${what} ${document.body.dataset.url}`;
  const keepDraft = () => {
    remembered.set(key("draft"), text.value);
    for (const select of selects) remembered.set(key(select.id), text.value && select.selectedOptions[0]?.id);
  };
  let sending = "";

  text.value = remembered.get(key("draft"));
  text.addEventListener("input", keepDraft);
  text.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  if (speaker) {
    speaker.value = remembered.get("speaker");
    speaker.addEventListener("input", () => remembered.set("speaker", speaker.value));
  }

  const offerThoseInTheRoom = () => {
    for (const option of byId("to").querySelectorAll("[data-room]")) {
      option.hidden = option.disabled = option.dataset.room !== byId("room").value;
    }
    if (byId("to").selectedOptions[0]?.hidden) byId("to").value = "";
  };
  // A draft keeps its address. Without one, All rooms offers the room that spoke last, and then never moves by itself.
  const selects = [...form.querySelectorAll("select")];
  const spokeLast = document.querySelector(".message:last-child .room-tag")?.textContent;
  for (const select of selects) {
    const drafted = text.value && select.options.namedItem(remembered.get(key(select.id)));
    const chosen = drafted || [...select.options].find((option) => option.text === spokeLast);
    if (chosen) chosen.selected = true;
  }
  whenUpdated(offerThoseInTheRoom);
  form.addEventListener("change", () => {
    offerThoseInTheRoom();
    keepDraft();
  });

  form.addEventListener("htmx:beforeRequest", (event) => {
    sending = text.value;
    if (!sending.trim()) event.preventDefault();
  });
  form.addEventListener("htmx:afterRequest", ({ detail: { xhr, successful } }) => {
    error.textContent = successful ? "" : `Not sent. ${whyItFailed(xhr)}`;
    if (!successful) return;
    // Whatever was typed while it was on its way begins the next message.
    if (text.value.startsWith(sending)) text.value = text.value.slice(sending.length);
    keepDraft();
    toast(xhr.responseText);
    document.dispatchEvent(new Event("board:sent"));
  });
}
