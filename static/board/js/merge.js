// Updates change a region in place, and leave alone what the person has typed, chosen, opened or focused.
// What is inside an element with data-own-content is a script's to fill.
function merge(target, fragment) {
  const isTheirs = (attribute, element) =>
    ["open", "checked", "selected", "aria-disabled", "style"].includes(attribute) ||
    (attribute === "value" && element.matches("textarea, select, input:not([type=hidden])"));

  Idiomorph.morph(target, [...fragment.childNodes], {
    morphStyle: "innerHTML",
    callbacks: {
      beforeAttributeUpdated: (attribute, element) => !isTheirs(attribute, element),
      beforeNodeMorphed: (node, next) => ![node, next].every((each) => each.matches?.("[data-own-content]")),
      beforeNodeRemoved: (node) => node.dispatchEvent(new Event("board:removing", { bubbles: true, cancelable: true })),
    },
  });
}

htmx.defineExtension("merge", {
  handleSwap(style, target, fragment) {
    if (style !== "merge") return false;
    merge(target, fragment);
    return [target];
  },
});
