// A filter of the work list applies as soon as it is chosen.
document.addEventListener("change", ({ target }) => target.closest("#work-filters")?.submit());
