const KEYS = {
  ArrowLeft: "back", ArrowRight: "forward", Home: "first", End: "last", m: "mistake", f: "flip",
};

// Strings are appended as text, so nothing that a user wrote can become markup.
function element(name, className, ...children) {
  const made = Object.assign(document.createElement(name), { className });
  made.append(...children);
  return made;
}

function numbered(move, always) {
  return (move.white ? `${move.number}. ` : always ? `${move.number}… ` : "") + move.san;
}

class Viewer {
  ply = 0;
  line = null; // a side line of the move at `ply`, and how far into it the board is
  step = 0;
  flipped = false;

  constructor(article) {
    this.find = (selector) => article.querySelector(selector);
    this.game = JSON.parse(this.find("script").textContent);
    article.addEventListener("click", (event) => this.click(event));
    this.draw();
  }

  click({ target, clientX }) {
    const { action, ply } = target.closest("button")?.dataset ?? {};
    const picture = target.closest(".board, .graph"), box = picture?.getBoundingClientRect();
    const across = picture && (clientX - box.left) / box.width;
    if (action) this[action]();
    else if (ply) this.go(Number(ply));
    else if (picture?.matches(".graph")) this.go(Math.round(across * this.game.moves.length));
    else if (picture) across < 0.5 ? this.back() : this.forward();
    if (ply) this.find(".board").scrollIntoView({ block: "nearest" });
  }

  go(ply, line = null, step = 0) {
    Object.assign(this, { ply: Math.max(0, Math.min(ply, this.game.moves.length)), line, step });
    this.draw();
  }

  first() { this.go(0); }
  last() { this.go(Infinity); }
  flip() { this.flipped = !this.flipped; this.draw(); }

  back() {
    if (this.step) this.go(this.ply, this.line, this.step - 1);
    else this.go(this.line ? this.ply : this.ply - 1);
  }

  forward() {
    if (this.line) this.go(this.ply, this.line, Math.min(this.step + 1, this.line.length - 1));
    else this.go(this.ply + 1);
  }

  mistake() {
    const plies = this.game.moves.flatMap((move, index) => (move.judgement ? [index + 1] : []));
    this.go(plies.find((ply) => ply > this.ply) ?? plies[0] ?? this.ply);
  }

  draw() {
    const move = this.game.moves[this.ply - 1];
    const position = this.line?.[this.step] ?? move ?? this.game.start;
    const arrow = !this.line && move?.better[0]?.squares;
    drawBoard(this.find(".board"), position, arrow, this.flipped);
    this.find(".verdict").replaceChildren(...(move ? this.verdict(move) : this.welcome()));
    this.find(".cursor")?.setAttribute("d", `M${this.ply} 0V100`);
    const list = this.find(".moves"), current = list.querySelector(`[data-ply="${this.ply}"]`);
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    current?.setAttribute("aria-current", "step");
    list.scrollTop = (current?.offsetTop ?? 0) - list.clientHeight / 2;
  }

  welcome() {
    const help = "Step with the arrow keys, or tap the right or left half of the board.";
    return [element("p", "", this.game.introduction), element("p", "faint", help)];
  }

  verdict(move) {
    const heading = `${numbered(move, true)}${move.mark} ${move.judgement ?? ""} `;
    return [
      element("p", `strong ${move.judgement ?? ""}`, heading, element("span", "faint", move.score)),
      element("p", "", move.why ?? ""),
      this.sideLine("Better", move.better),
      this.sideLine("Refutation", move.refutation),
      element("p", "", element("em", "", move.remarks)),
    ];
  }

  sideLine(title, line) {
    const buttons = line.map((move, step) => {
      const button = element("button", "", numbered(move, step === 0));
      button.addEventListener("click", () => this.go(this.ply, line, step));
      if (line === this.line && step === this.step) button.setAttribute("aria-current", "step");
      return button;
    });
    return line.length ? element("p", "", element("span", "faint", `${title}: `), ...buttons) : "";
  }
}

const articles = [...document.querySelectorAll("article")], viewers = [];
let viewer;

function show(chosen) {
  articles.forEach((article, index) => (article.hidden = index !== chosen));
  viewer = viewers[chosen] ??= new Viewer(articles[chosen]);
}

const games = document.getElementById("games");
games?.addEventListener("change", () => { show(games.selectedIndex); games.blur(); });
document.addEventListener("keydown", (event) => {
  if (!KEYS[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  viewer[KEYS[event.key]]();
});
show(games?.selectedIndex ?? 0);
