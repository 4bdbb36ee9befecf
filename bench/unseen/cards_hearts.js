// The card game Hearts: random, rule-based and Monte Carlo players, with cloned game states.
const ROUND_COUNT = 20;
const ROLLOUT_COUNT = 12;
const PLAYER_COUNT = 4;
const Suit = Object.freeze({ Clubs: 0, Diamonds: 1, Spades: 2, Hearts: 3 });
let seed = 6007;

function randomInt(limit) {
  seed = (seed * 16807) % 2147483647;
  return seed % limit;
}

class Card {
  constructor(suit, rank) { this.suit = suit; this.rank = rank; }
  getPenalty() {
    if (this.suit === Suit.Hearts) return 1;
    return this.suit === Suit.Spades && this.rank === 12 ? 13 : 0;
  }
  beatsCard(other) { return this.suit === other.suit && this.rank > other.rank; }
}

class GameState {
  trick = [];
  penalties = new Array(PLAYER_COUNT).fill(0);
  turn = 0;
  heartsBroken = false;
  constructor(hands) { this.hands = hands; }
  cloneState() {
    const copy = new GameState(this.hands.map((hand) => hand.slice()));
    copy.trick = this.trick.slice();
    copy.penalties = this.penalties.slice();
    copy.turn = this.turn;
    copy.heartsBroken = this.heartsBroken;
    return copy;
  }
  isFinished() { return this.hands[this.turn].length === 0; }
  getLegalCards() {
    const cards = this.hands[this.turn].filter((card) => {
      if (this.trick.length > 0) return card.suit === this.trick[0].card.suit;
      return this.heartsBroken || card.suit !== Suit.Hearts;
    });
    return cards.length > 0 ? cards : this.hands[this.turn];
  }
  getWinningPlay() {
    let best = this.trick[0];
    for (let i = 1; i < this.trick.length; i++) {
      if (this.trick[i].card.beatsCard(best.card)) best = this.trick[i];
    }
    return best;
  }
  playCard(card) {
    const hand = this.hands[this.turn];
    hand.splice(hand.indexOf(card), 1);
    this.trick.push({ seat: this.turn, card });
    if (card.suit === Suit.Hearts) this.heartsBroken = true;
    if (this.trick.length < PLAYER_COUNT) {
      this.turn = (this.turn + 1) % PLAYER_COUNT;
      return;
    }
    this.turn = this.getWinningPlay().seat;
    for (const play of this.trick) this.penalties[this.turn] += play.card.getPenalty();
    this.trick = [];
  }
}

class Player {
  totalPenalty = 0;
  constructor(name) { this.name = name; }
  rateCard() { return randomInt(100); }
  chooseCard(state) {
    const cards = state.getLegalCards();
    let best = cards[0], bestRating = -Infinity;
    if (cards.length === 1) return best;
    for (const card of cards) {
      const rating = this.rateCard(state, card);
      if (rating > bestRating) { best = card; bestRating = rating; }
    }
    return best;
  }
}

class CautiousPlayer extends Player {
  rateCard(state, card) {
    if (state.trick.length === 0) return -card.rank - card.getPenalty();
    if (card.beatsCard(state.getWinningPlay().card)) return -card.rank - card.getPenalty() * 10;
    return card.rank + card.getPenalty() * 10;
  }
}

class MonteCarloPlayer extends Player {
  constructor(name, policies) { super(name); this.policies = policies; }
  rateCard(state, card) {
    let penalty = 0;
    for (let i = 0; i < ROLLOUT_COUNT; i++) {
      const rollout = state.cloneState();
      rollout.playCard(card);
      while (!rollout.isFinished()) {
        const policy = this.policies[randomInt(this.policies.length)];
        rollout.playCard(policy.chooseCard(rollout));
      }
      penalty += rollout.penalties[state.turn];
    }
    return -penalty;
  }
}

function dealHands() {
  const deck = [];
  for (let suit = Suit.Clubs; suit <= Suit.Hearts; suit++) {
    for (let rank = 2; rank <= 14; rank++) deck.push(new Card(suit, rank));
  }
  return Array.from({ length: PLAYER_COUNT }, () => {
    const hand = Array.from({ length: 13 }, () => deck.splice(randomInt(deck.length), 1)[0]);
    return hand.sort((a, b) => a.suit - b.suit || a.rank - b.rank);
  });
}

const random = new Player("random"), cautious = new CautiousPlayer("cautious");
const players = [random, cautious, new MonteCarloPlayer("explorer", [random]), new MonteCarloPlayer("planner", [random, cautious, cautious])];
let checksum = 0;
for (let round = 0; round < ROUND_COUNT; round++) {
  const state = new GameState(dealHands());
  state.turn = round % PLAYER_COUNT;
  while (!state.isFinished()) {
    const card = players[state.turn].chooseCard(state);
    checksum = (checksum * 31 + card.suit * 13 + card.rank) % 1000000007;
    state.playCard(card);
  }
  players.forEach((player, seat) => { player.totalPenalty += state.penalties[seat]; });
}
console.log(`${checksum}`);
for (const player of players) console.log(`${player.name} ${player.totalPenalty}`);
