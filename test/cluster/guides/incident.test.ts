import { testCluster } from "../../support/cluster";
import { followGuide } from "../../support/guide";
import { as, auditLog, CI, DEVELOPER, ONCALL } from "../audit/support";

it("goes from the outage to a quiet preview", async () => {
  // So the log begins before the first deployment.
  const namespace = await as(CI).namespace("shop");
  const web = () => testCluster().get({ apiVersion: "apps/v1", kind: "Deployment", namespace, name: "web" });
  const outage: [user: string, command: string][] = [
    [ONCALL, "scale deployment web --replicas=6"],
    [DEVELOPER, "set image deployment/web app=web:1.4.1"],
    [ONCALL, "set env deployment/web DEBUG=1"],
    [ONCALL, `create rolebinding emergency --clusterrole=cluster-admin --user=${DEVELOPER}`],
    [DEVELOPER, "create configmap flags --from-literal=checkout=off"],
  ];
  let template: unknown;
  await followGuide("incident.md", {
    namespace,
    stack: true,
    before: {
      "See what changed, and who did it": async (guide) => {
        await guide.sh(`pulumi up --yes --skip-preview && ln -s ${auditLog()} audit.log`);
        for (const [user, command] of outage) await as(user).kubectl(command.split(" "), { namespace });
      },
      Deploy: async () => (template = (await web()).spec.template),
    },
  });

  const { spec } = await web();
  expect(spec.replicas).toBe(6);
  expect(spec.template).toEqual(template);
  expect(spec.template.spec.containers).toMatchObject([{ image: "web:1.4.1" }]);
  expect(spec.template.spec.containers[0].env).toBeUndefined();
});
