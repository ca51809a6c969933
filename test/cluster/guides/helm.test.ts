import { testCluster } from "../../support/cluster";
import { followGuide } from "../../support/guide";

it("undoes one edit of a release and keeps the other", async () => {
  const guide = await followGuide("helm.md");

  const { namespace } = guide;
  const { spec } = await testCluster().get({ apiVersion: "apps/v1", kind: "Deployment", namespace, name: "web" });
  const [{ image, env }] = spec.template.spec.containers;
  expect({ image, env }).toEqual({ image: "nginx:1.28.1" });
  // The installation and the upgrade. The repair made none.
  const revisions = JSON.parse(await guide.sh("helm history web -n shop -o json"));
  expect(revisions).toMatchObject([{ status: "superseded" }, { status: "deployed" }]);
});
