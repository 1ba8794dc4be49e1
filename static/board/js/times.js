{
  const clock = new Intl.DateTimeFormat([], { hour: "numeric", minute: "2-digit" });
  const full = new Intl.DateTimeFormat([], { dateStyle: "full", timeStyle: "long" });

  whenUpdated(() => {
    for (const time of document.querySelectorAll("time[datetime]:not([title])")) {
      const moment = new Date(time.dateTime);
      time.textContent = clock.format(moment);
      time.title = full.format(moment);
    }
  });
}
