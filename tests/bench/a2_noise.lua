local floor = math.floor
local tobit, band, bxor, lshift, rshift = bit.tobit, bit.band, bit.bxor, bit.lshift, bit.rshift
local MAP_SIZE, OCTAVES, SEA_LEVEL = 2500, 6, 118

local function hash_cell(cx, cy, salt)
  local h = tobit(cx * 374761 + cy * 668265 + salt * 9973)
  h = tobit(h + lshift(h, 10))
  h = bxor(h, rshift(h, 6))
  h = tobit(h + lshift(h, 3))
  h = bxor(h, rshift(h, 11))
  return band(h, 0xffff) / 65535
end

local function smooth(t) return t * t * (3 - 2 * t) end
local function lerp(a, b, t) return a + (b - a) * t end

local function value_noise(px, py, salt)
  local cx, cy = floor(px), floor(py)
  local tx, ty = smooth(px - cx), smooth(py - cy)
  local top = lerp(hash_cell(cx, cy, salt), hash_cell(cx + 1, cy, salt), tx)
  local bottom = lerp(hash_cell(cx, cy + 1, salt), hash_cell(cx + 1, cy + 1, salt), tx)
  return lerp(top, bottom, ty)
end

local function terrain_height(col, row)
  local total, strength, scale = 0, 0.5, 1 / 90
  for octave = 0, OCTAVES - 1 do
    total = total + strength * value_noise(col * scale, row * scale, octave)
    strength, scale = strength * 0.5, scale * 2
  end
  return floor(total * 255)
end

local land, checksum = 0, 0
for cell = 0, MAP_SIZE * MAP_SIZE - 1 do
  local level = terrain_height(cell % MAP_SIZE, floor(cell / MAP_SIZE))
  if level > SEA_LEVEL then land = land + 1 end
  checksum = (checksum * 33 + level) % 999999937
end
print(land)
print(checksum)
