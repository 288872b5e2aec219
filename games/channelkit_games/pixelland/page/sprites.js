// Monsters and items, as small pictures made from text.

export const TILE = 16;
const OUTLINE = "#1b1730";

// Left halves. b body, l belly, d shade, h horn, w eye, k pupil, m mouth.
const SPECIES = [
  `.......|.......|.......|.....hh|......h|....bbb|..bbbbb|.bbbbbb|.bwwbbb|bbwkbbb|bbbbbmm|bbbllll|dbbllll|.dddddd`,
  `.h.....|.hh....|.bhb...|.bbbbbb|.bbbbbb|bbwwbbb|bbwkbbb|bbbbbbm|.bbbbbb|..dblll|.bbblll|.dbblll|..bbbbb|..dd...`,
  `h......|hh.....|.hhbbbb|..bbbbb|.bbbwww|.bbwwwk|.bbwwwk|.bbbwww|bbbbbbb|bdbmwmm|b.bbmmm|..bllll|..bb...|.ddd...`,
  `.......|..h....|..bh...|..bbbbb|h.bbbbb|hhbwwbb|hhbkwbb|hhbbbbb|hhbbwmm|h.bblll|..bblll|...bbll|....bbb|....d..`,
  `....hhh|..hhhwh|.hwhhhh|hhhhhhw|hhwhhhh|.dddddd|..bbbbb|..bwkbb|..bwkbb|.bbbbbm|.dbblll|..bblll|..bbbbb|..ddd..`,
  `.......|.......|.bbb...|bwwwb..|bwkwbbb|bwwwbbb|bbbbbbb|bhbbbbb|bbmmmmm|.bbllll|..bllll|.bbllll|bbdbbbb|ddd.ddd`,
];

const ITEM_COLOURS = {
  b: "#b9773f",
  d: "#7d4a27",
  w: "#f4f6ff",
  s: "#b8c4de",
  u: "#4f8ff0",
  g: "#ffd45e",
  o: "#e09a2d",
  r: "#ff5d7a",
  p: "#c48bff",
};
const ITEMS = {
  boots: `..wwww....|..bbbd....|..bbbd....|..bgbd....|..bbbd....|..bgbbb...|..bbbbbbb.|..bbbbbbbb|..dddddddd`,
  bow: `..wbb.....|..w.bb....|..w..bb...|..w...b.s.|rrggggggss|..w...b.s.|..w..bb...|..w.bb....|..wbb.....`,
  shield: `.ssssssss.|.suuwwuus.|.suuwwuus.|.swwwwwws.|.swwwwwws.|.suuwwuus.|..suwwus..|...swws...|....ss....`,
  wings: `w........w|ww......ww|www....www|swww..wwws|wwwwggwwww|.swwggwws.|.wwws.wwws|..ss...ss.`,
  wand: `......p...|.....ppp..|...pppwppp|.....ppp..|....bp.p..|...bb.....|..bb......|.gb.......|gg........`,
  crown: `g...gg...g|gg..gg..gg|ggg.gg.ggg|gggggggggg|grgguuggrg|gggggggggg|oooooooooo`,
};

export function picture(width, height) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  return [canvas, canvas.getContext("2d")];
}

function sprite(rows, colours) {
  const [canvas, pen] = picture(TILE, TILE);
  const left = (TILE - rows[0].length) >> 1;
  const top = (TILE - rows.length) >> 1;
  const pixels = rows.flatMap((row, y) =>
    [...row].flatMap((code, x) => (code === "." ? [] : [[left + x, top + y, colours[code]]])),
  );
  pen.fillStyle = OUTLINE;
  for (const [x, y] of pixels) {
    pen.fillRect(x - 1, y, 3, 1);
    pen.fillRect(x, y - 1, 1, 3);
  }
  for (const [x, y, colour] of pixels) {
    pen.fillStyle = colour;
    pen.fillRect(x, y, 1, 1);
  }
  return canvas;
}

const made = new Map();
const once = (key, make) => made.get(key) ?? made.set(key, make()).get(key);

/** A monster's number decides how it looks. */
export function monsterSprite(id) {
  const species = id % SPECIES.length;
  const hue = (((id * 7) % 23) * 360) / 23;
  return once(`${species} ${hue}`, () => {
    const rows = SPECIES[species].split("|").map((half) => half + [...half].reverse().join(""));
    return sprite(rows, {
      b: `hsl(${hue + 180} 72% 64%)`,
      l: `hsl(${hue + 195} 85% 85%)`,
      d: `hsl(${hue + 170} 55% 42%)`,
      h: `hsl(${hue + 330} 90% 68%)`,
      w: "#fff",
      k: OUTLINE,
      m: "#5a1f3c",
    });
  });
}

export const itemSprite = (name) => once(name, () => sprite(ITEMS[name].split("|"), ITEM_COLOURS));
