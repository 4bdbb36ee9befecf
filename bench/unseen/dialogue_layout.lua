-- Dialogue boxes: a markup parser with a style stack, word wrapping, alignment and a typewriter effect.
local PAGE_COUNT = 3000
local CENTER, JUSTIFY = 1, 2
local COLORS = { red = 255, green = 65280, blue = 16711680, gold = 55295 }
local WORDS = { "the", "ancient", "gate", "will", "open", "only", "for", "a", "traveller", "who", "carries", "moonlight,", "{player}", "beware!" }
local TAGS = { "b", "wave", "color=red", "color=gold", "color=blue", "scale=2" }
local SPACE_WIDTH = 4
local abs, floor, max = math.abs, math.floor, math.max
local seed = 2741

local function random_int(limit)
  seed = (seed * 16807) % 2147483647
  return seed % limit
end

local function generate_markup(word_count)
  local parts, depth = {}, 0
  for _ = 1, word_count do
    local roll = random_int(20)
    if roll < 3 and depth < 4 then
      parts[#parts + 1], depth = "[" .. TAGS[random_int(#TAGS) + 1] .. "]", depth + 1
    elseif roll < 7 and depth > 0 then
      parts[#parts + 1], depth = "[/]", depth - 1
    elseif roll == 7 then
      parts[#parts + 1] = "[pause=" .. 1 + random_int(9) .. "]"
    end
    parts[#parts + 1] = WORDS[random_int(#WORDS) + 1] .. (roll == 19 and "\n" or " ")
  end
  return table.concat(parts)
end

local DEFAULT_STYLE = { color = 0, scale = 1, is_bold = false, is_wavy = false }
local function create_style(parent)
  return { color = parent.color, scale = parent.scale, is_bold = parent.is_bold, is_wavy = parent.is_wavy }
end

local function create_glyph(character, style, delay)
  local base = ("il,!' "):find(character, 1, true) and 3 or ("mwMW"):find(character, 1, true) and 9 or 6
  local width = (base + (style.is_bold and 1 or 0)) * style.scale
  return { code = character:byte(), style = style, delay = delay, x = 0, y = 0, width = width }
end

-- Returns an array of words, each with its glyphs.
local function parse_markup(text)
  local styles, style, delay = {}, create_style(DEFAULT_STYLE), 1
  local words, word = {}, { glyphs = {}, width = 0, ends_line = false }
  local i = 1
  while i <= #text do
    local character = text:sub(i, i)
    if character == "[" then
      local tag_end = text:find("]", i, true)
      local name, value = text:sub(i + 1, tag_end - 1), nil
      local separator = name:find("=", 1, true)
      if separator then name, value = name:sub(1, separator - 1), name:sub(separator + 1) end
      i = tag_end
      if name == "/" then
        style = table.remove(styles)
      elseif name == "pause" then
        delay = delay + tonumber(value)
      else
        styles[#styles + 1] = style
        style = create_style(style)
        if name == "b" then style.is_bold = true
        elseif name == "wave" then style.is_wavy = true
        elseif name == "color" then style.color = COLORS[value]
        elseif name == "scale" then style.scale = tonumber(value) end
      end
    elseif character == " " or character == "\n" then
      word.ends_line = character == "\n"
      words[#words + 1] = word
      word = { glyphs = {}, width = 0, ends_line = false }
    else
      local glyph = create_glyph(character, style, delay)
      word.glyphs[#word.glyphs + 1] = glyph
      word.width, delay = word.width + glyph.width, 1
    end
    i = i + 1
  end
  return words
end

local TextBox = {}
TextBox.__index = TextBox
function TextBox.new(width, alignment)
  return setmetatable({ width = width, alignment = alignment, height = 0, glyphs = {} }, TextBox)
end
function TextBox:position_line(line, line_width, is_last)
  local slack, line_height, glyphs = self.width - line_width, 0, self.glyphs
  local x, gap = self.alignment == CENTER and floor(slack / 2) or 0, SPACE_WIDTH
  if self.alignment == JUSTIFY and not is_last and #line > 1 then gap = gap + floor(slack / (#line - 1)) end
  for _, word in ipairs(line) do
    for _, glyph in ipairs(word.glyphs) do
      glyph.x, glyph.y = x, self.height
      x = x + glyph.width
      line_height = max(line_height, 12 * glyph.style.scale)
      glyphs[#glyphs + 1] = glyph
    end
    x = x + gap
  end
  self.height = self.height + line_height
end
function TextBox:wrap_words(words)
  local line, line_width = {}, -SPACE_WIDTH
  for i, word in ipairs(words) do
    if #line > 0 and line_width + SPACE_WIDTH + word.width > self.width then
      self:position_line(line, line_width, false)
      line, line_width = {}, -SPACE_WIDTH
    end
    line[#line + 1] = word
    line_width = line_width + SPACE_WIDTH + word.width
    if word.ends_line or i == #words then
      self:position_line(line, line_width, true)
      line, line_width = {}, -SPACE_WIDTH
    end
  end
end
-- Calls draw_glyph for each glyph that the typewriter has revealed at time.
function TextBox:draw_until(time, draw_glyph)
  local elapsed = 0
  for i, glyph in ipairs(self.glyphs) do
    elapsed = elapsed + glyph.delay
    if elapsed > time then return false end
    local offset = glyph.style.is_wavy and abs((time + i - 1) % 8 - 4) or 0
    draw_glyph(glyph.code, glyph.x, glyph.y + offset, glyph.style.color)
  end
  return true
end

local canvas, total_height = { checksum = 0, glyph_count = 0 }, 0
local function draw_glyph(code, x, y, color)
  canvas.checksum = (canvas.checksum * 31 + code + x * 3 + y * 7 + color) % 1000000007
  canvas.glyph_count = canvas.glyph_count + 1
end
for page = 0, PAGE_COUNT - 1 do
  local markup = generate_markup(40 + random_int(80)):gsub("{player}", ("wanderer"):upper() .. page % 100)
  local box = TextBox.new(240 + random_int(200), page % 3)
  box:wrap_words(parse_markup(markup))
  total_height = total_height + box.height
  local time = 100
  while not box:draw_until(time, draw_glyph) do time = time + 150 end
end
print(canvas.checksum)
print(canvas.glyph_count)
print(total_height)
