// On a phone there is room for the transcript or the side panel, and a button changes between them.
byId("show-side")?.addEventListener("click", ({ currentTarget: button }) => {
  button.ariaPressed = String(button.ariaPressed !== "true");
  announceUpdate();
});
// A panel's "Show more" leads back to the panel.
if (new URLSearchParams(location.search).has("more")) byId("show-side")?.setAttribute("aria-pressed", "true");
