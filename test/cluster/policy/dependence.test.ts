import type { Location } from "../../../sdk/kube/object";
import { formatLocation } from "../../../sdk/kube/path";
import { endpointOf } from "../../../sdk/policy/endpoint";
import { readPolicy } from "../../../sdk/policy/opa-client";
import { placesRead, type Policy } from "../../../sdk/policy/rego/dependence";
import { expectMasksToChangeNothing } from "./mask-invariant";
import { examplePolicy, startOpa, type Opa } from "./opa";

const container = (name: string) => ({
  name,
  image: "registry.test/app:1",
  securityContext: { privileged: false },
  env: [
    { name: "MODE", value: "live" },
    { name: "DB_URL", value: "hunter2" },
  ],
});
const pod = {
  kind: "Pod",
  metadata: { name: "web", labels: { team: "shop" }, annotations: { key: "hunter2" } },
  spec: { priority: 5, initContainers: [container("init")], containers: [container("app")] },
};
const VARIABLE: Location = ["spec", "containers", 0, "env", 1, "value"];
const ANNOTATION: Location = ["metadata", "annotations", "key"];
const FLAG: Location = ["spec", "containers", 0, "securityContext", "privileged"];

const helpers = `
containers contains c if some c in input.spec.containers
containers contains c if some c in input.spec.initContainers
variables contains e if some e in containers[_].env`;
const deny = (body: string) => `errors contains "no" if { ${body} }`;

/** Policies that leave a secret variable and a secret annotation alone. */
const unread: Record<string, string> = {
  "iteration over containers": deny("some c in input.spec.containers; c.securityContext.privileged"),
  "a set of containers, and a list in data": deny("some c in containers; not c.image in data.images"),
  "a count of containers": deny("count(containers) > data.most"),
  "a count of those that data picks": deny("count([c | some c in containers; c.image in data.banned]) > 0"),
  walk: deny("walk(input, [_, node]); node.privileged == true"),
  "walk by path": deny('walk(input, [path, value]); path[count(path) - 1] == "image"; endswith(value, ":latest")'),
  "a function with a default": `default safe(_) := false\nsafe(c) if c.image in data.images\n${deny("some c in containers; not safe(c)")}`,
  else: `size := "big" if count(input.spec.containers) > 3 else := "small"\nannotations["size"] := size`,
  every: `fine if every c in containers { startswith(c.image, data.registry) }\n${deny("not fine")}`,
  "object.get": deny('some c in containers; object.get(c, ["securityContext", "privileged"], false)'),
  "array.concat": deny('some c in array.concat(input.spec.containers, object.get(input.spec, "x", [])); not c.image'),
  with: `pinned if endswith(input.image, ":1")\n${deny("some c in containers; not pinned with input as c")}`,
  "the whole input as an argument": `spec(o) := o.spec if o.kind == "Pod"\n${deny("spec(input).hostNetwork")}`,
  "variables' names": deny("some e in variables; e.name in data.reserved"),
  "another variable's value": deny('some e in variables; e.value != "live"; e.name == "MODE"'),
  "values under a pattern": deny('some e in variables; regex.match("(?i)pass|token", e.name); e.value != ""'),
  "values under a glob": deny('some e in variables; glob.match("AWS_*", [], e.name); e.value != ""'),
  "values under suffixes": deny('some e in variables; strings.any_suffix_match(e.name, {"_KEY"}); e.value != ""'),
  "values under a trimmed name": deny('some e in variables; trim_prefix(e.name, "X_") == "MODE"; e.value != "live"'),
  "a class that starts with a dash": deny('some e in variables; regex.match("API[-_]KEY", e.name); e.value != ""'),
  "a container over defaults": deny(
    'some c in containers; object.union({"securityContext": {"privileged": true}}, c).securityContext.privileged',
  ),
  "a container without its variables": deny(
    'some c in containers; contains(json.marshal(object.remove(c, ["env"])), "AKIA")',
  ),
  "some fields of a container": deny('some c in containers; object.filter(c, {"name", "image"}) in data.banned'),
  "whether a value is given": deny("some e in variables; not e.value; not e.valueFrom"),
  "a message that prints the container": `errors contains sprintf("%v", [c]) if { some c in containers; c.image in data.banned }`,
  "required keys": deny("count({k | some k in data.required} - object.keys(input.metadata.annotations)) > 0"),
  "annotations that are repeated": "annotations := input.metadata.annotations",
  "a rule that no decision uses": 'dump := json.marshal(input)\ntest_it if count(dump) == 2 with json.marshal as "{}"',
  "packages that are gathered": `errors contains e if some e in data.checks[_].errors`,
};

const read: Record<string, [string, Location]> = {
  "any variable's value": [deny('input.spec.containers[_].env[_].value == "x"'), VARIABLE],
  "that variable's value": [deny('some e in variables; e.name == "DB_URL"; not startswith(e.value, "x")'), VARIABLE],
  "a value under a name from data": [deny('some e in variables; e.name in data.names; e.value == "x"'), VARIABLE],
  "every string": [deny('walk(input, [_, value]); contains(value, "AKIA")'), VARIABLE],
  "the input as text": [deny('contains(json.marshal(input), "AKIA")'), VARIABLE],
  "an annotation under not": [deny('not input.metadata.annotations.key == "x"'), ANNOTATION],
  "an annotation for an annotation": ['annotations["copy"] := input.metadata.annotations.key', ANNOTATION],
  "a key into data": [deny("data.banned[input.metadata.annotations.key]"), ANNOTATION],
  "a boolean": [deny("some c in containers; c.securityContext.privileged"), FLAG],
  "a boolean over a default": [
    deny('some c in containers; object.union({"securityContext": {"privileged": true}}, c).securityContext.privileged'),
    FLAG,
  ],
  "a value under a glob that matches": [
    deny('some e in variables; glob.match("*_URL", [], e.name); e.value != ""'),
    VARIABLE,
  ],
  "a number": [deny("input.spec.priority > 100"), ["spec", "priority"]],
  "a name": [deny('startswith(input.metadata.name, "kube-")'), ["metadata", "name"]],
  "a key of a secret map": [deny("input.metadata.labels.legacy"), ["metadata", "labels"]],
  "a spec": [deny("input.spec.hostNetwork"), ["spec"]],
  "a gathered package": [`errors contains e if some e in data.checks[_].errors`, FLAG],
};

let opa: Opa;
let rules: Policy["rules"];
const packageOf = (name: string) => name.replace(/\W/g, "_") + "_";
const readBy = (decision: string[], masked: Location[], input: object = pod) =>
  placesRead({ rules, decision }, input, masked).map(formatLocation);

beforeAll(async () => {
  const sources = [...Object.entries(unread), ...Object.entries(read).map(([name, [source]]) => [name, source])];
  const policies = {
    ...Object.fromEntries(
      sources.map(([name, source]) => [packageOf(name!), `package ${packageOf(name!)}${helpers}\n${source}`]),
    ),
    examplePolicy,
    check: `package checks.privileged\n${deny("input.spec.containers[_].securityContext.privileged")}`,
    rule: 'package rule\ndecision := {} if input.metadata.annotations.key != "x"',
    mock: `package mock\n${deny("count(input.kind) == 1 with count as 1")}`,
  };
  opa = await startOpa({ policies });
  ({ rules } = (await readPolicy(endpointOf({ url: opa.url }))) as Policy);
});
afterAll(() => opa?.stop());

test.each(Object.keys(unread))("%s does not depend on a secret variable or annotation", (name) => {
  expect(readBy([packageOf(name)], [VARIABLE, ANNOTATION])).toEqual([]);
});

test.each(Object.entries(read))("%s is read", (name, [, place]) => {
  expect(readBy([packageOf(name)], [place])).toEqual([formatLocation(place)]);
});

test("the example reads its marker, and no other annotation", () => {
  const marker = ["metadata", "annotations", "requires-pci"];
  const input = { metadata: { annotations: { "requires-pci": "true", key: "hunter2" } } };
  expect(readBy(["kubernetes", "placement"], [marker, ANNOTATION], input)).toEqual([formatLocation(marker)]);
});

test("a decision that is a rule depends on what defines it", () => {
  expect(readBy(["rule", "decision"], [VARIABLE, ANNOTATION])).toEqual([formatLocation(ANNOTATION)]);
});

test("a replaced function is not followed", () => {
  expect(() => readBy(["mock"], [VARIABLE])).toThrow('uses "with" on a rule or a function');
});

test("Rego from before OPA 1.0 is read, by those who have the token", async () => {
  const old = `package kubernetes.placement
violation[{"msg": msg}] { input.spec.containers[_].securityContext.privileged; msg := "no" }
errors[msg] { violation[{"msg": msg}] }
annotations[key] = value { key := "copy"; value := input.metadata.annotations.key }`;
  const engine = await startOpa({ policies: { old }, regoVersion: "v0", token: "s3cret" });
  try {
    const policy = (await readPolicy(endpointOf({ url: engine.url, token: "s3cret" }))) as Policy;
    expect(placesRead(policy, pod, [VARIABLE, FLAG, ANNOTATION])).toEqual([FLAG, ANNOTATION]);
    expect(await readPolicy(endpointOf({ url: engine.url }))).toEqual({ why: expect.stringContaining("HTTP 401") });
  } finally {
    await engine.stop();
  }
});

test("masks that are said to be unread change no decision", () =>
  expectMasksToChangeNothing(1, { policies: 60, objects: 10 }));
