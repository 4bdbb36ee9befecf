local floor, sqrt = math.floor, math.sqrt
local COLUMNS, ROWS, SPACING, FRAMES = 30, 20, 8, 6000
local knots, threads = {}, {}

local function thread_add(first, second)
  threads[#threads + 1] = { a = knots[first], b = knots[second], rest = SPACING }
end

local function knot_move(knot, wind)
  if knot.pinned then return end
  local x, y = knot.x, knot.y
  local vx, vy = (x - knot.old_x) * 0.99, (y - knot.old_y) * 0.99
  knot.old_x, knot.old_y = x, y
  knot.x, knot.y = x + (vx + wind), y + (vy + 0.125)
end

local function thread_tighten(thread)
  local a, b = thread.a, thread.b
  local dx, dy = b.x - a.x, b.y - a.y
  local length = sqrt(dx * dx + dy * dy)
  local pull = (length - thread.rest) / length * 0.5
  if not a.pinned then a.x, a.y = a.x + dx * pull, a.y + dy * pull end
  if not b.pinned then b.x, b.y = b.x - dx * pull, b.y - dy * pull end
end

for n = 0, COLUMNS * ROWS - 1 do
  local px, py = (n % COLUMNS) * SPACING, floor(n / COLUMNS) * SPACING
  knots[n + 1] = { x = px, y = py, old_x = px, old_y = py, pinned = n < COLUMNS }
  if n % COLUMNS > 0 then thread_add(n, n + 1) end
  if n >= COLUMNS then thread_add(n + 1 - COLUMNS, n + 1) end
end

for frame = 0, FRAMES - 1 do
  local gust = (floor(frame / 50) % 5 - 2) / 32
  for i = 1, #knots do knot_move(knots[i], gust) end
  for _ = 1, 3 do
    for i = 1, #threads do thread_tighten(threads[i]) end
  end
end

local checksum = 0
for _, knot in ipairs(knots) do checksum = checksum + floor(knot.x * 16) + floor(knot.y * 16) end
print(checksum)
