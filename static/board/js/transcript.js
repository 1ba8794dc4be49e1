// Scrolling: follow the end only while the reader is there, and load more at either edge.
if (byId("transcript")) {
  const [scroller, list, older, newer, latest] = ["transcript", "messages", "older", "newer", "latest"].map(byId);
  const NEAR_END_PX = 40;
  // A board that is left open all day drops its oldest messages. They load again on scrolling up.
  const KEPT = 2000;
  const messages = list.getElementsByClassName("message");
  const idOf = (message) => Number(message?.dataset.id ?? 0);
  const lastId = () => idOf(messages[messages.length - 1]);
  const isLive = () => newer.hidden && !scroller.dataset.query;
  const linked = byId(`m${scroller.dataset.linked}`);
  let following = !linked, seen = lastId(), lastTop = 0, readTimer;

  const markRead = () => {
    readTimer = null;
    if (document.hidden || !("readUpTo" in scroller.dataset) || tabState.read >= seen) return;
    tabState.read = seen;
    sendTabState();
  };
  const settle = () => {
    if (following) {
      scroller.scrollTop = scroller.scrollHeight;
      lastTop = scroller.scrollTop;
      seen = lastId();
      readTimer ??= setTimeout(markRead, 300);
    }
    const missed = newer.hidden && !following ? [...messages].filter((message) => idOf(message) > seen).length : 0;
    latest.hidden = following || !messages.length;
    latest.lastChild.textContent = missed ? `${missed} new` : "Jump to latest";
  };
  const noteScroll = () => {
    const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PX;
    // Only moving up stops the following: the end also recedes when a message or a card arrives.
    following = newer.hidden && (atEnd || (following && scroller.scrollTop >= lastTop));
    const movedUp = scroller.scrollTop < lastTop;
    lastTop = scroller.scrollTop;
    if (!(following && movedUp)) settle();
  };
  const follow = () => {
    following = newer.hidden;
    settle();
  };

  const load = async (edge) => {
    if (edge.hidden || edge.disabled) return;
    edge.disabled = true;
    try {
      const from = () => (edge === older ? `before/${idOf(messages[0])}` : `after/${lastId()}`);
      const asked = from();
      const response = await fetch(`${document.body.dataset.url}${asked}/${linked ? "" : location.search}`);
      const html = await response.text();
      if (!response.ok || asked !== from()) return;
      const anchor = messages[0], top = anchor.getBoundingClientRect().top;
      list.insertAdjacentHTML(edge === older ? "afterbegin" : "beforeend", html);
      edge.hidden = response.headers.get("More") !== "yes";
      announceUpdate();
      scroller.scrollTop += anchor.getBoundingClientRect().top - top;
      sendTabState();
      // It may still be in sight.
      edges.unobserve(edge);
      edges.observe(edge);
    } catch {
      toast("More messages could not be loaded. The server did not answer.");
    } finally {
      edge.disabled = false;
    }
  };
  const edges = new IntersectionObserver(
    (entries) => entries.forEach((entry) => entry.isIntersecting && load(entry.target)),
    { root: scroller, rootMargin: "300px" },
  );

  on("htmx:wsBeforeMessage", noteScroll);
  whenUpdated(() => {
    while (following && messages.length > KEPT) {
      list.firstElementChild.remove();
      older.hidden = false;
    }
    tabState.after = isLive() ? lastId() : null;
    settle();
  });
  if (linked) {
    linked.classList.add("linked");
    linked.scrollIntoView({ block: "center" });
    noteScroll();
  }
  for (const edge of [older, newer]) {
    edges.observe(edge);
    edge.addEventListener("click", () => load(edge));
  }
  const sizes = new ResizeObserver(settle);
  sizes.observe(scroller);
  sizes.observe(list);
  scroller.addEventListener("scroll", noteScroll);
  on("visibilitychange", settle);
  on("board:sent", () => (isLive() ? follow() : location.assign(document.body.dataset.url)));
  latest.addEventListener("click", (event) => {
    if (!newer.hidden) return;
    event.preventDefault();
    follow();
  });
  list.addEventListener("click", ({ target }) => {
    if (!target.matches(".fold")) return;
    const folded = target.previousElementSibling.classList.toggle("folded");
    target.textContent = folded ? "Show more" : "Show less";
    target.ariaExpanded = String(!folded);
    following = false;
    noteScroll();
  });
}
