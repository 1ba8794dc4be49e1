{
  const all = (selector) => [...document.querySelectorAll(selector)];
  const stepRoom = (step) => {
    const links = all(".nav-links > .nav-link");
    links.at((links.findIndex((link) => link.ariaCurrent) + step) % links.length).click();
  };
  const stepMessage = (step) => {
    const messages = all(".message"), at = messages.indexOf(document.activeElement.closest(".message"));
    const bottom = byId("transcript")?.getBoundingClientRect().bottom;
    const next = at < 0 ? messages.findLast((each) => each.getBoundingClientRect().top < bottom) : messages[at + step];
    if (!next) return;
    next.tabIndex = -1;
    next.focus();
  };
  const KEYS = {
    "?": () => byId("keys").showModal(),
    "/": () => byId("search")?.select(),
    c: () => byId("text")?.focus(),
    j: () => stepMessage(1),
    k: () => stepMessage(-1),
    l: () => byId("latest")?.click(),
    "]": () => stepRoom(1),
    "[": () => stepRoom(-1),
    u: () => document.querySelector(".nav-links > .unread:not([aria-current])")?.click(),
    n: () => byId("nav-needs-you").click(),
    a: () => byId("nav-all").click(),
  };

  on("keydown", (event) => {
    const modified = event.metaKey || ((event.ctrlKey || event.altKey) && /^[a-z]$/.test(event.key));
    if (modified || event.isComposing || document.querySelector("dialog[open]")) return;
    const typing = event.target.closest("input, textarea, select"), menu = document.querySelector(".menu[open]");
    if (event.key === "Escape") {
      if (menu) {
        menu.open = false;
        menu.firstElementChild.focus();
      } else if (typing) leaveField();
      else byId("widen")?.click();
    } else if (!typing && Object.hasOwn(KEYS, event.key)) {
      event.preventDefault();
      KEYS[event.key]();
    }
  });
  byId("show-keys").addEventListener("click", KEYS["?"]);
  requestAnimationFrame(() => {
    document.querySelector(".nav-link[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}
