"use strict";

/** What the arrow keys step through: the counterexample that was last used, or else the first in view.
 * @type {Map<Element, (move: string) => void>} */
const steppers = new Map();

/** Every element under `root` that matches.
 * @param {ParentNode} root @param {string} selector @returns {HTMLElement[]} */
function all(root, selector) {
  return Array.from(root.querySelectorAll(selector));
}

/** Scrolls a box, and not the page, so that an element is in its middle.
 * @param {Element} box @param {Element | undefined} element @param {boolean} sideways */
function centre(box, element, sideways) {
  if (!element) return;
  const [outer, inner] = [box.getBoundingClientRect(), element.getBoundingClientRect()];
  box.scrollTop += inner.top + inner.height / 2 - outer.top - outer.height / 2;
  if (sideways && (inner.left < outer.left + outer.width / 3 || inner.right > outer.right)) {
    box.scrollLeft += inner.left + inner.width / 2 - outer.left - outer.width * 0.6;
  }
}

/** Steps through one counterexample. Position 0 is before its first row.
 * @param {HTMLElement} counterexample */
function stepper(counterexample) {
  const [sequence] = all(counterexample, ".sequence");
  const slider = /** @type {HTMLInputElement} */ (all(counterexample, "input")[0]);
  const [steps, captions] = [all(sequence, ".step"), all(sequence, ".heads small")];
  let position = steps.length;

  /** @param {number} wanted */
  function show(wanted) {
    position = Math.max(0, Math.min(steps.length, wanted));
    /** @type {(string | undefined)[]} */
    const states = [];
    steps.forEach((step, index) => {
      step.classList.toggle("current", index === position - 1);
      step.classList.toggle("ahead", index >= position);
      const isTaken = index < position && !step.matches(".forbidden");
      for (const part of isTaken ? all(step, ".part") : []) states[Number(part.dataset.leaf)] = part.dataset.state;
    });
    captions.forEach((caption, leaf) => (caption.textContent = states[leaf] ?? ""));
    slider.value = String(position);
    all(counterexample, "output")[0].textContent = `step ${position} of ${steps.length}`;

    const { node, specified } = (steps[position - 1] ?? sequence).dataset;
    for (const graph of all(counterexample, ".graph")) {
      const here = (graph.matches(".process") ? node : specified)?.split(" ") ?? [];
      for (const state of all(graph, "[data-node]")) state.classList.toggle("here", here.includes(state.dataset.node ?? ""));
      graph.querySelector(`[data-edge="${graph.dataset.forbidden}"]`)?.classList.add("forbidden");
      centre(graph, all(graph, ".here")[0], true);
    }
  }

  /** @param {number} wanted */
  function go(wanted) {
    show(wanted);
    const step = steps[Math.max(0, position - 1)];
    centre(sequence, step && (all(step, ".part")[0] ?? step), step?.querySelector(".part") !== null);
  }

  /** @param {string} move */
  function take(move) {
    go({ first: 0, back: position - 1, next: position + 1 }[move] ?? steps.length);
  }

  for (const button of all(counterexample, "button")) button.addEventListener("click", () => take(button.dataset.go ?? ""));
  steps.forEach((step, index) => step.addEventListener("click", () => show(index + 1)));
  slider.addEventListener("input", () => go(Number(slider.value)));
  counterexample.closest("details")?.addEventListener("toggle", () => go(position));
  steppers.set(counterexample, take);
  go(position);
}

all(document, ".counterexample").forEach(stepper);

// Left and right step from anywhere. The other keys scroll the page, unless a counterexample has the focus.
document.addEventListener("keydown", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (event.altKey || event.ctrlKey || event.metaKey || target.id === "filter") return;
  const focused = target.closest?.(".counterexample");
  const anywhere = { ArrowLeft: "back", ArrowRight: "next" }[event.key];
  const within = { ArrowUp: "back", ArrowDown: "next", Home: "first", End: "last" }[event.key];
  const move = anywhere ?? (focused ? within : undefined);
  const inView = [...steppers.keys()].find((element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return bottom > 100 && top < innerHeight;
  });
  const counterexample = focused ?? inView;
  if (move && counterexample) {
    event.preventDefault();
    steppers.get(counterexample)?.(move);
  }
});

/** Opens all that holds the element with this id.
 * @param {string} id @returns {HTMLElement | null} */
function reveal(id) {
  const target = document.getElementById(id);
  for (let box = target?.closest("details"); box; box = box.parentElement?.closest("details")) box.open = true;
  return target;
}

// A line of the source gets a link back to where the reader came from.
for (const link of all(document, "a[href]")) {
  link.addEventListener("click", () => {
    const target = reveal(link.getAttribute("href")?.slice(1) ?? "");
    if (!target?.closest(".source")) return;
    all(document, ".back").forEach((old) => old.remove());
    const back = Object.assign(document.createElement("button"), { className: "back", textContent: "↑ back" });
    back.addEventListener("click", () => link.scrollIntoView({ block: "center" }));
    target.prepend(back);
  });
}
addEventListener("hashchange", () => reveal(location.hash.slice(1))?.scrollIntoView());
reveal(location.hash.slice(1))?.scrollIntoView();

document.getElementById("filter")?.addEventListener("input", (event) => {
  const wanted = /** @type {HTMLInputElement} */ (event.target).value.toLowerCase();
  /** @param {Element | null | undefined} element */
  const matches = (element) => (element?.textContent ?? "").toLowerCase().includes(wanted);
  for (const item of all(document, "nav li")) item.hidden = !matches(item);
  for (const script of all(document, ".script")) {
    const [isNamed, cases] = [matches(script.querySelector("h2")), all(script, ".case")];
    for (const each of cases) each.hidden = !isNamed && !matches(each.firstElementChild);
    script.hidden = !isNamed && cases.every((each) => each.hidden);
  }
});
