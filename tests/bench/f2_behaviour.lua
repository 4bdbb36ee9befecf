local min, max = math.min, math.max
local GUARDS, TICKS = 200, 26000
local FAILURE, SUCCESS, RUNNING = 0, 1, 2

local function tick(self, guard)
  self.visits = self.visits + 1
  return self:process(guard)
end

local function behaviour(process)
  local class = { tick = tick, process = process }
  class.__index = class
  return function(fields)
    fields.visits = 0
    return setmetatable(fields, class)
  end
end

local Composite = behaviour(function(self, guard)
  local children, go_on = self.children, self.go_on
  for i = 1, #children do
    local status = children[i]:tick(guard)
    if status ~= go_on then return status end
  end
  return go_on
end)
local function Sequence(children) return Composite { children = children, go_on = SUCCESS } end
local function Selector(children) return Composite { children = children, go_on = FAILURE } end

local Condition = behaviour(function(self, guard) return self.test(guard) and SUCCESS or FAILURE end)

local Walk = behaviour(function(self, guard)
  guard.post = (guard.post + self.pace) % 97
  guard:spend(self.pace)
  return RUNNING
end)

local Rest = behaviour(function(_, guard)
  guard:spend(-45)
  return SUCCESS
end)

local Guard = {}
Guard.__index = Guard
function Guard:spend(amount) self.stamina = min(max(self.stamina - amount, 0), 50) end
function Guard:is_tired() return self.stamina < 5 end

local rest, chase = Rest {}, Walk { pace = 5 }
local brain = Selector {
  Sequence { Condition { test = function(guard) return guard:is_tired() end }, rest },
  Sequence { Condition { test = function(guard) return guard.post % 8 < 2 end }, chase },
  Walk { pace = 1 },
}

local guards = {}
for i = 0, GUARDS - 1 do guards[i + 1] = setmetatable({ post = i % 97, stamina = 20 + i % 31 }, Guard) end

local checksum = 0
for _ = 1, TICKS do
  local busy = 0
  for i = 1, GUARDS do
    local guard = guards[i]
    if brain:tick(guard) == RUNNING then busy = busy + guard.post end
  end
  checksum = (checksum * 33 + busy) % 999999937
end
print(rest.visits)
print(chase.visits)
print(checksum)
