// Any element with hx-post is an action: its answer is shown, and its form is cleared only if it worked.
{
  const cookie = (name) => document.cookie.split("; ").find((pair) => pair.startsWith(`${name}=`))?.split("=")[1];

  on("htmx:configRequest", ({ detail }) => {
    if (detail.verb !== "post") return;
    detail.headers["X-CSRFToken"] = cookie(document.body.dataset.csrfCookie);
    detail.parameters.speaker = byId("speaker")?.value ?? remembered.get("speaker");
  });
  on("htmx:afterRequest", ({ detail: { xhr, successful, requestConfig } }) => {
    const source = requestConfig.elt;
    if (requestConfig.verb !== "post" || source.matches("[data-own-feedback]")) return;
    toast(successful ? xhr.responseText : whyItFailed(xhr));
    if (!successful) return;
    source.closest("form")?.reset();
    source.closest(".menu")?.removeAttribute("open");
  });
  on("click", async ({ target }) => {
    for (const menu of document.querySelectorAll(".menu[open]")) {
      if (!menu.contains(target) || target.closest("a")) menu.open = false;
    }
    const copy = target.closest("[data-copy]");
    if (!copy) return;
    await navigator.clipboard.writeText(byId(copy.dataset.copy).textContent);
    toast("Copied.");
  });
}
