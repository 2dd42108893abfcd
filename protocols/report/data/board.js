const SQUARE = 45;
const KINDS = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };

function shape(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

// `position` has `men` (a FEN's first field), and may have the last move's `squares`, the
// square in `check`, and `arrows` as [from, to, color].
// Squares count from 0 at a1. `board` is <svg class="board" viewBox="0 0 360 360">.
function drawBoard(board, position, arrow, flipped) {
  const corner = (square) => {
    const seen = flipped ? 63 - square : square;
    return { x: (seen % 8) * SQUARE, y: (7 - Math.floor(seen / 8)) * SQUARE };
  };
  const tile = (square, kind) =>
    shape("rect", { ...corner(square), width: SQUARE, height: SQUARE, class: kind });
  const parts = [];
  for (let square = 0; square < 64; square++) {
    const file = square % 8, rank = Math.floor(square / 8), { x, y } = corner(square);
    parts.push(tile(square, (file + rank) % 2 ? "light" : "dark"));
    if (x === 0) parts.push(shape("text", { x: 1, y: y + 8 }, `${rank + 1}`));
    if (y === 7 * SQUARE) parts.push(shape("text", { x: x + 39, y: y + 43 }, "abcdefgh"[file]));
  }
  parts.push(...(position.squares ?? []).map((square) => tile(square, "moved")));
  if (position.check != null) parts.push(tile(position.check, "check"));
  const ranks = position.men.replace(/\d/g, (count) => ".".repeat(count)).split("/").reverse();
  [...ranks.join("")].forEach((letter, square) => {
    const kind = KINDS[letter.toLowerCase()], side = letter in KINDS ? "black" : "white";
    if (kind) parts.push(shape("use", { ...corner(square), href: `#${side}-${kind}` }));
  });
  for (const [from, to, color] of position.arrows ?? []) {
    const { x, y } = corner(from), middle = SQUARE / 2;
    const ring = shape("circle", { class: "ring", cx: x + middle, cy: y + middle, r: middle - 2 });
    parts.push(from === to ? ring : arrowBetween(corner(from), corner(to)));
    parts.at(-1).style[from === to ? "stroke" : "fill"] = color;
  }
  if (arrow) parts.push(arrowBetween(...arrow.map(corner)));
  board.replaceChildren(...parts);
}

function arrowBetween(from, to) {
  const length = Math.hypot(to.x - from.x, to.y - from.y), neck = length - 16;
  const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  return shape("path", {
    class: "arrow",
    d: `M8 -4H${neck}V-11L${length} 0L${neck} 11V4H8z`,
    transform: `translate(${from.x + SQUARE / 2} ${from.y + SQUARE / 2}) rotate(${degrees})`,
  });
}
