local EDITS, CELLS, HISTORY = 130000, 20000, 256
local seed = 77003
local function roll(n)
  seed = (seed * 48271) % 2147483647
  return seed % n
end

local function Node(key, tile, left, right) return { key = key, tile = tile, left = left, right = right } end

local function tree_set(node, key, tile)
  if not node then return Node(key, tile, false, false) end
  if key < node.key then return Node(node.key, node.tile, tree_set(node.left, key, tile), node.right) end
  if key > node.key then return Node(node.key, node.tile, node.left, tree_set(node.right, key, tile)) end
  return Node(key, tile, node.left, node.right)
end

local function tree_area(node)
  if not node then return 0 end
  return node.tile[1] * node.tile[2] + tree_area(node.left) + tree_area(node.right)
end

local history, level, checksum = {}, false, 0
for edit = 1, EDITS do
  local cell = roll(CELLS)
  level = tree_set(level, cell, { 1 + roll(4), 1 + cell % 3 })
  history[(edit - 1) % HISTORY] = level
  if edit % 5000 == 0 then
    level = history[roll(HISTORY)]
    checksum = (checksum * 33 + tree_area(level)) % 999999937
  end
end
print(tree_area(level))
print(checksum)
