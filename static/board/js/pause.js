// Pausing is one click and Enter.
document.addEventListener("toggle", ({ target }) => {
  if (target.matches(".pause[open]")) target.querySelector("input").focus();
}, true);
