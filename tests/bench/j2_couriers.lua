local floor = math.floor
local COURIERS, ERRANDS = 1500, 100

-- Frame scheduler: a script yields the frames to wait and is queued under the frame it wakes on.
local wrap, wait = coroutine.wrap, coroutine.yield
local frame, waiting, due = 0, 0, {}

local function resume(script)
  local frames = script()
  if frames then
    local queue = due[frame + frames]
    if not queue then
      queue = { n = 0 }
      due[frame + frames] = queue
    end
    local n = queue.n + 1
    queue.n, queue[n] = n, script
  else
    waiting = waiting - 1
  end
end

local function fork(body)
  waiting = waiting + 1
  resume(wrap(body))
end

local function run_frames()
  while waiting > 0 do
    frame = frame + 1
    local queue = due[frame]
    if queue then
      due[frame] = nil
      for i = 1, queue.n do resume(queue[i]) end
    end
  end
end

local total_steps, coins, sparkles, working = 0, 0, 0, 0

local function walk_to(courier, goal)
  local steps = 0
  while courier.street ~= goal do
    courier.street = courier.street + (goal > courier.street and 1 or -1)
    steps = steps + 1
    wait(1)
  end
  total_steps = total_steps + steps
  return steps
end

local function sparkle(amount)
  fork(function()
    for _ = 1, 2 do
      wait(3)
      sparkles = sparkles + amount
    end
  end)
end

local function deliver(courier, parcel)
  local fare = 2 * walk_to(courier, parcel % 16) + walk_to(courier, floor(parcel / 16) % 16)
  wait(1 + parcel % 5)
  sparkle(fare % 4)
  return fare
end

local function courier_start(number)
  working = working + 1
  fork(function()
    local courier, parcel = { street = number % 16, purse = 0 }, number
    for _ = 1, ERRANDS do
      parcel = (parcel * 75 + 74) % 65537
      courier.purse = courier.purse + deliver(courier, parcel)
    end
    coins, working = coins + courier.purse, working - 1
  end)
end

fork(function()
  for i = 0, COURIERS - 1 do courier_start(i) end
  while working > 0 do wait(1) end
  wait(10)
  print(total_steps)
  print(coins)
  print(sparkles)
end)
run_frames()
