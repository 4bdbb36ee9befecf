// Crafting economy: stacked inventories, recursive recipes and a market with an order book per item.
const DAY_COUNT = 6000;
const TRADER_COUNT = 40;
const SLOT_COUNT = 16;
const Side = Object.freeze({ Buy: 0, Sell: 1 });
const items = new Map(), itemList = [];
let seed = 4099;

function randomInt(limit) {
  seed = (seed * 16807) % 2147483647;
  return seed % limit;
}

function defineItem(name, basePrice, stackSize, ingredients = []) {
  const item = { name, basePrice, stackSize, ingredients: [] };
  for (let i = 0; i < ingredients.length; i += 2) item.ingredients.push({ item: items.get(ingredients[i]), count: ingredients[i + 1] });
  items.set(name, item);
  itemList.push(item);
}

class Inventory {
  constructor(slotCount) { this.slots = new Array(slotCount).fill(null); }
  countItem(item) {
    let total = 0;
    for (const stack of this.slots) if (stack !== null && stack.item === item) total += stack.count;
    return total;
  }
  // Returns the count that did not fit.
  addItem(item, count) {
    for (let i = 0; i < this.slots.length && count > 0; i++) {
      const stack = this.slots[i] ??= { item, count: 0 };
      if (stack.item !== item) continue;
      const moved = Math.min(count, item.stackSize - stack.count);
      stack.count += moved;
      count -= moved;
    }
    return count;
  }
  removeItem(item, count) {
    for (let i = this.slots.length - 1; i >= 0 && count > 0; i--) {
      const stack = this.slots[i];
      if (stack === null || stack.item !== item) continue;
      const moved = Math.min(count, stack.count);
      stack.count -= moved;
      count -= moved;
      if (stack.count === 0) this.slots[i] = null;
    }
  }
}

class OrderBook {
  orders = [[], []];
  constructor(item) { this.item = item; this.price = item.basePrice; }
  addOrder(side, trader, count) {
    const price = Math.max(1, Math.floor((this.price + this.item.basePrice) * (85 + randomInt(31)) / 200));
    this.orders[side].push({ trader, price, count, serial: this.orders[side].length });
  }
  matchOrders(onTrade) {
    const [bids, asks] = this.orders, item = this.item;
    bids.sort((a, b) => b.price - a.price || a.serial - b.serial);
    asks.sort((a, b) => a.price - b.price || a.serial - b.serial);
    let bidIndex = 0, askIndex = 0;
    while (bidIndex < bids.length && askIndex < asks.length) {
      const bid = bids[bidIndex], ask = asks[askIndex];
      if (bid.price < ask.price) break;
      const count = Math.min(bid.count, ask.count, ask.trader.inventory.countItem(item));
      this.price = Math.trunc((bid.price + ask.price) / 2);
      ask.trader.inventory.removeItem(item, count);
      bid.trader.inventory.addItem(item, count);
      ask.trader.gold += this.price * count;
      bid.trader.gold -= this.price * count;
      onTrade(item, count, this.price);
      bid.count -= count;
      ask.count -= count;
      if (bid.count === 0) bidIndex++; else askIndex++;
    }
    this.orders = [[], []];
  }
}

class Trader {
  gold = 500;
  inventory = new Inventory(SLOT_COUNT);
  constructor(product) { this.product = product; }
  offerSurplus(books) {
    const count = this.inventory.countItem(this.product);
    if (count > 0) books.get(this.product.name).addOrder(Side.Sell, this, count);
  }
}

class Gatherer extends Trader {
  runDay(books) {
    if (this.inventory.countItem(this.product) < 60) this.inventory.addItem(this.product, 4 + randomInt(8));
    this.offerSurplus(books);
    const goods = itemList[4 + randomInt(itemList.length - 4)];
    if (this.inventory.countItem(goods) > 0) this.inventory.removeItem(goods, 1);
    else if (this.gold > goods.basePrice) books.get(goods.name).addOrder(Side.Buy, this, 1);
  }
}

class Crafter extends Trader {
  craftedCount = 0;
  // Crafts missing ingredients first, and orders those that it cannot craft.
  craftItem(item, books) {
    let isReady = item.ingredients.length > 0;
    for (const ingredient of item.ingredients) {
      let missing = ingredient.count - this.inventory.countItem(ingredient.item);
      while (missing > 0 && this.craftItem(ingredient.item, books)) missing--;
      if (missing > 0) {
        books.get(ingredient.item.name).addOrder(Side.Buy, this, missing * 2);
        isReady = false;
      }
    }
    if (!isReady) return false;
    for (const part of item.ingredients) this.inventory.removeItem(part.item, part.count);
    this.craftedCount++;
    return this.inventory.addItem(item, 1) === 0;
  }
  runDay(books) {
    for (let i = 0; i < 3; i++) if (!this.craftItem(this.product, books)) break;
    if (this.inventory.countItem(this.product) > 5) this.inventory.removeItem(this.product, 3);
    this.offerSurplus(books);
  }
}

defineItem("log", 10, 20);
defineItem("ore", 16, 20);
defineItem("coal", 12, 20);
defineItem("hide", 14, 10);
defineItem("plank", 24, 20, ["log", 2]);
defineItem("ingot", 50, 10, ["ore", 2, "coal", 1]);
defineItem("leather", 32, 10, ["hide", 2]);
defineItem("sword", 170, 1, ["ingot", 2, "plank", 1, "leather", 1]);
defineItem("shield", 140, 1, ["plank", 3, "ingot", 1]);
defineItem("armor", 260, 1, ["ingot", 3, "leather", 2]);

const books = new Map(itemList.map((item) => [item.name, new OrderBook(item)]));
const traders = Array.from({ length: TRADER_COUNT }, (_, i) => {
  const product = itemList[i % itemList.length];
  return product.ingredients.length === 0 ? new Gatherer(product) : new Crafter(product);
});
const ledger = { checksum: 0, volumes: new Map() };
function recordTrade(item, count, price) {
  ledger.volumes.set(item.name, (ledger.volumes.get(item.name) ?? 0) + count);
  ledger.checksum = (ledger.checksum * 31 + count * price) % 1000000007;
}
for (let day = 0; day < DAY_COUNT; day++) {
  for (const trader of traders) trader.runDay(books);
  for (const item of itemList) books.get(item.name).matchOrders(recordTrade);
}
console.log(`${ledger.checksum}\nore ${ledger.volumes.get("ore")}, sword ${ledger.volumes.get("sword")}`);
console.log(`${traders.reduce((sum, trader) => sum + (trader.craftedCount ?? 0), 0)}`);
