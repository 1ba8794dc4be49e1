// A filter of the work list applies as soon as it is chosen.
on("change", ({ target }) => target.closest("#work-filters")?.submit());
// Back brings a page with the choice that led away from it.
addEventListener("pageshow", () => byId("work-filters")?.reset());
