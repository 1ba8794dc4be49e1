// Stands in for `osascript -l JavaScript FILE`. It runs that file, with the parts of Standard Additions and AppKit that
// are listed here and no others. Each window is a JSON line to the test, which answers with a line.

const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

const [flag, language, file, ...rest] = process.argv.slice(2);
if (flag !== "-l" || language !== "JavaScript" || rest.length) throw new Error("usage");
const windows = fs.openSync(path.join(path.dirname(process.argv[1]), "windows"), "a");
const answers = fs.openSync(path.join(path.dirname(process.argv[1]), "answers"), "r");

function show(window) {
  fs.writeSync(windows, JSON.stringify({ ...window, pid: process.pid }) + "\n");
  const buffer = Buffer.alloc(1 << 16);
  const answer = JSON.parse(buffer.toString("utf8", 0, fs.readSync(answers, buffer)));
  if (answer.error) throw Object.assign(new Error(answer.text), { errorNumber: answer.error });
  if (!window.buttons.includes(answer.button)) throw new Error(`no button ${answer.button}`);
  return answer;
}

// Reading or setting any other name is an error.
function only(names, object = {}) {
  const known = new Set([...names.split(" "), ...Object.keys(object)]);
  const checked = (name) => {
    if (!known.has(name)) throw new Error(`unknown member ${String(name)}`);
    return name;
  };
  return new Proxy(object, {
    get: (target, name) => target[checked(name)],
    set: (target, name, value) => Reflect.set(target, checked(name), value),
  });
}

const self = only("includeStandardAdditions", {
  displayDialog(text, options) {
    if (!self.includeStandardAdditions) throw new Error("Message not understood.");
    Object.assign(only("withTitle buttons cancelButton defaultButton defaultAnswer hiddenAnswer"), options);
    const answer = show({ text, ...options });
    if (answer.button === options.cancelButton) throw Object.assign(new Error("Abgebrochen."), { errorNumber: -128 });
    return { buttonReturned: answer.button, ...("defaultAnswer" in options && { textReturned: answer.text }) };
  },
});

const views = [];
function textView() {
  const state = { text: "", editable: true };
  Object.defineProperty(state, "string", { get: () => ({ js: state.text }), set: (text) => (state.text = text) });
  views.push(state);
  const automatic = ["QuoteSubstitution", "DashSubstitution", "TextReplacement", "SpellingCorrection"];
  const switches = automatic.map((name) => `automatic${name}Enabled`).join(" ");
  return only(`string font richText allowsUndo maxSize verticallyResizable ${switches}`, state);
}

function alert() {
  const buttons = [];
  return only("messageText informativeText accessoryView", {
    window: only("initialFirstResponder"),
    addButtonWithTitle: (title) => buttons.push(title) && only("keyEquivalentModifierMask"),
    get runModal() {
      const answer = show({ withTitle: this.messageText, buttons, views });
      views.find((view) => view.editable).text = answer.text;
      return String(1000 + buttons.indexOf(answer.button));
    },
  });
}

const nothing = () => {};
const made = (initializers, make) => ({
  get alloc() {
    return only("", Object.fromEntries(initializers.split(" ").map((name) => [name, name === "init" ? make() : make])));
  },
});
const bridge = Object.assign((text) => ({ dataUsingEncoding: () => Buffer.from(text) }), {
  NSUTF8StringEncoding: 4,
  NSApplicationActivationPolicyAccessory: 1,
  NSBezelBorder: 2,
  NSMakeRect: nothing,
  NSMakeSize: nothing,
  NSFont: { userFixedPitchFontOfSize: nothing },
  NSFileHandle: {
    fileHandleWithStandardInput: { readDataToEndOfFile: fs.readFileSync(0) },
    fileHandleWithStandardOutput: { writeData: (data) => fs.writeSync(1, data) },
  },
  NSString: made("initWithDataEncoding", (data) => ({ js: data.toString() })),
  NSApplication: {
    sharedApplication: only("mainMenu", { setActivationPolicy: nothing, activateIgnoringOtherApps: nothing }),
  },
  NSMenu: made("init initWithTitle", () => only("", { addItem: nothing, addItemWithTitleActionKeyEquivalent: nothing })),
  NSMenuItem: made("init", () => only("submenu")),
  NSView: made("initWithFrame", () => only("", { addSubview: nothing })),
  NSScrollView: made("initWithFrame", () => only("hasVerticalScroller borderType documentView", { contentSize: {} })),
  NSTextView: made("initWithFrame", textView),
  NSAlert: made("init", alert),
});

try {
  const globals = { $: only("", bridge), ObjC: { import: nothing }, Application: { currentApplication: () => self } };
  fs.writeSync(1, vm.runInNewContext(`${fs.readFileSync(file, "utf8")}\nrun()`, globals) + "\n");
} catch (error) {
  fs.writeSync(2, `${file}: execution error: Error: ${error} (${error.errorNumber ?? -2700})\n`);
  process.exitCode = 1;
}
