
// The address names the game and the move, and after "&" the side at the bottom if that was chosen.
const KEYS = {
  ArrowLeft: "back", ArrowRight: "forward", Home: "first", End: "last", Escape: "leave",
  m: "nextMistake", M: "previousMistake", b: "better", v: "variation",
  f: "flip", n: "nextGame", p: "previousGame",
};
const articles = [...document.querySelectorAll("article")], games = document.getElementById("games");
const viewers = [];
let viewer, step, bottom, isStepping = false;

const gameNumber = () => Number(viewer.start.address);
const viewerOf = (number) => (viewers[number] ??= new Viewer(articles[number - 1], `${number}`));
const isFlipped = () => (bottom ?? viewer.article.dataset.bottom) === "black";
const address = () => `#${step.address}${bottom ? `&${bottom}` : ""}`;
const keepAddress = () => history.replaceState(null, "", address());

function show(wanted) {
  const number = parseInt(wanted);
  viewer?.article.classList.remove("shown");
  viewer = viewerOf(articles[number - 1] ? number : 1);
  viewer.article.classList.add("shown");
  step = viewer.steps.get(wanted) ?? viewer.start;
  if (games) games.selectedIndex = gameNumber() - 1;
  viewer.draw(step, isFlipped());
}

// A run of steps is one entry in the history, so Back need not undo them one by one. Browsers
// limit how often the address may change, so a key that is held changes it when it is let go.
function go(wanted, { isStep = false, isHeld = false } = {}) {
  if (!wanted || wanted === step.address) return;
  show(wanted);
  if (!(isStep && isStepping)) history.pushState(null, "", address());
  else if (!isHeld) keepAddress();
  isStepping = isStep;
}

function act(action, isHeld) {
  const turn = { nextGame: 1, previousGame: -1 }[action];
  if (turn) go(articles[gameNumber() + turn - 1] && `${gameNumber() + turn}`);
  else if (action === "flip") {
    bottom = isFlipped() ? "white" : "black";
    show(step.address);
    keepAddress();
  } else go(viewer[action](step)?.address, { isStep: ["back", "forward"].includes(action), isHeld });
}

function followAddress() {
  const [wanted, side] = location.hash.slice(1).split("&");
  if (["white", "black"].includes(side)) bottom = side;
  isStepping = false;
  show(wanted);
  if (location.hash || bottom) keepAddress();
}

document.addEventListener("click", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const near = (selector) => event.target.closest(selector), board = viewer.find(".board");
  const { x, width } = board.getBoundingClientRect(), link = near("a[href^='#']");
  // What a tap changes must be in view. Sideways the board always is, and the verdict may not be.
  const isSideways = getComputedStyle(board).position === "fixed";
  const isPick = link ? near(isSideways ? ".verdict" : ".notes") : !isSideways && near(".graph");
  if (near("[data-action]")) act(near("button").dataset.action);
  else if (near(".board")) act(event.clientX < x + width / 2 ? "back" : "forward");
  else if (near(".graph") && event.detail) go(viewer.onGraph(event).address);
  else if (link) go(link.hash.slice(1));
  if (link) event.preventDefault();
  if (isPick) (isSideways ? viewer.find(".verdict") : board).scrollIntoView({ block: "nearest" });
});

document.addEventListener("keydown", (event) => {
  const letter = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const action = KEYS[event.key.length === 1 ? letter : event.key];
  const isTheLists = event.target === games && ["Home", "End"].includes(event.key);
  if (!action || isTheLists || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  act(action, event.repeat);
});
document.addEventListener("keyup", () => isStepping && location.hash !== address() && keepAddress());
games?.addEventListener("change", () => go(`${games.selectedIndex + 1}`));
addEventListener("hashchange", followAddress);

for (const article of articles) article.removeAttribute("id");
followAddress();
scrollTo(0, 0);
