// What the other scripts share. They are joined into one, so each keeps its names in a block.
const byId = (id) => document.getElementById(id);
const on = (event, listener) => document.addEventListener(event, listener);

// Runs now, and again whenever the server has changed the page, before the browser paints.
function whenUpdated(listener) {
  on("board:updated", listener);
  listener();
}
const announceUpdate = () => document.dispatchEvent(new Event("board:updated"));

// Storage can be full or forbidden, and the board works without it.
const remembered = {
  get(key) {
    try { return localStorage.getItem(key) ?? ""; } catch { return ""; }
  },
  set(key, value) {
    try { value ? localStorage.setItem(key, value) : localStorage.removeItem(key); } catch {}
  },
};

// What the socket tells the server of this tab. Scripts fill it in and call `sendTabState`.
const tabState = { after: null, visible: [], read: 0 };
const sendTabState = () => document.dispatchEvent(new Event("board:tab-state"));

function toast(text) {
  const READING_MS = 7000;
  byId("toast").textContent = text;
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => (byId("toast").textContent = ""), READING_MS);
}

function whyItFailed(xhr) {
  if (!xhr.status) return "The server did not answer.";
  const explained = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  return explained ? xhr.responseText : `The server answered ${xhr.status}. Reload the page and try again.`;
}
