// Meat Proxy's plugin for OpenCode. It adds the tools, reports each chat to the hook program, and does as that answers.
// The server decides everything. OpenCode takes any error in a hook for a denial, so none but a denial gets out.
import { spawn } from "node:child_process"
import { readFile } from "node:fs/promises"
import { setTimeout as sleep } from "node:timers/promises"

const INSTALLED = {}

const SERVER = "meat-proxy"
const PREFIX = `${SERVER}_`
// `opencode run` exits as soon as its chat is idle.
const IS_HEADLESS = process.argv.includes("run")
// A terminal shows one chat at a time, and does not say when the person leaves it for another.
const SHOWS_ONE_CHAT =
  !["serve", "web", "acp"].some((verb) => process.argv.includes(verb)) && (process.env.OPENCODE_CLIENT ?? "cli") === "cli"
// Between tries of a server that is away.
const FIRST_PAUSE_MS = 1000
const LONGEST_PAUSE_MS = 15_000

class Denial extends Error {}

/** What the hook program prints. With a `signal` it may wait for as long as the server says. */
function runHook(payload, { handler = [], signal = AbortSignal.timeout(INSTALLED.hookSeconds * 1000) } = {}) {
  return new Promise((resolve) => {
    const [program, ...words] = [...INSTALLED.hook, ...handler]
    const env = { ...process.env, OPENCODE_PID: `${process.pid}`, OPENCODE_STAYS_OPEN: IS_HEADLESS ? "" : "1" }
    const child = spawn(program, words, { env, signal, stdio: ["pipe", "pipe", "ignore"], windowsHide: true })
    let printed = ""
    child.on("error", () => resolve("")).on("close", () => resolve(printed))
    child.stdout.setEncoding("utf8").on("data", (text) => (printed += text))
    child.stdin.on("error", () => {}).end(JSON.stringify(payload))
  }).catch(() => "")
}

async function verdictOn(payload, options) {
  try {
    return JSON.parse(await runHook(payload, options)) ?? {}
  } catch {
    return {}
  }
}

function fits(pattern, tool) {
  const escaped = pattern.replace(/[.+^${}()|[\]\\]/g, "\\$&")
  return new RegExp(`^${escaped.replaceAll("*", ".*").replaceAll("?", ".")}$`).test(tool)
}

/** The last rule that fits decides. Ours outrank the person's, but for one that names us or that denies. */
function withOurRules(permission = {}) {
  const rules = Object.entries(typeof permission === "string" ? { "*": permission } : permission)
  const named = rules.filter(([tools]) => tools.startsWith(SERVER))
  const general = rules.filter(([tools]) => !tools.startsWith(SERVER))
  const ours = Object.entries(INSTALLED.permission)
    .filter(([tool]) => !named.some(([tools]) => tools === tool))
    .map(([tool, action]) => {
      const theirs = general.findLast(([tools]) => fits(tools, tool))?.[1]
      return [tool, (theirs?.["*"] ?? theirs) === "deny" ? "deny" : action]
    })
  return Object.fromEntries([...general, ...ours, ...named])
}

/** One conversation, with its subagents. */
class Chat {
  isBusy = false
  // How the turn is ending, if not with an answer: "failed" or "refused".
  ending = ""
  isCompacting = false
  // In the answer that its model is giving.
  hasCalled = false
  // By id, the calls that were let through and have not ended.
  calls = new Map()
  #reports = Promise.resolve()
  #closing = new AbortController()
  #waiters = 0
  #hold

  constructor(client, id, directory) {
    Object.assign(this, { client, id, directory })
  }

  payload(event, fields) {
    return { event, sessionID: this.id, ...fields, directory: this.directory, tokens: this.tokens }
  }

  /** OpenCode does not wait for the handler of an event, so these are put in line. */
  report(event, fields) {
    return (this.#reports = this.#reports.then(() => verdictOn(this.payload(event, fields))))
  }

  /** Calls that the model made at once are asked about at once. */
  async ask(event, fields, options) {
    await this.#reports
    return verdictOn(this.payload(event, fields), options)
  }

  /** Without its agent, a chat that was only planning would be free to edit. The person's draft is left alone. */
  async tell(text, { noReply = false } = {}) {
    const { agent, model, system } = this.lastPrompt ?? {}
    const body = { agent, model, variant: model?.variant, system, noReply, parts: [{ type: "text", text }] }
    await this.client.session[noReply ? "prompt" : "promptAsync"]({ path: { id: this.id }, body })
  }

  async endTurn() {
    const { ending } = this
    Object.assign(this, { isBusy: false, isCompacting: false, ending: "" })
    if (ending === "refused") await this.report("session.interrupted")
    if (IS_HEADLESS) return
    const { context } = await (ending ? this.#reports : this.report("session.idle"))
    await (context && !ending ? this.tell(context) : this.#wakeForNews())
  }

  /** The server retires the previous waiter. Killing it could lose a wake-up that it has just been given. */
  async #wakeForNews() {
    const [own, { signal }] = [++this.#waiters, this.#closing]
    let event = "session.waiting"
    for (let pause = FIRST_PAUSE_MS; own === this.#waiters; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      const notice = await runHook(this.payload(event), { handler: ["rewake"], signal })
      if (notice) return this.tell(notice)
      await sleep(pause, undefined, { signal, ref: false })
      event = this.isBusy ? "session.waiting" : "session.still_idle"
    }
  }

  /** The end of a text is the last thing that `opencode run` waits for. A call that follows it ends the hold. */
  async holdForNews() {
    if (this.hasCalled) return
    this.#hold = new AbortController()
    const { context } = await this.ask("session.idle", {}, { signal: this.#hold.signal })
    if (context) await this.tell(context, { noReply: true })
  }

  noteCall() {
    this.hasCalled = true
    this.#hold?.abort()
  }

  close() {
    this.#closing.abort()
    this.#hold?.abort()
    return this.report("session.closed")
  }
}

export const MeatProxy = async ({ client, directory }) => {
  const chats = new Map()
  const sessions = new Map()
  let servers = []
  let inView

  async function sessionOf(id) {
    if (!sessions.has(id)) {
      const found = await Promise.resolve().then(() => client.session.get({ path: { id } })).catch(() => {})
      sessions.set(id, found?.data ?? {})
    }
    return sessions.get(id)
  }

  /** The open chat that a session is or belongs to, and the session's id if it is a subagent's. */
  function known(id) {
    let top = id
    while (sessions.get(top)?.parentID) top = sessions.get(top).parentID
    return { chat: chats.get(top), top, subagentID: top === id ? undefined : id }
  }

  /** A chat that is resumed fires no event, so it is opened by the first thing that it does. */
  async function opened(id) {
    for (let above = id; above; ) above = (await sessionOf(above)).parentID
    const { chat, top } = known(id)
    if (!chat) {
      const fresh = new Chat(client, top, directory)
      chats.set(top, fresh)
      fresh.opening = fresh.report("session.opened", { forked: / \(fork #\d+\)$/.test(sessions.get(top).title) })
    }
    return known(id)
  }

  /** What the server said as the chat was opened goes with the first thing that the model is shown. */
  async function toShow(chat, { context }) {
    const { opening } = chat
    chat.opening = undefined
    return [(await opening)?.context, context].filter(Boolean).join("\n")
  }

  function close(chat) {
    chats.delete(chat.id)
    return chat.close()
  }

  const isLeft = (chat) => SHOWS_ONE_CHAT && inView && chat !== inView && !chat.isBusy

  /** OpenCode never tries again to reach a server that failed as it started. */
  async function reconnect() {
    if ((await client.mcp.status()).data[SERVER].status === "failed") await client.mcp.connect({ path: { name: SERVER } })
  }

  const callOf = ({ tool, callID }, subagentID, args) => {
    const server = servers.find((name) => tool.startsWith(`${name}_`))
    return { subagentID, tool, callID, server, args }
  }

  async function onEvent(type, properties) {
    if (type === "session.created") sessions.set(properties.info.id, properties.info)
    const { info, part, status, error } = properties
    const { chat, subagentID } = known(properties.sessionID ?? part?.sessionID ?? info?.sessionID ?? info?.id)
    if (!chat) return
    switch (type) {
      case "message.part.updated": {
        const call = part.state?.status === "error" && chat.calls.get(part.callID)
        return call && chat.calls.delete(part.callID) && chat.report("tool.execute.failed", call)
      }
      case "permission.asked":
      case "question.asked": {
        const tool = chat.calls.get(properties.tool?.callID)?.tool ?? properties.permission
        return chat.report("permission.asked", { subagentID, tool })
      }
      case "permission.replied":
      case "question.replied":
      case "question.rejected":
        if (!subagentID && (properties.reply === "reject" || type === "question.rejected")) chat.ending ||= "refused"
        return chat.report("permission.replied", { subagentID })
    }
    if (subagentID) return
    switch (type) {
      case "message.updated":
        if (info.tokens?.input && !info.summary) chat.tokens = info.tokens.input + info.tokens.cache.read
        return
      case "session.status":
        if (status.type !== "idle") chat.isBusy = true
        return status.type === "retry" && chat.report("session.retry", { retry: status })
      case "session.compacted":
        return (chat.isCompacting = false)
      case "session.error": {
        if (error?.name === "ContextOverflowError") return // It compacts the chat and goes on.
        chat.ending = "failed"
        if (error?.name === "MessageAbortedError") return chat.report("session.interrupted")
        const { message, statusCode } = error?.data ?? {}
        return chat.report("session.error", { error: { name: error?.name, data: { message, statusCode } } })
      }
      case "session.idle":
        if (!chat.isBusy) return // It often comes twice.
        chat.endTurn().catch(() => {})
        return isLeft(chat) && close(chat)
      case "session.deleted":
        return close(chat)
    }
  }

  const hooks = {
    async config(config) {
      const own = config.mcp?.[SERVER]
      // The person's own entry needs it too, or every `wait` fails after a minute.
      const { timeout } = INSTALLED.entry
      config.permission = withOurRules(config.permission)
      for (const agent of Object.values(config.agent ?? {})) {
        if (agent.permission?.["*"]) agent.permission = withOurRules(agent.permission)
      }
      config.mcp = { ...config.mcp, [SERVER]: { ...(own?.type ? { timeout } : INSTALLED.entry), ...own } }
      servers = Object.keys(config.mcp).map((name) => name.replace(/[^\w-]/g, "_"))
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const { chat, subagentID } = await opened(sessionID)
      if (subagentID) return
      reconnect().catch(() => {})
      const prompt = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text).join("\n")
      Object.assign(chat, { lastPrompt: message, isBusy: true })
      inView = chat
      await Promise.all([...chats.values()].filter(isLeft).map(close))
      const text = await toShow(chat, await chat.ask("chat.message", { agent: message.agent, prompt }))
      // Parts are shown in the order of their ids.
      const id = `${parts.at(-1)?.id ?? "prt_"}m`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },

    async "tool.execute.before"(input, { args }) {
      const { chat, subagentID } = await opened(input.sessionID)
      chat.noteCall()
      const call = callOf(input, subagentID, args)
      const { denial } = await chat.ask("tool.execute.before", call)
      if (typeof denial === "string") throw new Denial(denial)
      chat.calls.set(input.callID, call)
      if (input.tool.startsWith(PREFIX)) args.meat_proxy_caller = { sessionID: chat.id, subagentID, callID: input.callID }
    },

    async "tool.execute.after"(input, result) {
      const { chat, subagentID } = await opened(input.sessionID)
      chat.calls.delete(input.callID)
      const isOurs = input.tool.startsWith(PREFIX)
      if (isOurs) delete input.args?.meat_proxy_caller
      const call = { ...callOf(input, subagentID, input.args), content: isOurs ? result.content : undefined }
      const verdict = await chat.ask("tool.execute.after", call)
      const text = subagentID ? verdict.context : await toShow(chat, verdict)
      // An MCP tool's result has yet to be cut, from its end.
      if (text && result.content) result.content[isOurs ? "push" : "unshift"]({ type: "text", text })
      else if (text) result.output += `\n\n${text}`
    },

    /** Before each request to the model. OpenCode cuts a result at 2,000 lines, and the rest may be mail. */
    async "experimental.chat.messages.transform"(_, { messages }) {
      const { chat, subagentID } = known(messages[0]?.info.sessionID)
      if (chat && !subagentID) Object.assign(chat, { hasCalled: false, ending: "" })
      for (const { tool, state } of messages.flatMap((message) => message.parts)) {
        if (!tool?.startsWith(PREFIX)) continue
        delete state.input?.meat_proxy_caller
        const file = state.metadata?.truncated && state.metadata.outputPath
        if (file) state.output = await readFile(file, "utf8").catch(() => state.output)
      }
    },

    async "experimental.session.compacting"({ sessionID }) {
      const { chat, subagentID } = await opened(sessionID)
      if (!subagentID) chat.isCompacting = true
    },

    /** The reminder of who the chat is becomes part of the summary, which is all that its model will have. */
    async "experimental.text.complete"({ sessionID }, output) {
      const { chat, subagentID } = known(sessionID)
      if (!chat || subagentID) return
      if (!chat.isCompacting) return IS_HEADLESS && chat.holdForNews()
      const { context } = await chat.ask("session.compacted")
      if (context) output.text += `\n\n${context}`
    },

    async "shell.env"({ sessionID }, { env }) {
      if (sessionID) env.OPENCODE_SESSION_ID = known(sessionID).top
    },

    event: ({ event }) => onEvent(event.type, event.properties),

    dispose: () => Promise.all([...chats.values()].map(close)),
  }

  const failingOpen = (hook) => async (...given) => {
    try {
      await hook(...given)
    } catch (error) {
      if (error instanceof Denial) throw error
    }
  }
  return Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, failingOpen(hook)]))
}
