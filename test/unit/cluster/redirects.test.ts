import { nextHop } from "../../../sdk/cluster/redirects";

const server = new URL("https://api.example:6443");
const follow = (location: string | undefined, from = server.href, withCredentials = true) =>
  nextHop(
    server,
    { url: new URL(from), withCredentials },
    { method: "GET", path: "" },
    { status: 307, location, text: "" },
  );

test.each([
  ["/other?a=1", true],
  ["https://API.example:8443/", true],
  ["https://eu.api.example/", true],
  ["https://example/", false],
  ["https://notapi.example/", false],
  ["https://api.example.other.example/", false],
  ["https://api.example@other.example/", false],
  ["//other.example/", false],
])("a redirect to %s gets the credentials: %s", (location, withCredentials) => {
  expect(follow(location)?.withCredentials).toBe(withCredentials);
});

test("another host cannot direct the credentials to a place of its choice", () => {
  expect(follow(`${server.href}api/v1/secrets`, "https://other.example", false)?.withCredentials).toBe(false);
});

test.each([
  ["http://api.example:6443/", /plain HTTP/],
  ["file:///etc/passwd", /not a URL/],
  ["https://[", /not a URL/],
])("a redirect to %s is refused", (location, message) => {
  expect(() => follow(location)).toThrow(message);
});

test("an answer without a Location is no redirect", () => {
  expect(follow(undefined)).toBeUndefined();
});
