local floor, max = math.floor, math.max
local CAVE_W, CAVE_H, CAVES, CAPACITY = 96, 64, 420, 1500
local seed = 77003
local function roll(n)
  seed = (seed * 48271) % 2147483647
  return seed % n
end

local function cave_create()
  local cave = {}
  for cx = 1, CAVE_W do
    local column = {}
    for cy = 1, CAVE_H do column[cy] = roll(100) < 46 and 1 or 0 end
    cave[cx] = column
  end
  return cave
end

local function walls_around(cave, cx, cy)
  local a, b, c = cave[cx - 1], cave[cx], cave[cx + 1]
  return a[cy - 1] + b[cy - 1] + c[cy - 1] + a[cy] + b[cy] + c[cy] + a[cy + 1] + b[cy + 1] + c[cy + 1]
end

local function cave_smooth(from, into)
  local walls = 0
  for cx = 2, CAVE_W - 1 do
    local column = into[cx]
    for cy = 2, CAVE_H - 1 do
      local wall = floor(walls_around(from, cx, cy) / 5)
      column[cy] = wall
      walls = walls + wall
    end
  end
  return walls
end

local function best_haul(items)
  local best = {}
  for space = 0, CAPACITY do best[space] = 0 end
  for i = 1, #items do
    local weight, worth = items[i][1], items[i][2]
    for space = CAPACITY, weight, -1 do best[space] = max(best[space], best[space - weight] + worth) end
  end
  return best[CAPACITY]
end

local total_walls, total_worth = 0, 0
for _ = 1, CAVES do
  local front = cave_create()
  local back = cave_create()
  for _ = 1, 20 do
    total_walls = total_walls + cave_smooth(front, back)
    front, back = back, front
  end
  local chest = {}
  for i = 1, 200 do
    local heft = 5 + roll(60)
    chest[i] = { heft, 1 + roll(500) }
  end
  total_worth = total_worth + best_haul(chest)
end
print(total_walls)
print(total_worth)
