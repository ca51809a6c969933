import { redirectScript } from "../../../sdk/components/spark-history-server/redirect-script";
import { render } from "../../support/spark-history-server";
import { filterLocation, HOST, scriptOf } from "./envoy";

const P = "/sparkhistory/team";
let script: string;

beforeAll(async () => {
  script = scriptOf((await render()).object("EnvoyFilter"));
});

test.each([
  ["absolute", `http://${HOST}/history/a/jobs/`, `${P}/history/a/jobs/`],
  ["absolute, with the default port", `http://${HOST.toUpperCase()}:443/history/a/jobs/`, `${P}/history/a/jobs/`],
  ["absolute, with no path", `http://${HOST}`, `${P}/`],
  ["without a scheme", `//${HOST}/x?y=1#z`, `${P}/x?y=1#z`],
  ["rooted", "/history/a/jobs/?page=2", `${P}/history/a/jobs/?page=2`],
  ["relative to the page", "jobs/", "jobs/"],
  ["already prefixed", `${P}/history/a/jobs/`, `${P}/history/a/jobs/`],
  ["the prefix itself", `${P}?x=1`, `${P}?x=1`],
  ["absolute and already prefixed", `http://${HOST}${P}/history/a/`, `${P}/history/a/`],
  ["only like the prefix", `${P}-b/x`, `${P}${P}-b/x`],
  ["on another host", "https://login.example.com/auth?to=/x", "https://login.example.com/auth?to=/x"],
  ["a path that would read as a host", `http://${HOST}//other.example/`, `http://${HOST}//other.example/`],
  ["absent", undefined, "(none)"],
])("a location that is %s", async (_kind, location, expected) => {
  expect(await filterLocation(script, HOST, "/history/a/", location)).toBe(expected);
});

test("the query comes back when Spark redirects to the page that was asked for, and only then", async () => {
  const asked = "/history/a/stages/stage/?id=1&attempt=0";
  expect(await filterLocation(script, HOST, asked, `http://${HOST}${P}/history/a/stages/stage/`)).toBe(P + asked);
  expect(await filterLocation(script, HOST, asked, `${P}/history/a/jobs/`)).toBe(`${P}/history/a/jobs/`);
});

test("without the request, an absolute location keeps its origin", async () => {
  expect(await filterLocation(script, "-", "-", "http://host:8080/history/a/")).toBe(`http://host:8080${P}/history/a/`);
});

test("any prefix stays text", async () => {
  const prefix = '/a"]] error("ran") --\n\\%1$(id)é';
  expect(await filterLocation(redirectScript(prefix), HOST, "/", "/x")).toBe(`${prefix}/x`);
  expect(await filterLocation(redirectScript(""), HOST, "/", "/x")).toBe("/x");
});
