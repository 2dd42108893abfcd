const $ = id => document.getElementById(id);
const trees = JSON.parse($("trees").textContent);
const SHAPES = {
  max: "M0-11L12 9H-12Z", min: "M0 11L12-9H-12Z", end: "M-8-8H8V8H-8Z",
  player: "M0-11L11 0L0 11L-11 0Z", chance: "M-10 0a10 10 0 1 0 20 0a10 10 0 1 0-20 0",
};
const UNFOLDED = 32;  // plies are drawn whole while they have no more nodes than this
const LINE = 14, LETTER = 6.8, PAUSE = 700;
let nodes, steps, step, focus, timer, openPlies, rowHeight;

function load(index) {
  ({ nodes, steps } = trees[index]);
  nodes[0].ply = 0;
  const widths = [];
  for (const node of nodes) {
    widths[node.ply] = (widths[node.ply] ?? 0) + 1;
    for (const child of node.children) Object.assign(nodes[child], { parent: node, ply: node.ply + 1 });
    node.letters = Math.max(node.move.length, node.omitted.length, 4);
  }
  openPlies = Math.max([...widths, Infinity].findIndex(width => width > UNFOLDED) - 1, 1);
  // Room for the longest label of any step, so that nothing jumps as labels change.
  let lines = 1;
  for (const [at, label] of steps.flatMap(([, , labels]) => Object.entries(labels))) {
    nodes[at].letters = Math.max(nodes[at].letters, ...label.map(line => line.length));
    lines = Math.max(lines, label.length);
  }
  rowHeight = (lines + 1) * LINE + 62;
  $("slider").max = steps.length - 1;
  go(steps.length - 1);
}

function go(wanted) {
  step = Math.min(Math.max(wanted, 0), steps.length - 1);
  for (const node of nodes) node.label = null;
  for (const [, , labels] of steps.slice(0, step + 1)) {
    for (const at in labels) nodes[at].label = labels[at];
  }
  $("story").textContent = steps[step][1];
  $("slider").value = step;
  $("count").textContent = `${step + 1} of ${steps.length}`;
  if (step === steps.length - 1) pause();
  show(nodes[steps[step][0]]);
}

function show(node) {
  focus = node;
  const path = [];
  for (let each = node; each; each = each.parent) path.unshift(each);
  $("path").textContent = path.slice(1).map(each => each.move).join(" › ") || "The root";
  $("board").textContent = node.board;
  $("facts").textContent = [node.mover && `To move: ${node.mover}`, ...node.label ?? []].filter(Boolean).join(", ");
  draw(new Set(path));
}

// Returns the right edge of the node's subtree.
function place(node, left, path, shown) {
  const own = node.letters * LETTER + 14;
  node.isOpen = node.children.length > 0 && (node.ply < openPlies || path.has(node));
  const children = node.isOpen ? node.children.map(at => nodes[at]) : [], first = shown.length;
  let right = children.reduce((edge, child) => place(child, edge, path, shown), left);
  const spare = Math.max(own - (right - left), 0);
  for (const below of shown.slice(first)) below.x += spare / 2;
  right += spare;
  const middle = children.length ? (children[0].x + children.at(-1).x) / 2 : left;
  node.x = Math.min(Math.max(middle, left + own / 2), right - own / 2);
  node.y = 20 + node.ply * rowHeight;
  shown.push(node);
  return right;
}

function add(parent, name, attributes, text = "") {
  const element = parent.appendChild(document.createElementNS($("tree").namespaceURI, name));
  for (const key in attributes) element.setAttribute(key, attributes[key]);
  element.textContent = text;
  return element;
}

function draw(path) {
  const shown = [], svg = $("tree");
  svg.replaceChildren();
  svg.setAttribute("width", place(nodes[0], 0, path, shown));
  svg.setAttribute("height", shown.reduce((low, node) => Math.max(low, node.y), 0) + rowHeight - 30);
  const state = node => !node.label ? "unseen" : node.pruned ? "pruned" : "";
  for (const node of shown.filter(each => each.parent)) {
    const { x, y, label } = node.parent, below = 14 + LINE * (label?.length ?? 0);
    const ends = { x1: x, y1: y + below, x2: node.x, y2: node.y - 28 };
    add(svg, "line", { ...ends, class: `${state(node)} ${path.has(node) ? "path" : ""}` });
  }
  for (const node of shown) {
    const kind = `${state(node)} ${node === focus ? "current" : ""}`;
    const group = add(svg, "g", { transform: `translate(${node.x} ${node.y})`, class: kind });
    add(group, "path", { d: SHAPES[node.kind] });
    add(group, "text", { y: -16, class: "words move" }, node.move);
    const more = node.isOpen || !node.children.length ? node.omitted : "…";
    [...node.label ?? [], more].forEach((line, row) => {
      add(group, "text", { y: 25 + LINE * row, class: row ? "words" : "words value" }, line);
    });
    group.onclick = () => show(node);
  }
  const frame = $("frame"), margin = Math.min(120, frame.clientWidth / 2);
  const within = (now, at, size) => Math.min(Math.max(now, at + margin - size), at - margin);
  frame.scrollLeft = within(frame.scrollLeft, focus.x, frame.clientWidth);
  frame.scrollTop = within(frame.scrollTop, focus.y, frame.clientHeight);
}

function pause() {
  timer = clearInterval(timer);
  $("play").textContent = "Play";
}

$("play").onclick = () => {
  if (timer) return pause();
  if (step === steps.length - 1) go(0);
  timer = setInterval(() => go(step + 1), PAUSE);
  $("play").textContent = "Pause";
};
$("first").onclick = () => go(0);
$("back").onclick = () => go(step - 1);
$("forward").onclick = () => go(step + 1);
$("last").onclick = () => go(Infinity);
$("slider").oninput = event => go(Number(event.target.value));
$("depth").onchange = event => load(event.target.selectedIndex);
document.onkeydown = event => {
  const button = { Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last" }[event.key];
  if (!button || event.altKey || event.metaKey || event.target.matches("input, select")) return;
  event.preventDefault();
  $(button).click();
};
load($("depth").selectedIndex);
// The address can name a step, as in tree.html#12.
if (Number(location.hash.slice(1)) > 0) go(Math.floor(location.hash.slice(1)) - 1);
