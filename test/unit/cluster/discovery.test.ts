import { Discovery } from "../../../sdk/cluster/discovery";

test("of two resources with one kind, the one that can be read is used", async () => {
  const resources = [
    { name: "processedtemplates", kind: "Template", namespaced: true, verbs: ["create"] },
    { name: "templates", kind: "Template", namespaced: true, verbs: ["create", "get", "list"] },
  ];
  const discovery = new Discovery({ send: async () => ({ resources }) } as any, () => undefined);
  const found = await discovery.resolve({ apiVersion: "template.openshift.io/v1", kind: "Template" });
  expect(found?.plural).toBe("templates");
});
