// A message counts as read once it has been on screen, in a tab that the person can see.
if (byId("transcript") && !byId("transcript").dataset.query) {
  // As many as the server takes at once.
  const MOST = 1000;
  const inView = new Set();

  const report = () => {
    const isCovered = !byId("transcript").checkVisibility({ visibilityProperty: true });
    if (document.hidden || isCovered || !inView.size) return;
    for (const message of inView) {
      delete message.dataset.unread;
      observer.unobserve(message);
      tabState.shown = [...tabState.shown, Number(message.dataset.id)].slice(-MOST);
    }
    inView.clear();
    sendTabState();
  };
  // A sliver at the edge has not been shown.
  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) inView[isIntersecting ? "add" : "delete"](target);
      report();
    },
    { root: byId("transcript"), rootMargin: "-16px 0px" },
  );
  // Afresh, since what was in view before the tab was hidden may be so no longer.
  const watch = () => {
    observer.disconnect();
    inView.clear();
    for (const message of byId("messages").querySelectorAll("[data-unread]")) observer.observe(message);
  };

  whenUpdated(watch);
  on("visibilitychange", watch);
}
