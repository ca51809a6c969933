import { testCluster } from "../../support/cluster";
import { followGuide } from "../../support/guide";

it("shows an old edit, and undoes it in place once the mode is repair", async () => {
  const namespace = await testCluster().namespace("shop");
  const web = () => testCluster().get({ apiVersion: "apps/v1", kind: "Deployment", namespace, name: "web" });
  let edited: any;
  await followGuide("existing-stack.md", {
    namespace,
    stack: true,
    before: {
      "Add the guard": async (guide) => {
        await guide.sh("pulumi up --yes --skip-preview && kubectl set env deployment/web DEBUG=1 -n shop");
        edited = await web();
      },
    },
  });

  const { metadata, spec } = await web();
  expect(metadata.uid).toBe(edited.metadata.uid);
  expect(spec.template.spec.containers).toEqual([{ ...edited.spec.template.spec.containers[0], env: undefined }]);
});
