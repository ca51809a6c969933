import { testCluster } from "../../support/cluster";
import { followGuide } from "../../support/guide";
import { as, auditLog, CI, DEVELOPER, ONCALL } from "../audit/support";

it("deploys during the outage beside the hot fixes, and settles each of them afterwards", async () => {
  // So the log begins before the first deployment.
  const namespace = await as(CI).namespace("shop");
  const web = () => testCluster().get({ apiVersion: "apps/v1", kind: "Deployment", namespace, name: "web" });
  const outage: [user: string, command: string][] = [
    [ONCALL, 'patch deployment web -p {"spec":{"replicas":6}}'],
    [DEVELOPER, "set image deployment/web app=web:1.4.1"],
    [ONCALL, "set env deployment/web DEBUG=1"],
    [ONCALL, `create rolebinding emergency --clusterrole=cluster-admin --user=${DEVELOPER}`],
    [DEVELOPER, "create configmap flags --from-literal=checkout=off"],
  ];
  const fixed = { image: "web:1.4.1", args: ["--timeout=30s"] };
  let template: unknown;
  const guide = await followGuide("incident.md", {
    namespace,
    stack: true,
    before: {
      "During the outage": async (guide) => {
        await guide.sh(`pulumi up --yes --skip-preview && ln -s ${auditLog()} audit.log`);
        for (const [user, command] of outage) await as(user).kubectl(command.split(" "), { namespace });
      },
      "The morning after": async () => {
        const { spec } = await web();
        expect(spec.replicas).toBe(6);
        expect(spec.template.spec.containers).toMatchObject([{ ...fixed, env: [{ name: "DEBUG", value: "1" }] }]);
      },
      "Deploy as usual": async () => (template = (await web()).spec.template),
    },
  });

  await guide.sh("pulumi preview --expect-no-changes");
  const { spec } = await web();
  expect(spec.replicas).toBe(6);
  expect(spec.template).toEqual(template);
  expect(spec.template.spec.containers).toMatchObject([fixed]);
  expect(spec.template.spec.containers[0].env).toBeUndefined();
});
