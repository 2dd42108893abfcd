const $ = id => document.getElementById(id);
const trees = JSON.parse($("trees").textContent);
const SHAPES = {
  max: "M0-11L12 9H-12Z", min: "M0 11L12-9H-12Z", end: "M-8-8H8V8H-8Z",
  player: "M0-11L11 0L0 11L-11 0Z", chance: "M-10 0a10 10 0 1 0 20 0a10 10 0 1 0-20 0",
};
const WIDEST = 1800;  // pixels. Of a wider tree, only the path to one node is unfolded.
const LINE = 14, LETTER = 6.8, PAUSE = 700;
let nodes, steps, step, current, timer, isFolded, labelHeight;

function load(index) {
  ({ nodes, steps } = trees[index]);
  nodes[0].ply = 0;
  for (const node of nodes) {
    for (const child of node.children) Object.assign(nodes[child], { parent: node, ply: node.ply + 1 });
    node.letters = Math.max(node.move.length, node.omitted.length, 4);
  }
  // Room for the longest label of any step, so that nothing jumps as labels change.
  let lines = 1;
  for (const [at, label] of steps.flatMap(([, , labels]) => Object.entries(labels))) {
    nodes[at].letters = Math.max(nodes[at].letters, ...label.map(line => line.length));
    lines = Math.max(lines, label.length);
  }
  const rowHeight = lines * LINE + 72;
  for (const node of nodes) node.y = 30 + node.ply * rowHeight;
  isFolded = placeAll(nodes[0], 0, []) > WIDEST;
  labelHeight = (lines + 2) * LINE;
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
  current = node;
  const path = [];
  for (let each = node; each; each = each.parent) path.unshift(each);
  $("path").textContent = path.slice(1).map(each => each.move).join(" › ") || "The root";
  $("board").textContent = node.board;
  const facts = [node.mover && `To move: ${node.mover}`, ...node.label ?? []];
  $("facts").textContent = facts.filter(Boolean).join("\n");
  draw(new Set(path));
}

const roomFor = node => node.letters * LETTER + 14;

// Each of these places nodes, lists them in `shown`, and returns the right edge.
function placeAll(node, left, shown) {
  const children = node.children.map(at => nodes[at]), first = shown.length;
  const edge = children.reduce((from, child) => placeAll(child, from, shown), left);
  const own = roomFor(node), right = Math.max(edge, left + own);
  for (const below of shown.slice(first)) below.x += (right - edge) / 2;
  const middle = children.length ? (children[0].x + children.at(-1).x) / 2 : left;
  node.x = Math.min(Math.max(middle, left + own / 2), right - own / 2);
  shown.push(node);
  return right;
}

function placeAlong(path, shown) {
  const rows = [[nodes[0]], ...[...path].map(node => node.children.map(at => nodes[at]))];
  const widths = rows.map(row => row.reduce((sum, node) => sum + roomFor(node), 0));
  const right = Math.max(...widths);
  rows.forEach((row, ply) => {
    let edge = (right - widths[ply]) / 2;
    for (const node of row) {
      node.x = edge + roomFor(node) / 2;
      edge += roomFor(node);
      shown.push(node);
    }
  });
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
  svg.setAttribute("width", isFolded ? placeAlong(path, shown) : placeAll(nodes[0], 0, shown));
  svg.setAttribute("height", shown.reduce((low, node) => Math.max(low, node.y), 0) + labelHeight);
  const state = node => !node.label ? "unseen" : node.pruned ? "pruned" : "";
  for (const node of shown.filter(each => each.parent)) {
    const { x, y, label } = node.parent, below = 14 + LINE * (label?.length ?? 0);
    const ends = { x1: x, y1: y + below, x2: node.x, y2: node.y - 28 };
    add(svg, "line", { ...ends, class: `${state(node)} ${path.has(node) ? "path" : ""}` });
  }
  for (const node of shown) {
    const kind = `${state(node)} ${node === current ? "current" : ""}`;
    const group = add(svg, "g", { transform: `translate(${node.x} ${node.y})`, class: kind });
    add(group, "path", { d: SHAPES[node.kind] });
    add(group, "text", { y: -16, class: "words move" }, node.move);
    const more = isFolded && node.children.length && !path.has(node) ? "…" : node.omitted;
    [...node.label ?? [], more].forEach((line, row) => {
      add(group, "text", { y: 25 + LINE * row, class: row ? "words" : "words value" }, line);
    });
    group.onclick = () => show(node);
  }
  const frame = $("frame"), margin = Math.min(120, frame.clientWidth / 2);
  const within = (now, at, size) => Math.min(Math.max(now, at + margin - size), at - margin);
  frame.scrollLeft = within(frame.scrollLeft, current.x, frame.clientWidth);
  frame.scrollTop = within(frame.scrollTop, current.y, frame.clientHeight);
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
