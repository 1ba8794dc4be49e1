// A line where the reader's day changes, and one where the unread messages begin.
if (byId("transcript")) {
  const list = byId("messages");
  const format = new Intl.DateTimeFormat([], { weekday: "long", day: "numeric", month: "long", year: "numeric" });
  const divider = (kind, textContent) => Object.assign(document.createElement("p"), { className: `divider ${kind}`, textContent });
  const unread = divider("new", "New");

  whenUpdated(() => {
    const first = byId(`m${byId("transcript").dataset.firstUnread}`);
    if (!first) unread.remove();
    else if (unread.nextElementSibling !== first) first.before(unread);

    let day;
    for (const message of list.querySelectorAll(".message")) {
      message.day ??= format.format(new Date(message.querySelector("time").dateTime));
      const start = message === first ? unread : message;
      const above = start.previousElementSibling?.matches(".day") ? start.previousElementSibling : null;
      if (message.day === day) above?.remove();
      else if (!above) start.before(divider("day", message.day));
      day = message.day;
    }
  });
}
