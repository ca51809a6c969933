import { rulesFromIgnoreChanges } from "../../../sdk/drift/ignore-rules";
import { judge } from "../../../sdk/drift/judge/judge";
import { formatPath } from "../../../sdk/kube/path";
import { Schema } from "../../../sdk/kube/schema";

const widget = (spec: object) => ({ apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "a" }, spec });

describe.each(["rules", "ignoreChanges"])("as %s", (way) => {
  function drift(path: string, declared: object, live: object): string[] {
    const given = { declared: widget(declared), live: widget(live), schema: Schema.NONE };
    return judge({ ...given, [way]: rulesFromIgnoreChanges([path]) }).drift.map((found) => formatPath(found.path));
  }

  test("a position names the declared item, and not the one that has moved there", () => {
    const item = (name: string, image = "1") => ({ name, image });
    const declared = { items: [item("app"), item("helper")] };
    const live = { items: [item("proxy"), item("app", "2"), item("helper", "2")] };
    expect(drift("spec.items[1].image", declared, live)).toEqual([
      "spec.items[name=app].image",
      "spec.items[name=proxy]",
    ]);
  });

  test("a field covers the struct that it alone has brought", () => {
    expect(drift("spec.tracing.enabled", { size: 1 }, { size: 1, tracing: { enabled: true } })).toEqual([]);
    const more = { size: 1, tracing: { enabled: true, to: "elsewhere" } };
    expect(drift("spec.tracing.enabled", { size: 1 }, more)).toEqual(["spec.tracing"]);
  });
});
