local min, max = math.min, math.max
local AMOUNT, STONES = 640, 29
local positions = 0

local coins = { 1, 5, 10, 25, 50, 100 }
local function coin_value(kind) return coins[kind] end

local function count_change(amount, kinds)
  if amount == 0 then return 1 end
  if amount < 0 or kinds == 0 then return 0 end
  return count_change(amount, kinds - 1) + count_change(amount - coin_value(kinds), kinds)
end

local function take_bonus(stones, taken) return (stones * taken) % 7 end

local worst_move
local function best_move(stones, points)
  positions = positions + 1
  if stones <= 0 then return points end
  local best = -1000
  for take = 1, min(3, stones) do
    best = max(best, worst_move(stones - take, points + take_bonus(stones, take)))
  end
  return best
end

function worst_move(stones, points)
  if stones <= 0 then return points end
  local worst = 1000
  for take = 1, min(3, stones) do
    worst = min(worst, best_move(stones - take, points - take_bonus(stones, take)))
  end
  return worst
end

print(count_change(AMOUNT, 6))
print(best_move(STONES, 0))
print(positions)
