/** A Lua string literal in which every byte but the plainest is a decimal escape. */
function luaString(text: string): string {
  const bytes = [...Buffer.from(text)].map((byte) => {
    const character = String.fromCharCode(byte);
    return /[\w./~-]/.test(character) ? character : `\\${String(byte).padStart(3, "0")}`;
  });
  return `"${bytes.join("")}"`;
}

/**
 * The EnvoyFilter's script. It repairs three faults in Spark's redirects: a missing prefix; the scheme `http` behind
 * a gateway that ends TLS; and the query, which `spark.ui.proxyRedirectUri` drops when an application is first loaded.
 */
export function redirectScript(prefix: string): string {
  return `local prefix = ${luaString(prefix)}
local store = "plumbline.spark-history-server"

local function bare_host(authority)
  return (authority:lower():gsub(":80$", ""):gsub(":443$", ""))
end

local function recall(handle)
  return handle:streamInfo():dynamicMetadata():get(store)
end

function envoy_on_request(handle)
  local metadata = handle:streamInfo():dynamicMetadata()
  metadata:set(store, "host", bare_host(handle:headers():get(":authority") or ""))
  metadata:set(store, "target", handle:headers():get(":path") or "")
end

function envoy_on_response(handle)
  local location = handle:headers():get("location")
  if location == nil then return end
  local recalled, request = pcall(recall, handle)
  if not recalled or type(request) ~= "table" then request = {} end

  local origin, host, target = location:match("^([%a]*:?//([^/?#]*))(.*)$")
  if origin == nil then
    -- A browser resolves anything but a rooted path against a URL that has the prefix.
    if location:sub(1, 1) ~= "/" then return end
    origin, target = "", location
  elseif request.host ~= nil then
    if bare_host(host) ~= request.host or target:sub(1, 2) == "//" then return end
    -- Without an origin the browser keeps its own scheme.
    origin = ""
  end

  local path, rest = target:match("^([^?#]*)(.*)$")
  if path == "" then path = "/" end
  if (path .. "/"):sub(1, #prefix + 1) ~= prefix .. "/" then path = prefix .. path end

  local asked, query = (request.target or ""):match("^(/history/[^?]*)(%?.*)$")
  if rest == "" and asked ~= nil and (path == prefix .. asked or path == prefix .. asked .. "/") then rest = query end

  if origin .. path .. rest ~= location then handle:headers():replace("location", origin .. path .. rest) end
end
`;
}
