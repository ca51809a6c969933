import { referencesOfPod } from "../../../sdk/kube/pod-references";
import { UNKNOWN } from "../../../sdk/kube/unknown";

test("a Pod needs each object that it names, once, unless that is optional or not known", () => {
  const fromSecret = (name: unknown, optional?: boolean) => ({ valueFrom: { secretKeyRef: { name, optional } } });
  const spec = {
    serviceAccountName: "app",
    imagePullSecrets: [{ name: "pull" }],
    initContainers: [{ env: [fromSecret("init"), fromSecret("maybe", true), fromSecret(UNKNOWN)] }],
    containers: [
      { env: [{ value: "text" }, fromSecret("init", false), { valueFrom: { configMapKeyRef: { name: "key" } } }] },
      { envFrom: [{ secretRef: { name: "all" } }, { configMapRef: { name: "all" } }], env: UNKNOWN },
    ],
    volumes: [
      { secret: { secretName: "files" } },
      { configMap: { name: "maybe", optional: true } },
      { persistentVolumeClaim: { claimName: "data" } },
      { azureFile: { secretName: "share" } },
      { rbd: { secretRef: { name: "ceph" } } },
      { projected: { sources: [{ secret: { name: "projected" } }, { serviceAccountToken: {} }] } },
    ],
  };
  expect(referencesOfPod(spec).map(({ kind, name }) => `${kind} ${name}`)).toEqual([
    "ServiceAccount app",
    "Secret pull",
    "Secret init",
    "ConfigMap key",
    "Secret all",
    "ConfigMap all",
    "Secret files",
    "PersistentVolumeClaim data",
    "Secret share",
    "Secret ceph",
    "Secret projected",
  ]);
});
