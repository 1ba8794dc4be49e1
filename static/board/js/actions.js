// Any element with hx-post is an action: its answer is shown, and its form is cleared only if it worked.
{
  const cookie = (name) => document.cookie.split("; ").find((pair) => pair.startsWith(`${name}=`))?.split("=")[1];

  // Until the page shows what an action did, it is not taken again.
  const SHOWN_MS = 700;
  const underWay = new WeakSet();

  on("htmx:confirm", (event) => underWay.has(event.target) && event.preventDefault());
  on("htmx:beforeSend", ({ target, detail: { xhr } }) => {
    if (!target.matches("[hx-post]:not([data-own-feedback])")) return;
    underWay.add(target);
    xhr.addEventListener("loadend", () => setTimeout(() => underWay.delete(target), xhr.status === 200 ? SHOWN_MS : 0));
  });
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
  on("click", ({ target }) => {
    for (const menu of document.querySelectorAll(".menu[open]")) {
      if (!menu.contains(target) || target.closest("a")) menu.open = false;
    }
    const source = target.closest("[data-copy]")?.dataset.copy;
    if (source) copy(byId(source).textContent);
  });
}
