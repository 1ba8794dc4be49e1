// A frame that is too large for the socket comes in pieces, and is applied when it is whole. See board/live.py.
{
  const CONTINUED = "\x17";
  let pieces = [];

  on("htmx:wsOpen", () => (pieces = []));
  on("htmx:wsBeforeMessage", (event) => {
    if (!event.detail.message.endsWith(CONTINUED)) return;
    pieces.push(event.detail.message.slice(0, -1));
    event.preventDefault();
  });
  htmx.defineExtension("pieces", { transformResponse: (last, xhr) => (xhr ? last : pieces.splice(0).join("") + last) });
}
