
const SHOWN_PLIES = 8;

// Strings are appended as text, so nothing that a user wrote can become markup.
function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

const numbers = (text) => text?.split(" ").map(Number);

// One game, read from its notation. A `step` is the start or a move: it has an `address`, its
// `element`, the `line` that it is in, the steps before and after it, and the `notes` that follow.
class Viewer {
  steps = new Map();

  constructor(article, address) {
    this.article = article;
    this.find = (selector) => article.querySelector(selector);
    this.start = { address, element: article, notes: [], lines: [], branches: [] };
    this.steps.set(address, this.start);
    this.main = this.start.line = this.readLine(this.find(".moves"), this.start, null);
    this.start.next = this.main.steps[0];
    this.mistakes = this.main.steps.filter((step) => step.element.dataset.judgement);
  }

  // Returns the line, having read those inside it too. `owner` is the move that it comments on.
  readLine(container, previous, owner) {
    const line = { title: container.dataset.title, owner, steps: [] };
    let step = this.start, notes = [];
    for (const child of container.children) {
      if (child.matches(".move")) {
        step = { address: child.id, element: child, line, previous, notes, lines: [], branches: [] };
        if (line.steps.length) previous.next = step;
        line.steps.push(step);
        this.steps.set(step.address, step);
        child.href = `#${step.address}`;
        child.removeAttribute("id"); // or the browser would scroll to it, away from the board
        [previous, notes] = [step, []];
      } else if (child.matches(".line")) {
        const parent = this.steps.get(child.dataset.parent), inner = this.readLine(child, parent, step);
        step.lines.push(inner);
        if (inner.title === "Variation") parent.branches.push(inner);
      } else if (child.matches(".preface")) notes.push(child);
      else if (child.matches(".comment, .reason")) step.notes.push(child);
    }
    return line;
  }

  // The move of the game that a step is, or that its line comments on.
  inGame(step) {
    while (step.line.owner) step = step.line.owner;
    return step;
  }

  ply(step) { return this.main.steps.indexOf(this.inGame(step)) + 1; }
  atPly(ply) { return this.main.steps[Math.min(ply, this.main.steps.length) - 1] ?? this.start; }

  // Where each action leads from a step. Nothing, if it leads nowhere.
  first() { return this.start; }
  last(step) { return step.line.steps.at(-1); }
  back(step) { return step.previous; }
  forward(step) { return step.next; }
  leave(step) { return step.line.owner; }
  better(step) { return this.inGame(step).lines.find((line) => line.title === "Better")?.steps[0]; }

  // From a line's first move to the next line for the same move, and after the last, out again.
  variation(step) {
    const { owner, steps } = step.line;
    if (step === steps[0] && owner) return owner.lines[owner.lines.indexOf(step.line) + 1]?.steps[0] ?? owner;
    return (step.lines.find((line) => line.title === "Variation") ?? step.branches[0] ?? step.lines[0])?.steps[0];
  }

  nextMistake(step) {
    const ply = this.ply(step);
    return this.mistakes.find((each) => this.ply(each) > ply) ?? this.mistakes[0];
  }

  previousMistake(step) {
    const ply = this.ply(step);
    return this.mistakes.findLast((each) => this.ply(each) < ply) ?? this.mistakes.at(-1);
  }

  // The dots' targets overlap, so the nearest wins.
  onGraph({ clientX, clientY }) {
    const away = (dot) => {
      const { x, y, width } = dot.getBoundingClientRect();
      return Math.hypot(x + width / 2 - clientX, y + width / 2 - clientY) / width;
    };
    const [dot] = [...this.article.querySelectorAll(".dot")].sort((a, b) => away(a) - away(b));
    if (dot && away(dot) <= 0.5) return this.steps.get(dot.hash.slice(1));
    const { x, width } = this.find(".graph").getBoundingClientRect();
    return this.atPly(Math.round(((clientX - x) / width) * this.main.steps.length));
  }

  draw(step, flipped) {
    const { men, squares, check, arrows } = step.element.dataset;
    const drawn = arrows?.split(",").map((text) => [...numbers(text).slice(0, 2), text.split(" ")[2]]);
    const position = { men, squares: numbers(squares), check: numbers(check)?.[0], arrows: drawn };
    const better = step.line === this.main && this.better(step);
    drawBoard(this.find(".board"), position, better && numbers(better.element.dataset.squares), flipped);
    this.find(".verdict").replaceChildren(...this.verdict(step));
    this.find(".cursor")?.setAttribute("d", `M${this.ply(step)} 0V100`);
    this.drawClocks(step);
    for (const button of this.article.querySelectorAll("[data-action$=Mistake]")) {
      button.disabled = !this.mistakes.length;
    }
    const list = this.find(".moves"), current = step.element.offsetParent ? step : this.inGame(step);
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    if (step !== this.start) current.element.setAttribute("aria-current", "step");
    list.scrollTop = step === this.start ? 0 : current.element.offsetTop - list.clientHeight / 2;
  }

  drawClocks(step) {
    const played = this.main.steps.slice(0, this.ply(step));
    this.article.querySelectorAll(".clocks b").forEach((face, index) => {
      const isOwn = (each) => each.address.endsWith("wb"[index]) && each.element.dataset.clock;
      face.textContent = played.findLast(isOwn)?.element.dataset.clock ?? "–";
    });
  }

  verdict(step) {
    const paragraph = (className, ...children) => element("p", { className }, ...children);
    const { judgement, score, time } = step.element.dataset, { owner } = step.line, rows = [];
    if (owner) {
      const words = owner.line.owner ? "Back to the line" : "Back to the game";
      rows.push(paragraph("", this.link(owner, `↩ ${words}`)));
      const title = element("span", { className: "faint" }, `${step.line.title}: `);
      rows.push(paragraph("", title, ...this.moves(step.line, step)));
    } else if (step !== this.start) {
      const figures = element("span", { className: "faint" }, [score, time].filter(Boolean).join(" · "));
      rows.push(paragraph(`strong ${judgement ?? ""}`, `${step.element.textContent} `, figures));
    }
    for (const note of step.notes) {
      rows.push(paragraph(note.matches(".comment") ? "comment" : "", ...note.cloneNode(true).childNodes));
    }
    if (step === this.start) {
      rows.push(paragraph("faint", "Step with the arrow keys, or tap the right or left half of the board."));
    }
    for (const line of [...step.lines, ...step.branches]) {
      const title = step.lines.includes(line) ? line.title.replace("Variation", "Instead") : "Or next";
      rows.push(paragraph("", this.link(line.steps[0], `${title} ›`), ...this.moves(line, line.steps[0], step)));
    }
    return rows;
  }

  link(step, words) {
    return element("a", { className: "enter", href: `#${step.address}` }, words);
  }

  // A few moves of a line around one of them.
  moves(line, around, current = around) {
    const from = Math.max(line.steps.indexOf(around) - SHOWN_PLIES + 2, 0);
    return line.steps.slice(from, from + SHOWN_PLIES).flatMap((step, index) => {
      const copy = step.element.cloneNode(true);
      copy.firstChild.hidden = index > 0 && step.address.endsWith("b");
      copy.ariaCurrent = step === current ? "step" : null;
      return [copy, " "];
    });
  }
}
