// The server keeps the delivery state true for the messages that are on screen or close to it.
if (byId("transcript")) {
  const MOST = 100;
  const near = new Set(), known = new WeakSet();
  let timer;

  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) near[isIntersecting ? "add" : "delete"](target);
      timer ??= setTimeout(() => {
        timer = null;
        tabState.visible = [...near].slice(-MOST).map((message) => Number(message.dataset.id));
        sendTabState();
      }, 100);
    },
    { root: byId("transcript"), rootMargin: "300px" },
  );
  // A tab in the background observes nothing, so it must not hold on to what it has dropped.
  new MutationObserver((changes) => {
    for (const dropped of changes.flatMap((change) => [...change.removedNodes]).filter((node) => known.has(node))) {
      observer.unobserve(dropped);
      near.delete(dropped);
    }
  }).observe(byId("messages"), { childList: true });

  whenUpdated(() => {
    for (const message of document.querySelectorAll(".message:not(.event)")) {
      if (!known.has(message)) observer.observe(message);
      known.add(message);
    }
  });
}
