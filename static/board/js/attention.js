// The count in the tab's title, and notifications for whoever has asked for them.
{
  const title = document.title, bell = byId("notify");
  const signals = () => [...byId("signals").children];
  const wanted = () => Boolean(remembered.get("notify")) && window.Notification?.permission === "granted";
  let known = new Set(signals().map((signal) => signal.dataset.key));

  const notify = ({ title, textContent: body, href, dataset }) => {
    // The tag makes one notification of what several open tabs announce.
    new Notification(title, { body, tag: dataset.key }).onclick = () => {
      window.focus();
      location.assign(href);
    };
  };
  whenUpdated(() => {
    const count = Number(byId("signals").dataset.needs);
    document.title = count ? `(${count}) ${title}` : title;
    if (wanted()) signals().filter((signal) => !known.has(signal.dataset.key)).forEach(notify);
    known = new Set(signals().map((signal) => signal.dataset.key));
    bell.ariaPressed = String(wanted());
  });
  bell.addEventListener("click", async () => {
    const turningOn = !wanted();
    if (turningOn && (await window.Notification?.requestPermission()) !== "granted") {
      return toast("The browser blocks notifications from this page. Allow them in its site settings.");
    }
    remembered.set("notify", turningOn ? "on" : "");
    bell.ariaPressed = String(turningOn);
    toast(turningOn ? "You will be notified when something needs you, and of each DONE." : "Notifications are off.");
  });
}
