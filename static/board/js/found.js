// Marks what a search found, the way rooms/transcripts/words.py matches it, and opens a hit that is clicked.
if (byId("transcript")?.dataset.sought && CSS.highlights) {
  const LETTER = /\P{M}[\p{M}\uff9e\uff9f]*/gu;
  const { sought, unspaced, optional, linked } = byId("transcript").dataset;
  const UNSPACED = new RegExp(`[${unspaced}]`, "u"), OPTIONAL = new RegExp(`[${optional}]`, "gu");
  const plain = (text) => text.normalize("NFKD").toUpperCase().toLowerCase().replace(OPTIONAL, "").replaceAll("ς", "σ");
  const words = sought.split(" ").map(plain);
  const found = new Highlight(), marked = new WeakSet();
  CSS.highlights.set("found", found);

  const mark = (node) => {
    // For each unit of the plain text, the letter that it came from.
    const letters = [];
    let text = "";
    for (const letter of node.data.matchAll(LETTER)) {
      text += plain(letter[0]);
      while (letters.length < text.length) letters.push(letter);
    }
    const inSpacedWord = (at) => /[\p{L}\p{N}]/u.test(letters[at]?.[0] ?? "") && !UNSPACED.test(plain(letters[at][0]));
    for (const word of words) {
      for (let start = text.indexOf(word); start >= 0; start = text.indexOf(word, start + word.length)) {
        let end = start + word.length - 1;
        if (inSpacedWord(start) && inSpacedWord(start - 1)) continue;
        while (inSpacedWord(end) && inSpacedWord(end + 1)) end++;
        const [startOffset, endOffset] = [letters[start].index, letters[end].index + letters[end][0].length];
        found.add(new StaticRange({ startContainer: node, startOffset, endContainer: node, endOffset }));
      }
    }
  };
  whenUpdated(() => {
    for (const body of (byId(`m${linked}`) ?? byId("messages")).querySelectorAll(".prose, .event p")) {
      if (marked.has(body)) continue;
      marked.add(body);
      const texts = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
      while (texts.nextNode()) mark(texts.currentNode);
    }
  });
}

if (byId("transcript")?.dataset.query) {
  const open = ({ target }) => target.closest(".message")?.querySelector(".when").click();
  byId("messages").addEventListener("click", (event) => {
    if (!event.target.closest("a, button, details") && getSelection().isCollapsed) open(event);
  });
  byId("messages").addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.matches(".message")) open(event);
  });
}
