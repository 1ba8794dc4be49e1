// Any message as it was written, to read or to copy.
on("click", async ({ target }) => {
  const id = target.closest(".show-source")?.closest(".message").dataset.id;
  if (!id) return;
  const response = await fetch(`/messages/${id}/source`).catch(() => null);
  if (!response?.ok) return toast(response?.status === 404 ? "That message is no longer there." : "Its source could not be loaded.");
  byId("source-text").textContent = await response.text();
  byId("source-title").textContent = `Source of #${id}`;
  byId("source").showModal();
});
