-- The card game Hearts: random, rule-based and Monte Carlo players, with cloned game states.
local ROUND_COUNT = 20
local ROLLOUT_COUNT = 12
local PLAYER_COUNT = 4
local CLUBS, SPADES, HEARTS = 0, 2, 3
local seed = 6007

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

local Card = define_class()
function Card:init(suit, rank) self.suit, self.rank = suit, rank end
function Card:get_penalty()
  if self.suit == HEARTS then return 1 end
  return self.suit == SPADES and self.rank == 12 and 13 or 0
end
function Card:beats_card(other) return self.suit == other.suit and self.rank > other.rank end

local function copy_array(source)
  local copy = {}
  for i = 1, #source do copy[i] = source[i] end
  return copy
end

local GameState = define_class()
function GameState:init(hands)
  self.hands, self.trick, self.penalties, self.turn, self.hearts_broken = hands, {}, { 0, 0, 0, 0 }, 1, false
end
function GameState:clone_state()
  local hands = {}
  for i, hand in ipairs(self.hands) do hands[i] = copy_array(hand) end
  local copy = GameState.new(hands)
  copy.trick, copy.penalties = copy_array(self.trick), copy_array(self.penalties)
  copy.turn, copy.hearts_broken = self.turn, self.hearts_broken
  return copy
end
function GameState:is_finished() return #self.hands[self.turn] == 0 end
function GameState:is_legal(card)
  if #self.trick > 0 then return card.suit == self.trick[1].card.suit end
  return self.hearts_broken or card.suit ~= HEARTS
end
function GameState:get_legal_cards()
  local hand, cards = self.hands[self.turn], {}
  for _, card in ipairs(hand) do
    if self:is_legal(card) then cards[#cards + 1] = card end
  end
  return #cards > 0 and cards or hand
end
function GameState:get_winning_play()
  local trick = self.trick
  local best = trick[1]
  for i = 2, #trick do
    if trick[i].card:beats_card(best.card) then best = trick[i] end
  end
  return best
end
function GameState:play_card(card)
  local hand, trick = self.hands[self.turn], self.trick
  for i = 1, #hand do
    if hand[i] == card then
      table.remove(hand, i)
      break
    end
  end
  trick[#trick + 1] = { seat = self.turn, card = card }
  if card.suit == HEARTS then self.hearts_broken = true end
  if #trick < PLAYER_COUNT then
    self.turn = self.turn % PLAYER_COUNT + 1
    return
  end
  local winner = self:get_winning_play().seat
  for _, play in ipairs(trick) do self.penalties[winner] = self.penalties[winner] + play.card:get_penalty() end
  self.turn, self.trick = winner, {}
end

local Player = define_class()
function Player:init(name) self.name, self.total_penalty = name, 0 end
function Player:rate_card() return random_int(100) end
function Player:choose_card(state)
  local cards = state:get_legal_cards()
  local best, best_rating = cards[1], -math.huge
  if #cards == 1 then return best end
  for _, card in ipairs(cards) do
    local rating = self:rate_card(state, card)
    if rating > best_rating then best, best_rating = card, rating end
  end
  return best
end

local CautiousPlayer = define_class(Player)
function CautiousPlayer:rate_card(state, card)
  if #state.trick == 0 then return -card.rank - card:get_penalty() end
  if card:beats_card(state:get_winning_play().card) then return -card.rank - card:get_penalty() * 10 end
  return card.rank + card:get_penalty() * 10
end

local MonteCarloPlayer = define_class(Player)
function MonteCarloPlayer:init(name, policies)
  Player.init(self, name)
  self.policies = policies
end
function MonteCarloPlayer:rate_card(state, card)
  local penalty = 0
  for _ = 1, ROLLOUT_COUNT do
    local rollout = state:clone_state()
    rollout:play_card(card)
    while not rollout:is_finished() do
      local policy = self.policies[random_int(#self.policies) + 1]
      rollout:play_card(policy:choose_card(rollout))
    end
    penalty = penalty + rollout.penalties[state.turn]
  end
  return -penalty
end

local function compare_cards(a, b) return a.suit < b.suit or a.suit == b.suit and a.rank < b.rank end

local function deal_hands()
  local deck, hands = {}, {}
  for suit = CLUBS, HEARTS do
    for rank = 2, 14 do deck[#deck + 1] = Card.new(suit, rank) end
  end
  for seat = 1, PLAYER_COUNT do
    local hand = {}
    for i = 1, 13 do hand[i] = table.remove(deck, random_int(#deck) + 1) end
    table.sort(hand, compare_cards)
    hands[seat] = hand
  end
  return hands
end

local random, cautious = Player.new("random"), CautiousPlayer.new("cautious")
local players = {
  random, cautious, MonteCarloPlayer.new("explorer", { random }), MonteCarloPlayer.new("planner", { random, cautious, cautious }),
}
local checksum = 0
for round = 0, ROUND_COUNT - 1 do
  local state = GameState.new(deal_hands())
  state.turn = round % PLAYER_COUNT + 1
  while not state:is_finished() do
    local card = players[state.turn]:choose_card(state)
    checksum = (checksum * 31 + card.suit * 13 + card.rank) % 1000000007
    state:play_card(card)
  end
  for seat, player in ipairs(players) do player.total_penalty = player.total_penalty + state.penalties[seat] end
end
print(checksum)
for _, player in ipairs(players) do print(player.name .. " " .. player.total_penalty) end
