// A line where the reader's day changes, and one where the unread messages begin.
if (byId("transcript")) {
  const list = byId("messages");
  const format = new Intl.DateTimeFormat([], { weekday: "long", day: "numeric", month: "long", year: "numeric" });
  const divider = (kind, textContent) => Object.assign(document.createElement("p"), { className: `divider ${kind}`, textContent });

  whenUpdated(() => {
    let day;
    for (const message of list.querySelectorAll(".message")) {
      message.day ??= format.format(new Date(message.querySelector("time").dateTime));
      const above = message.previousElementSibling?.matches(".day") ? message.previousElementSibling : null;
      if (message.day === day) above?.remove();
      else if (!above) message.before(divider("day", message.day));
      day = message.day;
    }
  });

  const readUpTo = Number(byId("transcript").dataset.readUpTo);
  const unread = [...list.querySelectorAll(".message:not(.human)")].find((message) => message.dataset.id > readUpTo);
  if (readUpTo && unread) {
    (unread.previousElementSibling?.matches(".day") ? unread.previousElementSibling : unread).before(divider("new", "New"));
  }
}
