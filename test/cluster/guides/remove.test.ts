import { testCluster } from "../../support/cluster";
import { followGuide } from "../../support/guide";
import { deployment, pod, roleBinding, service } from "../../support/objects";

const cluster = testCluster();

it("changes no object's UID or spec, also after an import, and leaves no annotation behind", async () => {
  const namespace = await cluster.namespace("shop");
  const db = { ...deployment(namespace, "db"), kind: "StatefulSet" };
  const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
  Object.assign(db.spec, {
    replicas: 0,
    serviceName: "db",
    volumeClaimTemplates: [{ metadata: { name: "data" }, spec }],
  });
  const front = service(namespace, "front");
  front.spec.type = "NodePort";
  const imported = [db, front, roleBinding(namespace, "readers", "ops"), pod(namespace, "web")];
  await cluster.kubectl(["apply", "-f", "-"], { input: { apiVersion: "v1", kind: "List", items: imported } });
  const settings = { apiVersion: "v1", kind: "ConfigMap", metadata: { namespace, name: "settings" }, data: { a: "1" } };
  const liveOf = async (objects: any[]) =>
    (await Promise.all(objects.map((it) => cluster.get(it)))).map((it) => [it.metadata.uid, it.spec]);
  const annotations = async () => JSON.stringify((await cluster.get(settings)).metadata.annotations ?? {});
  let before: unknown;

  const guide = await followGuide("remove.md", {
    namespace,
    stack: true,
    before: {
      "Ask what each resource needs": async (guide) => {
        const names = imported.map(({ kind, metadata }) => `${kind}/${metadata.name}`).join(" ");
        const program = await guide.sh(`plumbline export ${names} -n shop -o ts | grep -v ^//`);
        guide.write("index.ts", `${program}\nnew k8s.core.v1.ConfigMap("settings", ${JSON.stringify(settings)});\n`);
        expect(await guide.sh("pulumi up --yes --skip-preview")).toContain("4 imported");
        expect(await annotations()).toContain("guard.plumbline");
        before = await liveOf([...imported, settings]);
      },
      // The page follows the advice for its Service only.
      "Deploy without it": async (guide) => {
        const advice = guide
          .printed()
          .matchAll(/(?:Pod|StatefulSet) (\S+) \(resource \S+\) needs (ignoreChanges: .*)/g);
        for (const [id, option] of new Map([...advice].map(([, id, option]) => [id, option]))) {
          guide.write("index.ts", guide.read("index.ts").replace(`import: "${id}"`, `$&, ${option}`));
        }
      },
    },
  });

  expect(await annotations()).not.toContain("guard.plumbline");
  expect(await guide.sh("pulumi up --yes --skip-preview --refresh")).not.toContain("replace");
  expect(await liveOf([...imported, settings])).toEqual(before);
});
