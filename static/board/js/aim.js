// A control takes no click or key just after it has moved or appeared: that was aimed at what stood there before.
{
  // Longer than a double-click, and than it takes to see a change and hold back.
  const SETTLE_MS = 700;
  // Less than this is a digit that changed its width.
  const NUDGE_PX = 4;
  // Messages move only at the end of a transcript, and no window shows more than these.
  const LATEST = 50;
  const CONTROL = "button, a[href], summary, input, select, textarea";
  const FIELD = "input, select, textarea";
  const ACTION = "button[hx-post], form[hx-post]:not([data-own-feedback]) button:not([type=button])";
  // Where a stray click does nothing that matters, and controls come by the thousand.
  const HARMLESS = "[data-harmless]";
  const timers = new WeakMap();
  let before, pressed, pressedTooSoon, hasMissedField;

  const isUnsettled = (control) => control?.ariaDisabled === "true";
  const unsettle = (control) => {
    control.ariaDisabled = "true";
    clearTimeout(timers.get(control));
    timers.set(control, setTimeout(() => (control.ariaDisabled = null), SETTLE_MS));
  };
  // A field that has the caret is where the person is typing, wherever it goes.
  const isBeingTypedIn = (control) => control === document.activeElement && control.matches(FIELD);
  const survey = () => {
    const moving = [...document.querySelectorAll('[id^="live-"]'), ...[...(byId("messages")?.children ?? [])].slice(-LATEST)];
    const shown = moving.flatMap((part) => [...part.querySelectorAll(CONTROL)]).filter((each) => !each.closest(HARMLESS) && each.checkVisibility());
    return new Map(shown.map((control) => {
      const { x, y } = control.getBoundingClientRect();
      return [control, { x, y, does: control.getAttribute("hx-post") ?? control.getAttribute("href") }];
    }));
  };
  const isSame = (was, is) => was && was.does === is.does && Math.hypot(was.x - is.x, was.y - is.y) < NUDGE_PX;

  on("board:updating", () => (before ??= survey()));
  // Once the other scripts have had their turn at the page.
  on("board:updated", () => queueMicrotask(() => {
    if (!before) return;
    for (const [control, place] of survey()) {
      if (!isSame(before.get(control), place) && !isBeingTypedIn(control)) unsettle(control);
    }
    before = null;
  }));
  // The click that opened this page may have a twin on its way.
  document.querySelectorAll(ACTION).forEach(unsettle);

  const isStray = (event, control) => event.detail > 1 && (control !== pressed || control.matches(ACTION));
  const swallow = (event, why) => {
    event.preventDefault();
    event.stopImmediatePropagation();
    if (why) toast(why);
  };
  // The pointer passes through a summary that has just moved: see controls.css.
  const controlAt = (target) => target.querySelector(":scope > summary[aria-disabled]") ?? target.closest(CONTROL);
  const capture = (type, listener) => document.addEventListener(type, (event) => {
    if (event.isTrusted) listener(event, controlAt(event.target));
  }, true);

  capture("mousedown", (event, control) => {
    if (event.detail < 2) pressed = control;
    pressedTooSoon = isUnsettled(control);
    const isRefused = control && (pressedTooSoon || isStray(event, control));
    hasMissedField = isRefused && control.matches(FIELD);
    if (isRefused) event.preventDefault();
  });
  capture("click", (event, control) => {
    if (!control) return;
    // A second click is a habit. Whoever clicks on means it, and is told why nothing happens.
    if (isStray(event, control)) return swallow(event, event.detail > 2 && "Quick clicks count as one. Wait a moment, and click again.");
    // Enter in a field clicks its form's button.
    if (!event.detail && isBeingTypedIn(document.activeElement)) return;
    if (isUnsettled(control) || (event.detail && pressedTooSoon)) swallow(event, "That had only just moved there, so nothing was done.");
  });
  capture("focusin", () => (hasMissedField = false));
  capture("keydown", (event, control) => {
    // What is typed for a field that refused the caret would act as shortcuts, or be sent from the message box.
    const writes = /^(.|Enter|Backspace)$/u.test(event.key) && !event.ctrlKey && !event.metaKey;
    hasMissedField &&= event.key !== "Escape";
    if (hasMissedField && writes) swallow(event, "That field had only just moved there. Click it again to type.");
    // A held key acts once.
    else if (event.repeat && event.key === "Enter" && !control?.matches("textarea")) swallow(event);
  });
}
