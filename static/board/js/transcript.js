// The reader's place: where a transcript opens, and following its end only while the reader is there.
if (byId("transcript")) {
  const [scroller, list, older, newer, latest] = ["transcript", "messages", "older", "newer", "latest"].map(byId);
  const { messages, idOf, lastId } = stretches;
  const NEAR_END_PX = 40;
  // Leaves room above the first unread message for its line, and the day's.
  const ABOVE_UNREAD_PX = 76;
  // A board that is left open all day holds no more than this. The rest load on scrolling.
  const KEPT = 2000;
  const isLive = () => newer.hidden && !scroller.dataset.query;
  const firstUnread = () => ({ id: Number(scroller.dataset.firstUnread), offset: ABOVE_UNREAD_PX });
  // `waiting`: the tab is hidden, and holds the first unread message in view for when the person returns.
  let following = false, waiting = false, missed = 0, lastTop = 0;

  const settle = () => {
    if (waiting) stretches.goTo(firstUnread());
    if (following) {
      scroller.scrollTop = scroller.scrollHeight;
      lastTop = scroller.scrollTop;
      missed = 0;
    }
    latest.hidden = following || !messages.length;
    latest.lastChild.textContent = missed && newer.hidden ? `${missed} new` : "Jump to latest";
  };
  const noteScroll = () => {
    if (waiting) return;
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

  // Arrivals. A frame that was on its way when the list was read again may no longer fit its end.
  let before = { count: 0, id: 0 };
  on("htmx:wsBeforeMessage", () => {
    noteScroll();
    before = { count: messages.length, id: lastId() };
  });
  const receive = () => {
    for (const message of [...messages].slice(before.count)) {
      if (!isLive() || idOf(message) <= before.id) message.remove();
      else missed++;
    }
    const unread = [...list.querySelectorAll("[data-unread]")], arrived = unread.find((each) => idOf(each) > before.id);
    if (arrived && (following ? document.hidden : arrived === unread[0])) {
      scroller.dataset.firstUnread = idOf(arrived);
      [waiting, following] = [following, false];
    }
    if (!following && messages.length > KEPT) newer.hidden = false;
  };
  // While capturing, which is before the other scripts hear of the update.
  document.addEventListener("htmx:wsAfterMessage", receive, true);
  on("visibilitychange", () => {
    settle();
    waiting &&= document.hidden;
    noteScroll();
  });

  const archivedRooms = () => [...document.querySelectorAll("#nav-archived a")].map((link) => link.id).join();
  let archived = archivedRooms();
  whenUpdated(() => {
    while (following && messages.length > KEPT) {
      list.firstElementChild.remove();
      older.hidden = false;
    }
    if ("allRooms" in scroller.dataset && archived !== archivedRooms()) {
      archived = archivedRooms();
      const atEnd = following;
      stretches.readAgain(atEnd).then(() => atEnd && !waiting && follow());
    }
    tabState.after = isLive() ? lastId() : null;
    settle();
  });

  // A long message opens at its start, or at the first word that was searched for.
  const showLinked = (linked) => {
    linked.classList.add("linked");
    linked.scrollIntoView({ block: linked.offsetHeight < scroller.clientHeight ? "center" : "start" });
    const [hit] = CSS.highlights?.get("found") ?? [];
    if (!hit) return;
    const word = new Range(), frame = scroller.getBoundingClientRect();
    word.setStart(hit.startContainer, hit.startOffset);
    word.setEnd(hit.endContainer, hit.endOffset);
    const { bottom, right } = word.getBoundingClientRect(), wide = hit.startContainer.parentElement.closest("pre, table");
    if (bottom > frame.bottom - NEAR_END_PX) scroller.scrollTop += bottom - frame.top - frame.height / 2;
    if (wide) wide.scrollLeft += right + NEAR_END_PX - wide.getBoundingClientRect().right;
  };
  const returnTo = async (place) => {
    // Unseen until it is there, so that nothing on the way counts as read.
    scroller.ariaBusy = "true";
    while (messages.length < KEPT && idOf(messages[0]) > place.id && (await stretches.load(older)));
    while (messages.length < KEPT && lastId() < place.id && (await stretches.load(newer)));
    // Without what is below it, the place could not be scrolled to the top.
    if (lastId() >= place.id) await stretches.load(newer);
    following = false;
    stretches.goTo(place);
    scroller.ariaBusy = null;
    announceUpdate();
  };
  const open = async () => {
    const address = new URL(location), linked = byId(`m${scroller.dataset.linked}`);
    const { type } = performance.getEntriesByType("navigation")[0];
    const left = (type !== "navigate" || scroller.dataset.query) && history.state?.place;
    if (linked) showLinked(linked);
    else if (address.searchParams.has("at") || !scroller.dataset.firstUnread) follow();
    else stretches.goTo(firstUnread());
    if (address.searchParams.has("at")) {
      address.searchParams.delete("at");
      history.replaceState(null, "", address);
    }
    if (left) await returnTo(left);
    noteScroll();
    stretches.watchEdges();
  };
  open().then(() => {
    let timer;
    const keepPlace = () => history.replaceState({ ...history.state, place: following ? null : stretches.place() }, "");
    document.addEventListener("click", keepPlace, true);
    scroller.addEventListener("scroll", () => {
      clearTimeout(timer);
      timer = setTimeout(keepPlace, 150);
    });
  });

  const sizes = new ResizeObserver(settle);
  sizes.observe(scroller);
  sizes.observe(list);
  scroller.addEventListener("scroll", noteScroll);
  on("board:sent", () => (isLive() ? follow() : location.assign(`${document.body.dataset.url}?at=end`)));
  latest.addEventListener("click", (event) => {
    if (!newer.hidden) return;
    event.preventDefault();
    follow();
  });
  list.addEventListener("click", ({ target }) => {
    // Following the end would push what is opened in the upper half out of sight.
    const frame = scroller.getBoundingClientRect();
    if (target.matches("summary") && target.getBoundingClientRect().top < frame.top + frame.height / 2) following = false;
    if (!target.matches(".fold")) return;
    const folded = target.previousElementSibling.classList.toggle("folded");
    target.textContent = folded ? "Show more" : "Show less";
    target.ariaExpanded = String(!folded);
    following = false;
    noteScroll();
  });
}
