local floor, band, bor, lshift = math.floor, bit.band, bit.bor, bit.lshift
local SIZE, MAZES = 48, 700
local seed = 77003
local function roll(n)
  seed = (seed * 48271) % 2147483647
  return seed % n
end

local step_x, step_y = { [0] = 1, 0, -1, 0 }, { [0] = 0, 1, 0, -1 }
local loot = { [0] = "ammo", "medkit", "rads", "chest", "mimic", "nothing", "key" }

local function maze_carve(doors)
  for cell = 0, SIZE * SIZE - 1 do doors[cell] = 0 end
  local trail, top, options = { 0 }, 1, {}
  while top > 0 do
    local cell = trail[top]
    local cx, cy, count = cell % SIZE, floor(cell / SIZE), 0
    for side = 0, 3 do
      local nx, ny = cx + step_x[side], cy + step_y[side]
      if nx >= 0 and ny >= 0 and nx < SIZE and ny < SIZE and doors[ny * SIZE + nx] == 0 then
        count = count + 1
        options[count] = side
      end
    end
    if count == 0 then
      top = top - 1
    else
      local side = options[roll(count) + 1]
      local to = cell + step_x[side] + step_y[side] * SIZE
      doors[cell] = bor(doors[cell], lshift(1, side))
      doors[to] = bor(doors[to], lshift(1, (side + 2) % 4))
      top = top + 1
      trail[top] = to
    end
  end
end

local function maze_flood(doors, tally)
  local open, head, tail, seen, far = { 0 }, 1, 1, { [0] = 0 }, 0
  repeat
    local cell = open[head]
    head, far = head + 1, seen[cell]
    local sides, find = doors[cell], loot[(far + cell) % 7]
    tally[find] = (tally[find] or 0) + 1
    for side = 0, 3 do
      local to = cell + step_x[side] + step_y[side] * SIZE
      if band(sides, lshift(1, side)) ~= 0 and not seen[to] then
        tail = tail + 1
        seen[to], open[tail] = far + 1, to
      end
    end
  until head > tail
  return far
end

local doors, tally, checksum = {}, {}, 0
for _ = 1, MAZES do
  maze_carve(doors)
  checksum = (checksum * 33 + maze_flood(doors, tally)) % 999999937
end
print(checksum)
print(tally.ammo)
print(tally.key)
