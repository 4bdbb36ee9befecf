// Guards on a tile map: A* with a binary heap, shadowcasting field of view and a state machine.
const TURN_COUNT = 2200;
const MAP_SIZE = 64;
const GUARD_COUNT = 12;
const SIGHT_RADIUS = 8;
const Tile = Object.freeze({ Floor: 0, Water: 1, Wall: 2 });
const GuardState = Object.freeze({ Patrol: 0, Chase: 1, Rest: 2 });
let seed = 7919;

function randomInt(limit) {
  seed = (seed * 16807) % 2147483647;
  return seed % limit;
}

class Point {
  constructor(x, y) { this.x = x; this.y = y; }
  getDistance(other) { return Math.abs(this.x - other.x) + Math.abs(this.y - other.y); }
}

class MinHeap {
  nodes = [];
  isEmpty() { return this.nodes.length === 0; }
  pushNode(node) {
    const nodes = this.nodes;
    let index = nodes.length;
    while (index > 0) {
      const parent = (index - 1) >> 1;
      if (nodes[parent].estimate <= node.estimate) break;
      nodes[index] = nodes[parent];
      index = parent;
    }
    nodes[index] = node;
  }
  popNode() {
    const nodes = this.nodes, top = nodes[0], last = nodes.pop(), count = nodes.length;
    if (count === 0) return top;
    let index = 0;
    for (let child = 1; child < count; child = index * 2 + 1) {
      if (child + 1 < count && nodes[child + 1].estimate < nodes[child].estimate) child++;
      if (last.estimate <= nodes[child].estimate) break;
      nodes[index] = nodes[child];
      index = child;
    }
    nodes[index] = last;
    return top;
  }
}

const DIRECTIONS = [new Point(1, 0), new Point(0, 1), new Point(-1, 0), new Point(0, -1)];
const OCTANTS = [[1, 0, 0, 1], [0, 1, 1, 0], [0, -1, 1, 0], [-1, 0, 0, 1], [-1, 0, 0, -1], [0, -1, -1, 0], [0, 1, -1, 0], [1, 0, 0, -1]];
class Level {
  tiles = [];
  constructor() {
    for (let y = 0; y < MAP_SIZE; y++) for (let x = 0; x < MAP_SIZE; x++) {
      const roll = randomInt(100), isPartition = (x % 12 === 0 || y % 12 === 0) && roll < 75;
      this.tiles.push(isPartition || roll < 7 ? Tile.Wall : roll > 88 ? Tile.Water : Tile.Floor);
    }
  }
  getTile(x, y) { return x < 0 || y < 0 || x >= MAP_SIZE || y >= MAP_SIZE ? Tile.Wall : this.tiles[y * MAP_SIZE + x]; }
  pickFloor() {
    let x, y;
    do {
      x = randomInt(MAP_SIZE);
      y = randomInt(MAP_SIZE);
    } while (this.getTile(x, y) !== Tile.Floor);
    return new Point(x, y);
  }
  // Returns the path from goal back to start, without start.
  findPath(start, goal) {
    const open = new MinHeap(), costs = new Map(), path = [];
    open.pushNode({ position: start, cost: 0, estimate: 0, parent: null });
    costs.set(start.y * MAP_SIZE + start.x, 0);
    while (!open.isEmpty()) {
      let node = open.popNode();
      const position = node.position;
      if (position.getDistance(goal) === 0) {
        for (; node.parent !== null; node = node.parent) path.push(node.position);
        break;
      }
      for (const direction of DIRECTIONS) {
        const next = new Point(position.x + direction.x, position.y + direction.y);
        const tile = this.getTile(next.x, next.y);
        if (tile === Tile.Wall) continue;
        const cost = node.cost + (tile === Tile.Water ? 4 : 1), key = next.y * MAP_SIZE + next.x;
        const knownCost = costs.get(key);
        if (knownCost !== undefined && knownCost <= cost) continue;
        costs.set(key, cost);
        open.pushNode({ position: next, cost, estimate: cost + next.getDistance(goal), parent: node });
      }
    }
    return path;
  }
  scanOctant(viewer, firstRow, startSlope, endSlope, octant) {
    if (startSlope < endSlope) return;
    let nextSlope = startSlope, isBlocked = false;
    for (let row = firstRow; row <= SIGHT_RADIUS && !isBlocked; row++) {
      for (let column = row; column >= 0; column--) {
        const high = (column + 0.5) / (row - 0.5), low = (column - 0.5) / (row + 0.5);
        if (low > startSlope) continue;
        if (high < endSlope) break;
        const x = viewer.position.x + column * octant[0] + row * octant[1];
        const y = viewer.position.y + column * octant[2] + row * octant[3];
        const isWall = this.getTile(x, y) === Tile.Wall;
        if (!isWall && column * column + row * row <= SIGHT_RADIUS * SIGHT_RADIUS) viewer.observeTile(x, y);
        if (isWall) {
          if (!isBlocked) this.scanOctant(viewer, row + 1, startSlope, high, octant);
          nextSlope = low;
        } else if (isBlocked) {
          startSlope = nextSlope;
        }
        isBlocked = isWall;
      }
    }
  }
}

class Walker {
  path = [];
  constructor(level) { this.level = level; this.position = level.pickFloor(); }
  followPath() {
    if (this.path.length === 0) this.path = this.level.findPath(this.position, this.level.pickFloor());
    this.position = this.path.pop() ?? this.level.pickFloor();
  }
}

class Guard extends Walker {
  state = GuardState.Patrol;
  restTurns = 0;
  seesThief = false;
  observedCount = 0;
  captureCount = 0;
  constructor(level, thief) { super(level); this.thief = thief; }
  observeTile(x, y) {
    this.observedCount++;
    if (x === this.thief.position.x && y === this.thief.position.y) this.seesThief = true;
  }
  runTurn() {
    const { level, thief } = this;
    this.seesThief = false;
    for (const octant of OCTANTS) level.scanOctant(this, 1, 1, 0, octant);
    if (this.seesThief && this.state !== GuardState.Rest) {
      this.state = GuardState.Chase;
      this.path = level.findPath(this.position, thief.position);
    }
    switch (this.state) {
      case GuardState.Patrol: this.followPath(); break;
      case GuardState.Rest: if (--this.restTurns <= 0) this.state = GuardState.Patrol; break;
      case GuardState.Chase:
        this.followPath();
        if (this.position.getDistance(thief.position) <= 1) {
          this.captureCount++;
          thief.position = level.pickFloor();
          thief.path = [];
          this.restTurns = 5;
          this.state = GuardState.Rest;
        } else if (this.path.length === 0) this.state = GuardState.Patrol;
        break;
    }
  }
}

const level = new Level(), thief = new Walker(level);
const guards = Array.from({ length: GUARD_COUNT }, () => new Guard(level, thief));
let checksum = 0;
for (let turn = 0; turn < TURN_COUNT; turn++) {
  thief.followPath();
  for (const guard of guards) {
    guard.runTurn();
    checksum = (checksum * 31 + guard.position.y * MAP_SIZE + guard.position.x) % 1000000007;
  }
}
const observedCount = guards.reduce((sum, guard) => sum + guard.observedCount, 0);
const captureCount = guards.reduce((sum, guard) => sum + guard.captureCount, 0);
console.log(`${checksum}\n${observedCount}\n${captureCount}`);
