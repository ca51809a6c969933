import { judge } from "../../../sdk/drift/judge";
import { planRepair } from "../../../sdk/drift/repair";
import { Shape } from "../../../sdk/drift/shape";

it("takes away the defaults that an edit brought, and those that came from them", () => {
  const range = (amounts: object) => ({
    apiVersion: "v1",
    kind: "LimitRange",
    metadata: { name: "app" },
    spec: { limits: [{ type: "Container", ...amounts }] },
  });
  const filled = (max: object) => range({ max, default: max, defaultRequest: max });
  const declared = range({ max: { memory: "1Gi" }, default: {}, defaultRequest: {} });
  const live = filled({ memory: "1Gi", cpu: "750m" });
  expect(planRepair(judge({ declared, live, shape: Shape.NONE })).restored).toEqual(filled({ memory: "1Gi" }));
});
