// Marks the words that a search found, the way the index matches them: by their start, whatever the case or accents.
if (byId("transcript")?.dataset.query && CSS.highlights) {
  const WORD = /[\p{L}\p{M}\p{N}]+/gu;
  const plain = (word) => word.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const sought = (byId("transcript").dataset.query.match(WORD) ?? []).map(plain);
  const found = new Highlight(), marked = new WeakSet();
  CSS.highlights.set("found", found);

  whenUpdated(() => {
    for (const body of document.querySelectorAll(".message .prose, .event p")) {
      if (marked.has(body)) continue;
      marked.add(body);
      const texts = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
      for (let node; (node = texts.nextNode()); ) {
        for (const { 0: word, index } of node.data.matchAll(WORD)) {
          if (!sought.some((start) => plain(word).startsWith(start))) continue;
          found.add(new StaticRange({ startContainer: node, startOffset: index, endContainer: node, endOffset: index + word.length }));
        }
      }
    }
  });
}
