// Wakes this chat when Meat Proxy has news. It keeps one hook waiting, which ends with the notice.
import { execFile } from "node:child_process";
import { joinSession } from "@github/copilot-sdk/extension";

// `meat-proxy install` fills this in.
const WAITER = {};
// Between tries while the server is away. It doubles.
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 30_000;

const chat = await joinSession({});
let waiter, retry;
let pause = FIRST_PAUSE_MS;

function wait() {
  if (waiter) return;
  clearTimeout(retry);
  const [program, ...words] = WAITER.command;
  const env = { ...process.env, [WAITER.pidVariable]: String(process.ppid) };
  waiter = execFile(program, words, { env, windowsHide: true }, ended);
  waiter.stdin?.on("error", () => {}).end(JSON.stringify({ sessionId: chat.sessionId }));
}

function ended(error, notice) {
  waiter = undefined;
  if (error?.code === WAITER.wakes && notice) {
    pause = FIRST_PAUSE_MS;
    chat.send({ prompt: notice, source: "system" }).catch(() => {});
  }
  retry = setTimeout(wait, pause).unref();
  pause = Math.min(pause * 2, LONGEST_PAUSE_MS);
}

// The server knows a chat only from its first prompt.
chat.on("session.idle", () => {
  pause = FIRST_PAUSE_MS;
  wait();
});
chat.on("user.message", wait);
// For an extension that is reloaded in an idle chat.
wait();

process.on("SIGTERM", () => process.exit());
process.on("exit", () => waiter?.kill());
