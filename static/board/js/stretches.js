// Which messages the transcript holds: more at either edge, and others when rooms are archived or restored.
const stretches = byId("transcript") && (() => {
  const [scroller, list, older, newer] = ["transcript", "messages", "older", "newer"].map(byId);
  const messages = list.getElementsByClassName("message");
  const idOf = (message) => Number(message?.dataset.id ?? 0);
  const lastId = () => idOf(messages[messages.length - 1]);

  // The first message in view, and how far below the top it is.
  const place = () => {
    const top = scroller.getBoundingClientRect().top;
    const first = [...messages].find((message) => message.getBoundingClientRect().bottom > top);
    return first && { id: idOf(first), offset: first.getBoundingClientRect().top - top };
  };
  const goTo = ({ id, offset }) => {
    const message = [...messages].find((each) => idOf(each) >= id) ?? messages[messages.length - 1];
    if (message) scroller.scrollTop += message.getBoundingClientRect().top - scroller.getBoundingClientRect().top - offset;
  };

  const read = async (side) => {
    try {
      const response = await fetch(`${document.body.dataset.url}${side}/${scroller.dataset.linked ? "" : location.search}`);
      return response.ok && { html: await response.text(), more: response.headers.get("More") === "yes" };
    } catch {
      toast("More messages could not be loaded. The server did not answer.");
    }
  };
  const inPlace = (change) => {
    const before = place();
    change();
    announceUpdate();
    if (before) goTo(before);
    sendTabState();
  };

  // Says whether it added any.
  const load = async (edge) => {
    if (edge.hidden || edge.disabled) return false;
    const side = () => (edge === older ? `before/${idOf(messages[0])}` : `after/${lastId()}`), asked = side();
    edge.disabled = true;
    const found = await read(asked);
    edge.disabled = false;
    if (!found) return false;
    if (asked !== side()) return load(edge);
    inPlace(() => {
      list.insertAdjacentHTML(edge === older ? "afterbegin" : "beforeend", found.html);
      edge.hidden = !found.more;
    });
    return true;
  };
  const edges = new IntersectionObserver(
    (entries) => entries.forEach(async ({ target, isIntersecting }) => isIntersecting && (await load(target)) && watchEdges()),
    { root: scroller, rootMargin: "300px" },
  );
  // Afresh, since an edge may still be in sight.
  const watchEdges = () => {
    edges.disconnect();
    for (const edge of [older, newer]) edges.observe(edge);
  };
  for (const edge of [older, newer]) edge.addEventListener("click", () => load(edge));

  let readings = 0;
  const readAgain = async (toTheEnd) => {
    const bottom = scroller.getBoundingClientRect().bottom, reading = ++readings;
    const below = !toTheEnd && [...messages].find((message) => message.getBoundingClientRect().top > bottom);
    const found = await read(`before/${below ? idOf(below) : Number.MAX_SAFE_INTEGER}`);
    if (!found || reading !== readings) return;
    inPlace(() => {
      list.innerHTML = found.html;
      [older.hidden, newer.hidden] = [!found.more, !below];
    });
    watchEdges();
  };

  return { messages, idOf, lastId, place, goTo, load, watchEdges, readAgain };
})();
