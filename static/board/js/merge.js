// Updates change a region in place, and leave alone what the person has typed, chosen, opened or focused.
{
  const isTheirs = (attribute, element) =>
    ["open", "checked", "selected", "aria-disabled"].includes(attribute) ||
    (attribute === "value" && element.matches("textarea, select, input:not([type=hidden])"));

  htmx.defineExtension("merge", {
    handleSwap(style, target, fragment) {
      if (style !== "merge") return false;
      Idiomorph.morph(target, [...fragment.childNodes], {
        morphStyle: "innerHTML",
        callbacks: {
          beforeAttributeUpdated: (attribute, element) => !isTheirs(attribute, element),
          beforeNodeRemoved: (node) => node.dispatchEvent(new Event("board:removing", { bubbles: true, cancelable: true })),
        },
      });
      return [target];
    },
  });
}
