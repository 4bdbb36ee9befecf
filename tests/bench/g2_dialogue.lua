local band, bxor, lshift = bit.band, bit.bxor, bit.lshift
local byte, char, gsub, gmatch, upper = string.byte, string.char, string.gsub, string.gmatch, string.upper
local SPEECHES, BOX_WIDTH = 80000, 28
local seed = 77003
local function roll(n)
  seed = (seed * 48271) % 2147483647
  return seed % n
end

local heroes = { "Ada", "Brannoch", "Cyrus", "Delphine", "Eko" }
local goods = { "rusty key", "map", "healing draught", "silver arrow" }
local lines = {
  "Well met, <hero>! I will sell you this <item> for <price>, and not a coin less.",
  "They say that <hero> lost a <item> in the old mine. Bring it back and <price> is yours.",
  "<hero>? Never heard of <hero>. Now put down the <item> or pay me <price> for it.",
}

local function pick(list) return list[roll(#list) + 1] end

local function speech_make()
  local text = pick(lines)
  text = gsub(text, "<hero>", upper(pick(heroes)))
  text = gsub(text, "<item>", pick(goods))
  return (gsub(text, "<price>", (roll(900) + 10) .. " gold"))
end

local function text_wrap(text)
  local rows, row = {}, nil
  for word in gmatch(text, "[^ ]+") do
    if not row then
      row = word
    elseif #row + 1 + #word > BOX_WIDTH then
      rows[#rows + 1], row = row, word
    else
      row = row .. " " .. word
    end
  end
  rows[#rows + 1] = row
  return rows
end

local codes = {}
local function text_scramble(text, shift)
  for i = 1, #text do
    local code = byte(text, i)
    if code >= 97 and code <= 122 then code = 97 + (code - 97 + shift) % 26 end
    codes[i] = code
  end
  return char(unpack(codes, 1, #text))
end

local function text_hash(text, hash)
  for i = 1, #text do hash = band(bxor(lshift(hash, 5) + hash, byte(text, i)), 0xffffff) end
  return hash
end

local row_count, checksum = 0, 5381
for _ = 1, SPEECHES do
  local box = text_wrap(speech_make())
  for i = 1, #box do checksum = text_hash(text_scramble(box[i], i), checksum) end
  row_count = row_count + #box
end
print(row_count)
print(checksum)
