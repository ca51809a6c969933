import { testCluster } from "../../support/cluster";
import { followGuide } from "../../support/guide";

const setResources = (cpu: string) => `kubectl set resources deployment/web -n shop --requests=cpu=${cpu}`;
const AS_OPERATOR = "--field-manager=capacity-operator";

it("quiets three findings, which an update then keeps, and no others", async () => {
  const guide = await followGuide("false-alarm.md", {
    stack: true,
    before: {
      "See why it is reported": async (guide) => {
        await guide.sh("pulumi up --yes --skip-preview");
        await guide.sh("kubectl scale deployment/web -n shop --replicas=6");
        await guide.sh("kubectl label deployment/web -n shop on-call=dana");
        await guide.sh(`${setResources("350m")} ${AS_OPERATOR}`);
      },
    },
  });

  await guide.sh(`kubectl set image deployment/web -n shop app=web:2 ${AS_OPERATOR}`);
  expect(await guide.sh("pulumi up --yes --skip-preview")).toMatch(/drift.*image: changed .* by capacity-operator/);
  const { namespace } = guide;
  expect(await testCluster().get({ apiVersion: "apps/v1", kind: "Deployment", namespace, name: "web" })).toMatchObject({
    metadata: { labels: { "on-call": "dana" } },
    spec: {
      replicas: 6,
      template: { spec: { containers: [{ image: "web:2", resources: { requests: { cpu: "350m" } } }] } },
    },
  });

  await guide.sh(setResources("900m"));
  expect(await guide.sh("plumbline diff --stack prod", 1)).toMatch(/cpu: changed from "100m" to "900m" by kubectl-set/);
});
