// Connects the page's controls to the checker. Every verdict, error and view comes from there.

import type { Diagnostic } from "@codemirror/lint";
import LZString from "lz-string";

import { Checker, Stopped, type View } from "./checker";
import { createEditor } from "./editor";

/** The scripts of models/ by name, which the build puts in. */
declare const EXAMPLES: Record<string, string>;

interface Assertion {
  text: string;
  status: string;
  page?: string;
}

function byId<T extends HTMLElement = HTMLButtonElement>(id: string): T {
  return document.getElementById(id) as T;
}

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function item(onClick: () => void, ...children: (Node | string)[]): HTMLElement {
  return element("li", "", Object.assign(element("button", "", ...children), { onclick: onClick }));
}

const progress = byId("progress");
const [analyser, prober] = [new Checker(), new Checker()];
const checker = new Checker((text) => (progress.textContent = text));
let assertions: Assertion[] = [];
let shown: Assertion | undefined;

// Only what the user has typed is stored, so an example or a link never replaces their work until they edit it.
let isOpening = false;
const linked = (): string | undefined => LZString.decompressFromEncodedURIComponent(location.hash.slice(1)) || undefined;
const stored = (): string | null => localStorage.getItem("script");
const editor = createEditor(byId("editor"), linked() ?? stored() ?? EXAMPLES["lock-order.csp"], edited, analyse);
const script = (): string => editor.state.doc.toString();
offerRestoring();

function offerRestoring(): void {
  byId("restore").hidden = (stored() ?? script()) === script();
}

function open(text: string): void {
  isOpening = true;
  editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: text } });
  isOpening = false;
}

function edited(text: string): void {
  checker.stop();
  prober.stop();
  assertions = [];
  show(undefined);
  byId("probe").replaceChildren();
  byId("back").disabled = true;
  if (text !== linked()) history.replaceState(null, "", location.pathname);
  if (!isOpening) localStorage.setItem("script", text);
  offerRestoring();
}

async function analyse(text: string): Promise<Diagnostic[]> {
  try {
    const analysis = await analyser.ask("analyse", { script: text });
    if (text !== script()) return [];
    assertions = analysis.assertions.map((text) => ({ text, status: "unchecked" }));
    progress.textContent = analysis.errors[0]?.message ?? (assertions.length ? "" : "The script has no assertions.");
    byId("processes").replaceChildren(...analysis.processes.map((name) => new Option(name)));
    show(undefined);
    return analysis.errors.map((error) => ({ ...error, severity: "error" }));
  } catch (error) {
    if (!(error instanceof Stopped)) progress.textContent = (error as Error).message;
    return [];
  }
}

/** Lists the assertions, and shows the report of one. */
function show(assertion: Assertion | undefined): void {
  const rows = assertions.map((each) => {
    const row = item(() => (each.page ? show(each) : check([each])), element("span", `badge ${each.status}`, each.status), each.text);
    row.firstElementChild?.setAttribute("aria-current", String(each === assertion));
    return row;
  });
  byId("assertions").replaceChildren(...rows);
  byId("stop").disabled = assertions.every((each) => each.status !== "checking");
  const report = byId<HTMLIFrameElement>("report");
  report.hidden = !assertion?.page;
  if (assertion?.page && assertion !== shown) {
    URL.revokeObjectURL(report.src);
    report.src = URL.createObjectURL(new Blob([assertion.page], { type: "text/html" }));
  }
  shown = assertion;
}

async function check(wanted: Assertion[]): Promise<void> {
  show(undefined);
  for (const assertion of wanted) {
    const asked = checker.ask("check", { script: script(), index: assertions.indexOf(assertion) });
    // An earlier check of the same assertion must first hear that it was stopped.
    await Promise.resolve();
    Object.assign(assertion, { status: "checking", page: undefined });
    show(shown);
    try {
      Object.assign(assertion, await asked);
      progress.textContent = "";
      // The first fault stays in view while the others are checked.
      show(shown && shown.status !== "passed" ? shown : assertion);
    } catch (error) {
      assertion.status = "undecided";
      progress.textContent = (error as Error).message;
      show(shown);
      if (error instanceof Stopped) return;
    }
  }
}

async function probe(process: string, choices: number[]): Promise<void> {
  let view: View;
  try {
    view = await prober.ask("probe", { script: script(), process, choices });
  } catch (error) {
    if (error instanceof Stopped) return;
    view = { heading: (error as Error).message, components: [], choices: [], ending: null };
  }
  const offered = view.choices.map((choice, number) => item(() => probe(process, [...choices, number]), choice));
  const [components, ending] = [element("p", "faint", view.components.join("\n")), element("p", "", view.ending ?? "")];
  byId("probe").replaceChildren(element("p", "", view.heading), components, element("ul", "", ...offered), ending);
  byId("back").disabled = choices.length === 0;
  byId("back").onclick = () => probe(process, choices.slice(0, -1));
}

const examples = byId<HTMLSelectElement>("examples");
examples.append(...Object.keys(EXAMPLES).map((name) => new Option(name)));
examples.onchange = () => {
  open(EXAMPLES[examples.value]);
  examples.value = "";
};
onhashchange = () => open(linked() ?? script());
byId("restore").onclick = () => open(stored() ?? script());
byId("check").onclick = () => check(assertions);
byId("stop").onclick = () => checker.stop();
byId<HTMLFormElement>("probing").onsubmit = (event) => {
  event.preventDefault();
  void probe(byId<HTMLInputElement>("process").value, []);
};
byId("share").onclick = async () => {
  history.replaceState(null, "", `#${LZString.compressToEncodedURIComponent(script())}`);
  byId("notice").textContent = "The address of this page now holds the script.";
  await navigator.clipboard.writeText(location.href);
  byId("notice").textContent = "The link is copied. It holds the whole script.";
};
