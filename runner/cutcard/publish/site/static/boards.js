// Draws a Grid as SVG, which takes whatever size it is given. A cell is 100 units wide.
"use strict";

const EMPTY_CELLS = ["", " ", "."];
const CHESSMEN = "\u2654\u2655\u2656\u2657\u2658\u2659\u265a\u265b\u265c\u265d\u265e\u265f"; // White's, then Black's
const COLOURS = ["red", "yellow", "blue", "green", "purple", "orange", "white", "black"];
const NAMED_COLOURS = new Map([
  ...COLOURS.map((colour) => [colour, colour]),
  ...Object.entries({ r: "red", y: "yellow", b: "blue", g: "green", w: "white", "\u25cb": "white", "\u25cf": "black" }),
]);
const HEX_ROW = 86.6; // from one row of hexagons to the next
const HEX_CORNERS = [[-50, -28.9], [0, -57.7], [50, -28.9], [50, 28.9], [0, 57.7], [-50, 28.9]]; // clockwise

function shape(tag, className, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries({ class: className, ...attributes })) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const square = (className, side, rx = 0) => shape("rect", className, { x: -side / 2, y: -side / 2, width: side, height: side, rx });
const circle = (className, r) => shape("circle", className, { r });
const hexagon = (className) => shape("polygon", className, { points: HEX_CORNERS.join(" ") });

// Longer text is smaller, so that it stays within its cell.
function lettering(className, text, size) {
  const drawn = shape("text", className, {}, text);
  drawn.style.fontSize = `${Math.min(size, 116 / [...text].length)}px`;
  return drawn;
}

// Colours

// A piece's colour depends on the whole match and never on the moment, so it cannot swap.
function colourPieces(pieces, ownedPieces, style) {
  const [first, second] = STYLES[style].sides;
  const letters = [...pieces].map((piece) => piece.toLowerCase()).filter((piece) => /^[^xo\W\d]$/.test(piece));
  const named = new Map([...NAMED_COLOURS, ["x", first], ["o", second]]);
  if (letters.includes("w")) named.set("b", "black");
  if (!letters.every((letter) => named.has(letter))) for (const letter of letters) named.delete(letter); // R is then a rook

  const colours = new Map([...pieces].map((piece) => [piece, named.get(piece.toLowerCase())]));
  const spare = [...new Set([first, second, ...COLOURS])].filter((colour) => ![...colours.values()].includes(colour));
  const unnamed = [...new Set([...ownedPieces, ...[...pieces].sort()])].filter((piece) => !colours.get(piece));
  unnamed.forEach((piece, index) => colours.set(piece, spare[index % spare.length] ?? "white"));
  return colours;
}

// Pieces

function disc(text, colour, radius = 41) {
  if (text.length === 1 && CHESSMEN.includes(text)) return chessman(text);
  const letter = "\u25cb\u25cf".includes(text) ? "" : lettering("letter", text, 42);
  return shape("g", `piece ${colour}`, {}, circle("disc", radius), letter);
}

// The outlined glyphs would let the square show through, so both sides use the solid ones.
function chessman(text) {
  const index = CHESSMEN.indexOf(text);
  return shape("text", `piece chessman ${index < 6 ? "white" : "black"}`, {}, `${CHESSMEN[6 + (index % 6)]}\ufe0e`);
}

function tile(text, colour) {
  if (!/^\d+$/.test(text)) return shape("g", `piece ${colour}`, {}, lettering("sign", text, 68));
  const power = Math.min(Math.max(Math.round(Math.log2(Number(text))), 1), 11);
  return shape("g", `piece power${power}`, {}, square("face", 90, 8), lettering("value", text, 48));
}

// Boards

function goLines(across, down) {
  const lines = [
    ...Array.from({ length: across }, (_, x) => `M${x * 100} 0V${(down - 1) * 100}`),
    ...Array.from({ length: down }, (_, y) => `M0 ${y * 100}H${(across - 1) * 100}`),
  ];
  const inset = across < 13 ? 2 : 3;
  const places = across === down && across % 2 && across >= 9 ? [inset, (across - 1) / 2, across - 1 - inset] : [];
  const stars = places.flatMap((x, i) => places.filter((_, j) => across > 13 || (i + j) % 2 === 0).map((y) => [x, y]));
  return [shape("path", "line", { d: lines.join("") }), ...stars.map(([x, y]) => shape("circle", "star", { cx: x * 100, cy: y * 100, r: 10 }))];
}

// The first side joins the top to the bottom, and the second the left to the right.
function hexEdges(across, down, [first, second]) {
  const edge = (colour, length, cellAt, corners) => {
    const points = Array.from({ length }, (_, n) => STYLES.hexes.centre(...cellAt(n))).flatMap(([x, y]) =>
      corners.map((corner) => [x + HEX_CORNERS[corner][0], y + HEX_CORNERS[corner][1]]),
    );
    return shape("polyline", `edge ${colour}`, { points: points.join(" ") });
  };
  return [
    edge(first, across, (n) => [0, n], [0, 1, 2]),
    edge(first, across, (n) => [down - 1, n], [5, 4, 3]),
    edge(second, down, (n) => [n, 0], [0, 5]),
    edge(second, down, (n) => [n, across - 1], [2, 3]),
  ];
}

const PLAIN = {
  sides: ["red", "blue"], // the colours of the first two kinds of piece
  centre: (row, column) => [column * 100, row * 100],
  under: () => [],
  piece: disc,
};
const STYLES = {
  discs: { ...PLAIN, sides: ["red", "yellow"], ground: () => circle("hole", 41), mark: () => circle("mark", 43) },
  squares: { ...PLAIN, ground: (isDark) => square(isDark ? "dark" : "light", 100), mark: () => square("mark", 92) },
  tiles: { ...PLAIN, ground: () => square("tray", 90, 8), piece: tile, mark: () => square("mark", 90, 8) },
  hexes: {
    ...PLAIN,
    centre: (row, column) => [column * 100 + row * 50, row * HEX_ROW],
    under: hexEdges,
    ground: () => hexagon("hexagon"),
    piece: (text, colour) => disc(text, colour, 37),
    mark: () => circle("mark", 40),
  },
  felt: { ...PLAIN, sides: ["black", "white"], ground: () => square("baize", 100), mark: () => circle("mark", 11) },
  lines: {
    ...PLAIN,
    sides: ["black", "white"],
    under: goLines,
    ground: () => "",
    piece: (text, colour) => disc(text, colour, 47),
    mark: () => circle("mark", 17),
  },
};

// It draws the boards of one match.
class Boards {
  constructor(match) {
    this.owned = match.seats.map((seat) => seat.piece).filter(Boolean);
    this.pieces = new Map(); // by style, in the order in which the styles appear
    this.colours = new Map();
    const things = match.rounds.flatMap(({ frames }) => frames.flatMap((frame) => Object.values(frame.show ?? {}).flat()));
    for (const [, rows, , style] of things.filter(([kind]) => kind === "grid")) {
      if (!this.pieces.has(style)) this.pieces.set(style, new Set(this.owned));
      const pieces = this.pieces.get(style);
      for (const row of rows) for (const cell of row) pieces.add(cell);
    }
    for (const [style, pieces] of this.pieces) {
      for (const empty of EMPTY_CELLS) pieces.delete(empty);
      this.colours.set(style, colourPieces(pieces, this.owned, style));
    }
  }

  // One piece on a scrap of the board, to stand beside its owner's name.
  sample(piece) {
    const [style] = this.pieces.keys();
    if (!style || !piece) return "";
    const backing = square(style === "squares" ? "light" : style === "tiles" ? "tray" : "frame", 110, 14);
    const drawn = STYLES[style].piece(piece, this.colours.get(style).get(piece));
    return shape("svg", `sample style-${style}`, { viewBox: "-55 -55 110 110", role: "img", "aria-label": `plays ${piece}` }, backing, drawn);
  }

  draw(rows, marked, styleName, labels) {
    const style = STYLES[styleName];
    const colours = this.colours.get(styleName);
    const cells = rows.map((row) => [...row]);
    const [across, down] = [cells[0]?.length ?? 0, cells.length];
    const [ofColumns, ofRows] = labels.map((each) => [...each]);
    const marks = new Set(marked.map(String));
    const at = (row, column, className, ...children) => shape("g", className, { transform: `translate(${style.centre(row, column)})` }, ...children);

    const drawCell = (text, row, column) => {
      const piece = EMPTY_CELLS.includes(text) ? "" : style.piece(text, colours.get(text));
      const isMarked = marks.has(`${row},${column}`);
      const isDark = (down - row + column) % 2 === 1; // as the corner at the bottom left is
      return at(row, column, isMarked ? "cell marked" : "cell", style.ground(isDark), piece, isMarked ? style.mark() : "");
    };
    const size = Math.min(14 + 2.4 * Math.max(across, down), 54); // so that labels look alike on any board
    const rim = styleName === "hexes" ? 76 : 56; // from the middle of an outer cell to its labels
    const away = (rim + size * 0.55) / 100; // and to their middles, in cells
    const label = (row, column, text) => at(row, column, "label", lettering("", text, size));

    const [right, bottom] = style.centre(down - 1, across - 1);
    const [left, top] = [-rim - (ofRows.length ? size * 1.3 : 0), -rim];
    const [width, height] = [right + rim + (styleName === "hexes" ? size : 0) - left, bottom + rim + (ofColumns.length ? size * 1.3 : 0) - top];
    const description = `A board. By rows from the top: ${cells.map((row) => row.map((x) => x.trim() || ".").join(" ")).join("; ")}`;
    return shape(
      "svg",
      `board style-${styleName}`,
      { viewBox: [left, top, width, height].join(" "), role: "img", "aria-label": description },
      shape("rect", "frame", { x: left, y: top, width, height, rx: Math.max(width, height) / 50 }),
      ...(across ? style.under(across, down, style.sides.map((side, seat) => colours.get(this.owned[seat]) ?? side)) : []),
      ...cells.map((line, row) => shape("g", "row", {}, ...line.map((text, column) => drawCell(text, row, column)))),
      ...ofColumns.map((text, column) => label(down - 1 + away, column, text)),
      ...ofRows.map((text, row) => label(row, -away, text)),
    );
  }
}
