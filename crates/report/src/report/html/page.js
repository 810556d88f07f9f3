"use strict";

// Steps through one counterexample. Position 0 is before its first row.
function stepper(counterexample) {
  const find = (selector) => counterexample.querySelector(selector);
  const [sequence, slider] = [find(".sequence"), find("input")];
  const steps = Array.from(sequence.querySelectorAll(".step"));
  const captions = sequence.querySelectorAll(".heads small");
  let position = steps.length;

  function show(wanted) {
    position = Math.max(0, Math.min(steps.length, wanted));
    const states = [];
    steps.forEach((step, index) => {
      step.classList.toggle("current", index === position - 1);
      step.classList.toggle("ahead", index >= position);
      for (const part of index < position ? step.querySelectorAll(".part") : []) {
        states[part.dataset.leaf] = part.dataset.state;
      }
    });
    captions.forEach((caption, leaf) => (caption.textContent = caption.title = states[leaf] ?? ""));
    slider.value = position;
    find("output").textContent = `step ${position} of ${steps.length}`;

    const { node } = (steps[position - 1] ?? sequence).dataset;
    find(".graph .here")?.classList.remove("here");
    find(`.graph [data-node="${node}"]`)?.classList.add("here");
  }

  function go(wanted) {
    show(wanted);
    const top = steps[position - 1]?.offsetTop ?? 0;
    sequence.scrollTop = top - sequence.clientHeight / 2;
  }

  const moves = { first: () => 0, back: () => position - 1, next: () => position + 1, last: () => steps.length };
  const keys = { Home: "first", ArrowUp: "back", ArrowDown: "next", End: "last" };
  for (const button of counterexample.querySelectorAll("button")) {
    button.addEventListener("click", () => go(moves[button.dataset.go]()));
  }
  steps.forEach((step, index) => step.addEventListener("click", () => show(index + 1)));
  slider.addEventListener("input", () => go(Number(slider.value)));
  sequence.addEventListener("keydown", (event) => {
    if (event.key in keys) {
      event.preventDefault();
      go(moves[keys[event.key]]());
    }
  });
  show(position);
}

document.querySelectorAll(".counterexample").forEach(stepper);

// A link to a line opens the listing that holds it.
for (const link of document.querySelectorAll("summary a")) {
  link.addEventListener("click", () => (document.querySelector(link.hash).closest("details").open = true));
}
