-- Runs an Envoy Lua filter, read from standard input, on one exchange, and prints the resulting Location.
-- Arguments: the request's host and path ("-" skips the request hook), and the response's Location, if any.
local function headers(values)
  return {
    get = function(_, name) return values[name] end,
    replace = function(_, name, value) values[name] = value end,
  }
end

local stored = {}
local metadata = {
  get = function(_, filter) return stored[filter] end,
  set = function(_, filter, key, value)
    stored[filter] = stored[filter] or {}
    stored[filter][key] = value
  end,
}

local function handle(values)
  return {
    headers = function() return headers(values) end,
    streamInfo = function() return { dynamicMetadata = function() return metadata end } end,
  }
end

assert(loadstring(io.read("*a")))()
if arg[1] ~= "-" then envoy_on_request(handle({ [":authority"] = arg[1], [":path"] = arg[2] })) end
local response = { location = arg[3] }
envoy_on_response(handle(response))
io.write(response.location or "(none)")
