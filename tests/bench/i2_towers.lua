local floor, abs = math.floor, math.abs
local FRAMES, RANGE = 9000, 60
local seed = 77003
local function roll(n)
  seed = (seed * 48271) % 2147483647
  return seed % n
end

local instances, leaked, bounty, glow = {}, 0, 0, 0

local function add(instance) instances[#instances + 1] = instance end

local function matching(name)
  local found, n = {}, 0
  for i = 1, #instances do
    local e = instances[i]
    if e.name == name then
      n = n + 1
      found[n] = e
    end
  end
  return found
end

-- A step returns true to destroy its instance.
local function creep_step(e)
  e.age = e.age + 1
  if e.stun > 0 then e.stun = e.stun - 1 else e.x = e.x + e.pace end
  e.y = e.y + (floor(e.age / 16) % 2 == 0 and 1 or -1)
  if e.life <= 0 then
    bounty = bounty + e.x
    return true
  elseif e.x >= 640 then
    leaked = leaked + 1
    return true
  end
  return false
end

local function spark_step(e)
  e.y, e.fade = e.y - 1, e.fade - 1
  glow = glow + e.fade
  return e.fade <= 0
end

local function creep_create(lane)
  local pace = 1 + roll(3)
  add { x = 0, y = lane, name = "Creep", pace = pace, life = 20 + roll(60), stun = 0, age = 0, on_step = creep_step }
end

local function towers_fire()
  local creeps, towers = matching("Creep"), matching("Tower")
  for i = 1, #towers do
    local tower = towers[i]
    if tower.reload > 0 then
      tower.reload = tower.reload - 1
    else
      tower.reload = 5
      local x, y, struck = tower.x, tower.y, 0
      for j = 1, #creeps do
        local e = creeps[j]
        if abs(e.x - x) + abs(e.y - y) < RANGE then e.life, e.stun, struck = e.life - 1, 1, struck + 1 end
      end
      add { x = x, y = y, name = "Spark", fade = 10 + struck, on_step = spark_step }
    end
  end
end

local function step_instances()
  local count, kept = #instances, 0
  for i = 1, count do
    local e = instances[i]
    local step = e.on_step
    if not (step and step(e)) then
      kept = kept + 1
      instances[kept] = e
    end
  end
  for i = count, kept + 1, -1 do instances[i] = nil end
end

for n = 0, 23 do add { x = 40 + (n % 8) * 80, y = 60 + floor(n / 8) * 120, name = "Tower", reload = n % 6 } end
for _ = 1, FRAMES do
  for _ = 1, 3 do creep_create(roll(360)) end
  towers_fire()
  step_instances()
end
print(leaked)
print(bounty)
print(glow)
