-- For wrk: asks for random rows.
-- Arguments: path prefix, first id, number of keys, seed, whether to inspect every reply.

local head, tail, first, keys
local threads = {}
unexpected = 0

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  head = "GET " .. args[1]
  tail = " HTTP/1.1\r\nHost: " .. wrk.headers["Host"] .. "\r\n\r\n"
  first, keys = tonumber(args[2]), tonumber(args[3])
  math.randomseed(tonumber(args[4]))
  if args[5] == "true" then
    response = function(status)
      if status ~= 200 then unexpected = unexpected + 1 end
    end
  end
end

function request()
  return string.format("%s%d%s", head, first + math.random(keys) - 1, tail)
end

function done(summary, latency)
  local errors = summary.errors
  local not_ok = 0
  for _, thread in ipairs(threads) do not_ok = not_ok + thread:get("unexpected") end
  local failed = errors.connect + errors.read + errors.write + errors.timeout
      + math.max(errors.status, not_ok)
  io.write(string.format(
      'result {"requests":%d,"duration_us":%d,"failed":%d,"p50_us":%d,"p99_us":%d}\n',
      summary.requests, summary.duration, failed, latency:percentile(50), latency:percentile(99)))
end
