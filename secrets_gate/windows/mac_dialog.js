// The Mac's windows, in JavaScript for Automation. backends/osascript.py sends the request, and osascript prints
// what `run` returns. No other application is addressed, so macOS asks for no Automation permission.

ObjC.import("AppKit");

const FIRST_BUTTON = 1000; // NSAlertFirstButtonReturn
const COMMAND_KEY = 1 << 20; // NSEventModifierFlagCommand
// In points. The width holds a request's 88 columns, and the window fits a screen that is 800 high.
const WIDTH = 680, REQUEST_HEIGHT = 170, DRAFT_HEIGHT = 280, GAP = 10, FONT_SIZE = 12;

function run() {
  const input = $.NSFileHandle.fileHandleWithStandardInput.readDataToEndOfFile;
  const request = JSON.parse($.NSString.alloc.initWithDataEncoding(input, $.NSUTF8StringEncoding).js);
  comeToTheFront();
  unlock(request);
  return request.kind === "text" ? edit(request) : ask(request);
}

function comeToTheFront() {
  const application = $.NSApplication.sharedApplication;
  application.setActivationPolicy($.NSApplicationActivationPolicyAccessory);
  // Cmd+V and its kin work only through a menu, though this one is never seen.
  const shortcuts = $.NSMenu.alloc.initWithTitle("Edit");
  for (const [action, key] of Object.entries({ undo: "z", redo: "Z", cut: "x", copy: "c", paste: "v", selectAll: "a" })) {
    shortcuts.addItemWithTitleActionKeyEquivalent(action, `${action}:`, key);
  }
  const item = $.NSMenuItem.alloc.init;
  item.submenu = shortcuts;
  const bar = $.NSMenu.alloc.init;
  bar.addItem(item);
  application.mainMenu = bar;
  application.activateIgnoringOtherApps(true);
}

// Cancel and Esc throw error -128, which ends the script.
function dialog(request, text, button, options) {
  const self = Application.currentApplication();
  self.includeStandardAdditions = true;
  const usual = { withTitle: request.title, buttons: ["Cancel", button], cancelButton: "Cancel" };
  return self.displayDialog(text, Object.assign(usual, options)).textReturned;
}

// With no default button, Return does nothing. Tab and Space can press Open, so it counts only if nothing was typed.
function unlock(request) {
  while (dialog(request, request.notice, "Open", { defaultAnswer: "", hiddenAnswer: true }));
  const line = $('{"unlocked": true}\n').dataUsingEncoding($.NSUTF8StringEncoding);
  $.NSFileHandle.fileHandleWithStandardOutput.writeData(line);
}

function ask({ pages, ...request }) {
  pages.slice(0, -1).forEach((page, index) => {
    dialog(request, `${page}\n\nPage ${index + 1} of ${pages.length}`, "Next", { defaultButton: "Next" });
  });
  const field = { defaultAnswer: "", hiddenAnswer: request.kind === "secret", defaultButton: request.action };
  return dialog(request, `${pages[pages.length - 1]}\n\n${request.prompt}`, request.action, field);
}

// The field of `display dialog` takes no Return and does not scroll, so a draft gets an alert with a text view.
function edit(request) {
  const content = $.NSView.alloc.initWithFrame($.NSMakeRect(0, 0, WIDTH, REQUEST_HEIGHT + GAP + DRAFT_HEIGHT));
  textBox(content, request.pages[0], DRAFT_HEIGHT + GAP, REQUEST_HEIGHT).editable = false;
  const draft = textBox(content, request.draft, 0, DRAFT_HEIGHT);
  draft.allowsUndo = true;

  const alert = $.NSAlert.alloc.init;
  alert.messageText = request.title;
  alert.informativeText = "Edit the lower text. Cmd+Return sends it.";
  alert.accessoryView = content;
  alert.addButtonWithTitle(request.action).keyEquivalentModifierMask = COMMAND_KEY;
  alert.addButtonWithTitle("Cancel");
  alert.window.initialFirstResponder = draft;
  $.NSApplication.sharedApplication.activateIgnoringOtherApps(true);
  if (Number(alert.runModal) !== FIRST_BUTTON) throw new Error("Cancelled. (-128)");
  return draft.string.js;
}

function textBox(parent, text, bottom, height) {
  const scroller = $.NSScrollView.alloc.initWithFrame($.NSMakeRect(0, bottom, WIDTH, height));
  scroller.hasVerticalScroller = true;
  scroller.borderType = $.NSBezelBorder;
  const view = $.NSTextView.alloc.initWithFrame($.NSMakeRect(0, 0, scroller.contentSize.width, height));
  view.verticallyResizable = true;
  view.maxSize = $.NSMakeSize(WIDTH, 1e7);
  view.richText = false;
  // These would turn the quotes and `--` of a commit message into typographer's marks.
  view.automaticQuoteSubstitutionEnabled = false;
  view.automaticDashSubstitutionEnabled = false;
  view.automaticTextReplacementEnabled = false;
  view.automaticSpellingCorrectionEnabled = false;
  view.font = $.NSFont.userFixedPitchFontOfSize(FONT_SIZE);
  view.string = text;
  scroller.documentView = view;
  parent.addSubview(scroller);
  return view;
}
