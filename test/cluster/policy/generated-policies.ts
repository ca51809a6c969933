import fc from "fast-check";
import { valueAt, type Location } from "../../../sdk/kube/object";

// Policies and objects from one small vocabulary, so that rules match often, and by many routes.

const WORDS = ["a", "b", "DEBUG", "true", ""];
const word = fc.constantFrom(...WORDS);
const literal = fc.constantFrom<unknown>(...WORDS, true, false, 1, null).map((value) => JSON.stringify(value));
const joined = (parts: fc.Arbitrary<string>[], write: (...parts: string[]) => string) =>
  fc.tuple(...parts).map((values) => write(...values));

/** Rules that every generated policy can call. */
export const LIBRARY = `package lib
containers contains c if some c in input.spec.containers
containers contains c if some c in input.spec.initContainers
variables contains e if some e in containers[_].env
values := {e.value | some e in variables}
listed := [e | some c in input.spec.containers; some e in c.env]
sorted := [c.name | some c in containers]
chosen := [e.name | some e in listed; e.value != "a"]
by_name[c.name][e.name] contains e.value if { some c in containers; some e in c.env }
by_value[e.value] := true if some e in listed
named[c.name] := c if some c in input.spec.containers
checks.first.found if input.metadata.annotations.a == "a"
checks.second.found if input.spec.containers[0].env[0].value == "true"
default debugs := false
debugs if { some e in variables; e.name == "DEBUG"; e.value == "true" }
level := "high" if input.spec.replicas > 1 else := "low" if input.metadata.annotations.b else := "none"
default kind_of(_) := "other"
kind_of(x) := "flag" if x in {"true", true} else := "word" if startswith(x, "a")
is_a("a")
value_of({"name": _, "value": v}) := v
privileged(c) if c.securityContext.privileged
own_image := input.image
`;

const container = fc.constantFrom(
  "some c in input.spec.containers",
  "c := input.spec.containers[_]",
  "c := input.spec.containers[0]",
  "c := input.spec[_][_]",
  "some c in lib.containers",
  "c := lib.named[_]",
  "c := lib.named.a",
  "walk(input, [_, c])",
  'some c in array.concat(input.spec.containers, object.get(input.spec, "initContainers", []))',
  "c := [x | some x in lib.containers][0]",
  'some c in (lib.containers - {x | some x in lib.containers; x.name == "a"})',
  "some c in (lib.containers & {x | some x in input.spec.containers})",
);
const variable = fc.oneof(
  container.map((from) => `${from}; some e in c.env`),
  fc.constantFrom("some e in lib.variables", "e := lib.listed[0]", "e := lib.listed[_]", "walk(input, [_, e])"),
);

const test = (subject: fc.Arbitrary<string>) =>
  fc.oneof(
    joined([subject, fc.constantFrom("==", "!=", ">"), literal], (x, operator, y) => `${x} ${operator} ${y}`),
    joined([subject, subject], (x, y) => `${x} == ${y}`),
    joined(
      [
        subject,
        fc.constantFrom(
          ...["$", "is_string($)", "is_boolean($)", "lib.is_a($)", 'lib.kind_of($) == "other"', "count($) > 1"],
          ...['startswith($, "a")', 'lower($) == "debug"', 'regex.match("(?i)^(debug|a)$", $)', '$ in {"a", "true"}'],
          ...['glob.match("DE*", [], $)', 'glob.match("*u*", null, $)', 'strings.any_prefix_match($, ["a", "t"])'],
          ...['strings.any_suffix_match($, "b")', 'trim_prefix($, "a") == ""', 'trim_suffix($, "") == "a"'],
          ...['indexof($, "r") == 1', 'trim_space($) == "b"'],
          ...["$ in data.words", "data.flags[$]", 'contains(sprintf("%v", [$]), "ru")', '[$, 1] == ["a", 1]'],
          ...['contains(json.marshal($), "b")', 'count({$, "a"}) == 1', "$.a", '{"a": 1, "true": false}[$]'],
        ),
      ],
      (x, form) => form.replace(/\$(?!")/g, () => x),
    ),
  );
const maybeNot = (expression: fc.Arbitrary<string>) =>
  joined([fc.constantFrom("", "", "not "), expression], (sign, rest) => sign + rest);

const ofObject = fc.constantFrom(
  ...["input.metadata.name", "input.metadata.annotations.a", "input.metadata.annotations", "input.spec.replicas"],
  ...['object.get(input, ["metadata", "annotations", "b"], "a")', "object.keys(input.metadata.annotations)"],
  ...["lib.debugs", "lib.level", "lib.values", "lib.variables", "lib.containers", "lib.sorted[0]", "lib.chosen[0]"],
  ...["lib.by_name.a.a", "lib.by_value.a", "lib.by_value", "lib.checks.first", "lib.checks.second.found", "input"],
  ...["input.metadata.annotations[input.metadata.name]", 'concat("", lib.sorted)', "[1 | lib.values[_]]"],
);
const ofContainer = fc.constantFrom(
  ...["c.name", "c.image", "c.env", "c", "c.securityContext.privileged", "lib.privileged(c)"],
  'object.get(c, ["securityContext", "privileged"], true)',
  'object.union({"securityContext": {"privileged": true}}, c).securityContext.privileged',
  'object.union(c, {"securityContext": {"a": 1}, "image": "a"}).securityContext.privileged',
  ...['object.remove(c, ["env"])', 'object.filter(c, {"name", "image"}).image'],
);
const ofVariable = fc.constantFrom("e.name", "e.name", "e.value", "lib.value_of(e)", 'object.get(e, "value", "b")');
const tests = (subject: fc.Arbitrary<string>) =>
  fc.array(maybeNot(test(subject)), { minLength: 1, maxLength: 2 }).map((all) => all.join("; "));

const simpleBody = fc.oneof(
  tests(ofObject),
  joined([container, tests(ofContainer)], (from, rest) => `${from}; ${rest}`),
  joined([variable, tests(ofVariable)], (from, rest) => `${from}; ${rest}`),
);
const body = fc.oneof(
  { arbitrary: simpleBody, weight: 6 },
  joined([simpleBody, fc.constantFrom("== 0", "== 1", "> 1")], (inner, size) => `count([1 | ${inner}]) ${size}`),
  joined([tests(ofContainer)], (inner) => `every c in input.spec.containers { ${inner} }`),
  joined([tests(ofVariable)], (inner) => `every e in lib.variables { ${inner} }`),
  joined([container, literal], (from, value) => `${from}; lib.own_image == ${value} with input as c`),
  joined([variable], (from) => `${from}; lib.checks.first.found with input.metadata.annotations.a as e.value`),
  fc.constantFrom("lib.checks[_].found", 'walk(input.metadata, [path, "a"]); count(path) == 2'),
);

const rule = (index: number) =>
  fc.oneof(
    body.map((it) => `errors contains "no" if { ${it} }`),
    body.map((it) => `fine${index} if { ${it} }\nerrors contains "not fine" if not fine${index}`),
    body.map((it) => `annotations["k${index}"] := "yes" if { ${it} }`),
    ofObject.map((it) => `annotations["k${index}"] := json.marshal(${it})`),
    joined([variable, ofVariable], (from, it) => `annotations["k${index}"] := json.marshal([${it} | ${from}])`),
    joined(
      [body, body],
      (a, b) => `v${index} := "1" if { ${a} } else := "2" if { ${b} }\nannotations["k${index}"] := v${index}`,
    ),
  );

/** The rules of one package. */
export const policy = fc.oneof(
  rule(0),
  joined([rule(0), rule(1)], (a, b) => `${a}\n${b}`),
);

export const DATA = { words: ["a", "DEBUG"], flags: { true: true, b: false } };

const options = { noNullPrototype: true };
const env = fc.array(fc.record({ name: word, value: word }, { ...options, requiredKeys: ["name"] }), { maxLength: 2 });
const securityContext = fc.record({ privileged: fc.boolean() }, { ...options, requiredKeys: [] });
const containers = fc.array(fc.record({ name: word, image: word, env, securityContext }, options), {
  minLength: 1,
  maxLength: 2,
});
const annotations = fc.dictionary(fc.constantFrom("a", "b"), word, options);
const object = fc.record(
  {
    kind: fc.constant("Pod"),
    metadata: fc.record({ name: word, annotations }, options),
    spec: fc.record(
      { replicas: fc.nat(2), containers, initContainers: containers },
      { ...options, requiredKeys: ["replicas", "containers"] },
    ),
  },
  options,
);

function placesIn(value: unknown, at: Location): Location[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.keys(value).flatMap((key) => {
    const place = [...at, Array.isArray(value) ? Number(key) : key];
    return [place, ...placesIn(valueAt(value, place.slice(-1)), place)];
  });
}

/** An object with secret places of any kind: variables' values more often than the others. */
export const secretBearer = object.chain((value) => {
  const places = placesIn(value, []).slice(1);
  const likely = [...places, ...places.filter((at) => at.at(-1) === "value").flatMap((at) => [at, at, at, at])];
  return fc.record({
    object: fc.constant(value),
    secrets: fc.array(fc.constantFrom(...likely), { minLength: 1, maxLength: 2 }),
  });
});
