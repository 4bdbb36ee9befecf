-- Crafting economy: stacked inventories, recursive recipes and a market with an order book per item.
local DAY_COUNT = 6000
local TRADER_COUNT = 40
local SLOT_COUNT = 16
local BUY, SELL = 1, 2
local floor, min, max = math.floor, math.min, math.max
local items, item_list = {}, {}
local seed = 4099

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

local function define_item(name, price, stack_size, ingredients)
  local item = { name = name, base_price = price, stack_size = stack_size, ingredients = {} }
  for i = 1, #(ingredients or {}), 2 do
    table.insert(item.ingredients, { item = items[ingredients[i]], count = ingredients[i + 1] })
  end
  items[name] = item
  item_list[#item_list + 1] = item
end

local Inventory = define_class()
function Inventory:init(slot_count)
  self.slots = {}
  for i = 1, slot_count do self.slots[i] = false end
end
function Inventory:count_item(item)
  local total = 0
  for _, stack in ipairs(self.slots) do
    if stack and stack.item == item then total = total + stack.count end
  end
  return total
end
-- Returns the count that did not fit.
function Inventory:add_item(item, count)
  local slots = self.slots
  for i = 1, #slots do
    if count <= 0 then break end
    if not slots[i] then slots[i] = { item = item, count = 0 } end
    local stack = slots[i]
    if stack.item == item then
      local moved = min(count, item.stack_size - stack.count)
      stack.count, count = stack.count + moved, count - moved
    end
  end
  return count
end
function Inventory:remove_item(item, count)
  local slots = self.slots
  for i = #slots, 1, -1 do
    if count <= 0 then break end
    local stack = slots[i]
    if stack and stack.item == item then
      local moved = min(count, stack.count)
      stack.count, count = stack.count - moved, count - moved
      if stack.count == 0 then slots[i] = false end
    end
  end
end

local function compare_bids(a, b) return a.price > b.price or a.price == b.price and a.serial < b.serial end
local function compare_asks(a, b) return a.price < b.price or a.price == b.price and a.serial < b.serial end

local OrderBook = define_class()
function OrderBook:init(item) self.item, self.price, self.orders = item, item.base_price, { {}, {} } end
function OrderBook:add_order(side, trader, count)
  local price = max(1, floor((self.price + self.item.base_price) * (85 + random_int(31)) / 200))
  local orders = self.orders[side]
  orders[#orders + 1] = { trader = trader, price = price, count = count, serial = #orders }
end
function OrderBook:match_orders(on_trade)
  local bids, asks, item = self.orders[BUY], self.orders[SELL], self.item
  table.sort(bids, compare_bids)
  table.sort(asks, compare_asks)
  local bid_index, ask_index = 1, 1
  while bid_index <= #bids and ask_index <= #asks do
    local bid, ask = bids[bid_index], asks[ask_index]
    if bid.price < ask.price then break end
    local count = min(bid.count, ask.count, ask.trader.inventory:count_item(item))
    self.price = floor((bid.price + ask.price) / 2)
    ask.trader.inventory:remove_item(item, count)
    bid.trader.inventory:add_item(item, count)
    ask.trader.gold = ask.trader.gold + self.price * count
    bid.trader.gold = bid.trader.gold - self.price * count
    on_trade(item, count, self.price)
    bid.count, ask.count = bid.count - count, ask.count - count
    if bid.count == 0 then bid_index = bid_index + 1 else ask_index = ask_index + 1 end
  end
  self.orders = { {}, {} }
end

local Trader = define_class()
function Trader:init(product) self.product, self.gold, self.inventory = product, 500, Inventory.new(SLOT_COUNT) end
function Trader:offer_surplus(books)
  local count = self.inventory:count_item(self.product)
  if count > 0 then books[self.product.name]:add_order(SELL, self, count) end
end

local Gatherer = define_class(Trader)
function Gatherer:run_day(books)
  local inventory = self.inventory
  if inventory:count_item(self.product) < 60 then inventory:add_item(self.product, 4 + random_int(8)) end
  self:offer_surplus(books)
  local goods = item_list[5 + random_int(#item_list - 4)]
  if inventory:count_item(goods) > 0 then inventory:remove_item(goods, 1)
  elseif self.gold > goods.base_price then books[goods.name]:add_order(BUY, self, 1) end
end

local Crafter = define_class(Trader)
function Crafter:init(product)
  Trader.init(self, product)
  self.crafted_count = 0
end
-- Crafts missing ingredients first, and orders those that it cannot craft.
function Crafter:craft_item(item, books)
  local is_ready = #item.ingredients > 0
  for _, ingredient in ipairs(item.ingredients) do
    local missing = ingredient.count - self.inventory:count_item(ingredient.item)
    while missing > 0 and self:craft_item(ingredient.item, books) do missing = missing - 1 end
    if missing > 0 then
      books[ingredient.item.name]:add_order(BUY, self, missing * 2)
      is_ready = false
    end
  end
  if not is_ready then return false end
  for _, part in ipairs(item.ingredients) do self.inventory:remove_item(part.item, part.count) end
  self.crafted_count = self.crafted_count + 1
  return self.inventory:add_item(item, 1) == 0
end
function Crafter:run_day(books)
  for _ = 1, 3 do
    if not self:craft_item(self.product, books) then break end
  end
  if self.inventory:count_item(self.product) > 5 then self.inventory:remove_item(self.product, 3) end
  self:offer_surplus(books)
end

define_item("log", 10, 20)
define_item("ore", 16, 20)
define_item("coal", 12, 20)
define_item("hide", 14, 10)
define_item("plank", 24, 20, { "log", 2 })
define_item("ingot", 50, 10, { "ore", 2, "coal", 1 })
define_item("leather", 32, 10, { "hide", 2 })
define_item("sword", 170, 1, { "ingot", 2, "plank", 1, "leather", 1 })
define_item("shield", 140, 1, { "plank", 3, "ingot", 1 })
define_item("armor", 260, 1, { "ingot", 3, "leather", 2 })

local books, traders = {}, {}
for _, item in ipairs(item_list) do books[item.name] = OrderBook.new(item) end
for i = 1, TRADER_COUNT do
  local product = item_list[(i - 1) % #item_list + 1]
  traders[i] = (#product.ingredients == 0 and Gatherer or Crafter).new(product)
end
local ledger = { checksum = 0, volumes = {} }
local function record_trade(item, count, price)
  ledger.volumes[item.name] = (ledger.volumes[item.name] or 0) + count
  ledger.checksum = (ledger.checksum * 31 + count * price) % 1000000007
end
for _ = 1, DAY_COUNT do
  for _, trader in ipairs(traders) do trader:run_day(books) end
  for _, item in ipairs(item_list) do books[item.name]:match_orders(record_trade) end
end
local crafted_count = 0
for _, trader in ipairs(traders) do crafted_count = crafted_count + (trader.crafted_count or 0) end
print(ledger.checksum)
print(("ore %d, sword %d"):format(ledger.volumes.ore, ledger.volumes.sword))
print(crafted_count)
