// What the other scripts share. They are joined into one, so each keeps its names in a block.
const byId = (id) => document.getElementById(id);
const on = (event, listener) => document.addEventListener(event, listener);

// Runs now, and again whenever the server has changed the page, before the browser paints.
function whenUpdated(listener) {
  on("board:updated", listener);
  listener();
}
const announceUpdating = () => document.dispatchEvent(new Event("board:updating"));
const announceUpdate = () => document.dispatchEvent(new Event("board:updated"));

// For a script's own change that moves things about.
function rearrange(change) {
  announceUpdating();
  change();
  announceUpdate();
}

// Storage can be full or forbidden, and the board works without it.
const [remembered, rememberedInTab] = ["localStorage", "sessionStorage"].map((storage) => ({
  get(key) {
    try { return window[storage].getItem(key) ?? ""; } catch { return ""; }
  },
  set(key, value) {
    try { value ? window[storage].setItem(key, value) : window[storage].removeItem(key); } catch {}
  },
}));

// What the socket tells the server of this tab. Scripts fill it in and call `sendTabState`.
const tabState = { after: null, visible: [], shown: [] };
const sendTabState = () => document.dispatchEvent(new Event("board:tab-state"));

function toast(text) {
  const READING_MS = 7000;
  byId("toast").textContent = text;
  toast.hasFollowed = false;
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => (byId("toast").textContent = ""), READING_MS);
}

// One that has not had its time follows the reader to the next page, and no further.
addEventListener("pagehide", () => rememberedInTab.set("toast", !toast.hasFollowed && byId("toast").textContent));
addEventListener("pageshow", () => {
  toast(rememberedInTab.get("toast"));
  toast.hasFollowed = true;
  rememberedInTab.set("toast", "");
});

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    toast("Copied.");
  } catch {
    toast("The browser did not allow copying. Select the text, and copy it yourself.");
  }
}

const leaveField = () => (byId("transcript") ?? byId("live-page")).focus();

// 502 and 504 are a proxy's way to say that it got no answer.
const isAnswered = (xhr) => ![0, 502, 504].includes(xhr.status);

function whyItFailed(xhr) {
  if (!isAnswered(xhr)) return "The server did not answer, so this may not have arrived. Try again: nothing is done twice.";
  const explained = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  return explained ? xhr.responseText : `The server answered ${xhr.status}. Reload the page and try again.`;
}
