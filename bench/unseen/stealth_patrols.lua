-- Guards on a tile map: A* with a binary heap, shadowcasting field of view and a state machine.
local TURN_COUNT = 2200
local MAP_SIZE = 64
local GUARD_COUNT = 12
local SIGHT_RADIUS = 8
local FLOOR, WATER, WALL = 0, 1, 2
local PATROL, CHASE, REST = 0, 1, 2
local abs, floor = math.abs, math.floor
local seed = 7919

local function random_int(limit)
  seed = (seed * 16807) % 2147483647
  return seed % limit
end

local function define_class(base)
  local class = {}
  for key, value in pairs(base or {}) do class[key] = value end
  class.__index = class
  function class.new(...)
    local instance = setmetatable({}, class)
    instance:init(...)
    return instance
  end
  return class
end

local Point = {}
Point.__index = Point
function Point.new(x, y) return setmetatable({ x = x, y = y }, Point) end
function Point:get_distance(other) return abs(self.x - other.x) + abs(self.y - other.y) end

local MinHeap = define_class()
function MinHeap:init() self.nodes = {} end
function MinHeap:is_empty() return #self.nodes == 0 end
function MinHeap:push_node(node)
  local nodes = self.nodes
  local index = #nodes + 1
  while index > 1 do
    local parent = floor(index / 2)
    if nodes[parent].estimate <= node.estimate then break end
    nodes[index], index = nodes[parent], parent
  end
  nodes[index] = node
end
function MinHeap:pop_node()
  local nodes = self.nodes
  local top = nodes[1]
  local last = table.remove(nodes)
  local count, index = #nodes, 1
  if count == 0 then return top end
  while index * 2 <= count do
    local child = index * 2
    if child < count and nodes[child + 1].estimate < nodes[child].estimate then child = child + 1 end
    if last.estimate <= nodes[child].estimate then break end
    nodes[index], index = nodes[child], child
  end
  nodes[index] = last
  return top
end

local DIRECTIONS = { Point.new(1, 0), Point.new(0, 1), Point.new(-1, 0), Point.new(0, -1) }
local OCTANTS = {
  { 1, 0, 0, 1 }, { 0, 1, 1, 0 }, { 0, -1, 1, 0 }, { -1, 0, 0, 1 },
  { -1, 0, 0, -1 }, { 0, -1, -1, 0 }, { 0, 1, -1, 0 }, { 1, 0, 0, -1 },
}
local Level = define_class()
function Level:init()
  self.tiles = {}
  for y = 0, MAP_SIZE - 1 do
    for x = 0, MAP_SIZE - 1 do
      local roll = random_int(100)
      local is_partition = (x % 12 == 0 or y % 12 == 0) and roll < 75
      self.tiles[y * MAP_SIZE + x + 1] = (is_partition or roll < 7) and WALL or roll > 88 and WATER or FLOOR
    end
  end
end
function Level:get_tile(x, y)
  if x < 0 or y < 0 or x >= MAP_SIZE or y >= MAP_SIZE then return WALL end
  return self.tiles[y * MAP_SIZE + x + 1]
end
function Level:pick_floor()
  local x, y
  repeat
    x = random_int(MAP_SIZE)
    y = random_int(MAP_SIZE)
  until self:get_tile(x, y) == FLOOR
  return Point.new(x, y)
end
-- Returns the path from goal back to start, without start.
function Level:find_path(start, goal)
  local open, costs, path = MinHeap.new(), {}, {}
  open:push_node({ position = start, cost = 0, estimate = 0 })
  costs[start.y * MAP_SIZE + start.x] = 0
  while not open:is_empty() do
    local node = open:pop_node()
    local position = node.position
    if position:get_distance(goal) == 0 then
      while node.parent do path[#path + 1], node = node.position, node.parent end
      break
    end
    for _, direction in ipairs(DIRECTIONS) do
      local neighbor = Point.new(position.x + direction.x, position.y + direction.y)
      local tile = self:get_tile(neighbor.x, neighbor.y)
      if tile ~= WALL then
        local cost, key = node.cost + (tile == WATER and 4 or 1), neighbor.y * MAP_SIZE + neighbor.x
        if not costs[key] or costs[key] > cost then
          costs[key] = cost
          open:push_node({ position = neighbor, cost = cost, estimate = cost + neighbor:get_distance(goal), parent = node })
        end
      end
    end
  end
  return path
end
function Level:scan_octant(viewer, first_row, start_slope, end_slope, octant)
  if start_slope < end_slope then return end
  local next_slope, is_blocked = start_slope, false
  for row = first_row, SIGHT_RADIUS do
    for column = row, 0, -1 do
      local high, low = (column + 0.5) / (row - 0.5), (column - 0.5) / (row + 0.5)
      if low <= start_slope then
        if high < end_slope then break end
        local x = viewer.position.x + column * octant[1] + row * octant[2]
        local y = viewer.position.y + column * octant[3] + row * octant[4]
        local is_wall = self:get_tile(x, y) == WALL
        if not is_wall and column * column + row * row <= SIGHT_RADIUS * SIGHT_RADIUS then viewer:observe_tile(x, y) end
        if is_wall then
          if not is_blocked then self:scan_octant(viewer, row + 1, start_slope, high, octant) end
          next_slope = low
        elseif is_blocked then
          start_slope = next_slope
        end
        is_blocked = is_wall
      end
    end
    if is_blocked then break end
  end
end

local Walker = define_class()
function Walker:init(level) self.level, self.position, self.path = level, level:pick_floor(), {} end
function Walker:follow_path()
  if #self.path == 0 then self.path = self.level:find_path(self.position, self.level:pick_floor()) end
  self.position = table.remove(self.path) or self.level:pick_floor()
end

local Guard = define_class(Walker)
function Guard:init(level, thief)
  Walker.init(self, level)
  self.thief, self.state, self.rest_turns, self.sees_thief = thief, PATROL, 0, false
  self.observed_count, self.capture_count = 0, 0
end
function Guard:observe_tile(x, y)
  self.observed_count = self.observed_count + 1
  if x == self.thief.position.x and y == self.thief.position.y then self.sees_thief = true end
end
function Guard:run_turn()
  local level, thief = self.level, self.thief
  self.sees_thief = false
  for _, octant in ipairs(OCTANTS) do level:scan_octant(self, 1, 1, 0, octant) end
  if self.sees_thief and self.state ~= REST then
    self.state, self.path = CHASE, level:find_path(self.position, thief.position)
  end
  if self.state == PATROL then
    self:follow_path()
  elseif self.state == REST then
    self.rest_turns = self.rest_turns - 1
    if self.rest_turns <= 0 then self.state = PATROL end
  else
    self:follow_path()
    if self.position:get_distance(thief.position) <= 1 then
      self.capture_count = self.capture_count + 1
      thief.position, thief.path = level:pick_floor(), {}
      self.rest_turns, self.state = 5, REST
    elseif #self.path == 0 then
      self.state = PATROL
    end
  end
end

local level = Level.new()
local thief, guards = Walker.new(level), {}
for i = 1, GUARD_COUNT do guards[i] = Guard.new(level, thief) end
local checksum, observed_count, capture_count = 0, 0, 0
for _ = 1, TURN_COUNT do
  thief:follow_path()
  for _, guard in ipairs(guards) do
    guard:run_turn()
    checksum = (checksum * 31 + guard.position.y * MAP_SIZE + guard.position.x) % 1000000007
  end
end
for _, guard in ipairs(guards) do
  observed_count, capture_count = observed_count + guard.observed_count, capture_count + guard.capture_count
end
print(checksum)
print(observed_count)
print(capture_count)
