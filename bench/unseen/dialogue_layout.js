// Dialogue boxes: a markup parser with a style stack, word wrapping, alignment and a typewriter effect.
const PAGE_COUNT = 3000;
const Alignment = Object.freeze({ Left: 0, Center: 1, Justify: 2 });
const COLORS = { red: 255, green: 65280, blue: 16711680, gold: 55295 };
const WORDS = ["the", "ancient", "gate", "will", "open", "only", "for", "a", "traveller", "who", "carries", "moonlight,", "{player}", "beware!"];
const TAGS = ["b", "wave", "color=red", "color=gold", "color=blue", "scale=2"];
const SPACE_WIDTH = 4;
let seed = 2741;

function randomInt(limit) {
  seed = (seed * 16807) % 2147483647;
  return seed % limit;
}

function generateMarkup(wordCount) {
  let text = "", depth = 0;
  for (let i = 0; i < wordCount; i++) {
    const roll = randomInt(20);
    if (roll < 3 && depth < 4) {
      text += `[${TAGS[randomInt(TAGS.length)]}]`;
      depth++;
    } else if (roll < 7 && depth > 0) {
      text += "[/]";
      depth--;
    } else if (roll === 7) {
      text += `[pause=${1 + randomInt(9)}]`;
    }
    text += WORDS[randomInt(WORDS.length)] + (roll === 19 ? "\n" : " ");
  }
  return text;
}

class Style {
  constructor(parent) {
    this.color = parent?.color ?? 0; this.scale = parent?.scale ?? 1;
    this.isBold = parent?.isBold ?? false; this.isWavy = parent?.isWavy ?? false;
  }
}

class Glyph {
  constructor(character, style, delay) {
    this.code = character.charCodeAt(0); this.style = style; this.delay = delay; this.x = 0; this.y = 0;
    const base = "il,!' ".includes(character) ? 3 : "mwMW".includes(character) ? 9 : 6;
    this.width = (base + (style.isBold ? 1 : 0)) * style.scale;
  }
}

// Returns an array of words, each with its glyphs.
function parseMarkup(text) {
  const styles = [], words = [];
  let style = new Style(), delay = 1, word = { glyphs: [], width: 0, endsLine: false };
  for (let i = 0; i < text.length; i++) {
    const character = text[i];
    if (character === "[") {
      const end = text.indexOf("]", i);
      const [name, value] = text.slice(i + 1, end).split("=");
      i = end;
      if (name === "/") { style = styles.pop(); continue; }
      if (name === "pause") { delay += Number(value); continue; }
      styles.push(style);
      style = new Style(style);
      switch (name) {
        case "b": style.isBold = true; break;
        case "wave": style.isWavy = true; break;
        case "color": style.color = COLORS[value]; break;
        case "scale": style.scale = Number(value); break;
      }
    } else if (character === " " || character === "\n") {
      word.endsLine = character === "\n";
      words.push(word);
      word = { glyphs: [], width: 0, endsLine: false };
    } else {
      const glyph = new Glyph(character, style, delay);
      word.glyphs.push(glyph);
      word.width += glyph.width;
      delay = 1;
    }
  }
  return words;
}

class TextBox {
  height = 0;
  glyphs = [];
  constructor(width, alignment) { this.width = width; this.alignment = alignment; }
  positionLine(line, lineWidth, isLast) {
    const slack = this.width - lineWidth;
    let x = this.alignment === Alignment.Center ? Math.floor(slack / 2) : 0, gap = SPACE_WIDTH, lineHeight = 0;
    if (this.alignment === Alignment.Justify && !isLast && line.length > 1) gap += Math.floor(slack / (line.length - 1));
    for (const word of line) {
      for (const glyph of word.glyphs) {
        glyph.x = x;
        glyph.y = this.height;
        x += glyph.width;
        lineHeight = Math.max(lineHeight, 12 * glyph.style.scale);
        this.glyphs.push(glyph);
      }
      x += gap;
    }
    this.height += lineHeight;
  }
  wrapWords(words) {
    let line = [], lineWidth = -SPACE_WIDTH;
    for (let i = 0; i < words.length; i++) {
      const word = words[i];
      if (line.length > 0 && lineWidth + SPACE_WIDTH + word.width > this.width) {
        this.positionLine(line, lineWidth, false);
        line = [];
        lineWidth = -SPACE_WIDTH;
      }
      line.push(word);
      lineWidth += SPACE_WIDTH + word.width;
      if (word.endsLine || i === words.length - 1) {
        this.positionLine(line, lineWidth, true);
        line = [];
        lineWidth = -SPACE_WIDTH;
      }
    }
  }
  // Calls drawGlyph for each glyph that the typewriter has revealed at time.
  drawUntil(time, drawGlyph) {
    let elapsed = 0;
    for (let i = 0; i < this.glyphs.length; i++) {
      const glyph = this.glyphs[i];
      elapsed += glyph.delay;
      if (elapsed > time) return false;
      const offset = glyph.style.isWavy ? Math.abs((time + i) % 8 - 4) : 0;
      drawGlyph(glyph.code, glyph.x, glyph.y + offset, glyph.style.color);
    }
    return true;
  }
}

const canvas = { checksum: 0, glyphCount: 0 };
function drawGlyph(code, x, y, color) {
  canvas.checksum = (canvas.checksum * 31 + code + x * 3 + y * 7 + color) % 1000000007;
  canvas.glyphCount++;
}
let totalHeight = 0;
for (let page = 0; page < PAGE_COUNT; page++) {
  const markup = generateMarkup(40 + randomInt(80)).replaceAll("{player}", "wanderer".toUpperCase() + page % 100);
  const box = new TextBox(240 + randomInt(200), page % 3);
  box.wrapWords(parseMarkup(markup));
  totalHeight += box.height;
  let time = 100;
  while (!box.drawUntil(time, drawGlyph)) time += 150;
}
console.log(`${canvas.checksum}\n${canvas.glyphCount}\n${totalHeight}`);
