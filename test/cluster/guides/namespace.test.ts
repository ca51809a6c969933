import { testCluster } from "../../support/cluster";
import { uniqueName } from "../../support/files";
import { followGuide } from "../../support/guide";

const cluster = testCluster();
const PASSWORD = "correct-horse-battery";

const BY_HAND = [
  "create configmap settings --from-literal=currency=EUR",
  `create secret generic db --from-literal=password=${PASSWORD}`,
  "create deployment web --image=web:1.4.0 --replicas=2",
  "expose deployment web --port=80",
  "rollout status deployment/web",
];

it("imports a hand-made namespace, and changes and restarts nothing", async () => {
  const namespace = uniqueName("shop");
  await cluster.kubectl(["create", "namespace", namespace]);
  for (const command of BY_HAND) await cluster.kubectl(command.split(" "), { namespace });
  const contents = async () => {
    const kinds = "configmaps,secrets,services,deployments,replicasets,pods";
    const { items } = JSON.parse(await cluster.kubectl(["get", kinds, "-o", "json"], { namespace }));
    return items.map(({ kind, metadata, spec, data }: any) => ({ kind, uid: metadata.uid, spec, data }));
  };
  const before = await contents();

  const guide = await followGuide("namespace.md", { namespace, stack: true });

  expect(await contents()).toEqual(before);
  const committed = guide.read("index.ts") + guide.read("Pulumi.prod.yaml");
  for (const spelling of [PASSWORD, btoa(PASSWORD)]) expect(committed).not.toContain(spelling);
});
