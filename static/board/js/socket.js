{
  const RELOAD = 4000, RETRY = 4001;
  // A restart is over in a moment, and should not flash a warning.
  const GRACE_MS = 1200;
  const version = byId("signals").dataset.version;
  let socket, warning;

  htmx.config.wsReconnectDelay = (tries) => Math.min(250 * 2 ** tries, 2000);
  const tell = (next) => {
    if (!socket) return;
    socket.send(JSON.stringify({ ...tabState, next }));
    tabState.shown = [];
  };

  on("board:tab-state", () => tell(false));
  on("htmx:wsOpen", ({ detail }) => {
    socket = detail.socketWrapper;
    tell(true);
  });
  on("htmx:wsBeforeMessage", announceUpdating);
  on("htmx:wsAfterMessage", () => {
    if (byId("signals").dataset.version !== version) return location.reload();
    clearTimeout(warning);
    warning = null;
    byId("offline").hidden = true;
    document.body.dataset.live = "yes";
    announceUpdate();
    tell(true);
  });
  on("htmx:wsClose", ({ detail }) => {
    socket = null;
    if (detail.event.code === RELOAD) return location.reload();
    // htmx reconnects by itself after a lost connection, but not after the server has closed it.
    if ([1000, 1001, 1005, RETRY].includes(detail.event.code)) setTimeout(detail.socketWrapper.reconnect, 2000);
    warning ??= setTimeout(() => {
      rearrange(() => (byId("offline").hidden = false));
      document.body.dataset.live = "no";
    }, GRACE_MS);
  });
}
