import { field, listAt, textAt, valueAt, type Location } from "./object";

/** An object in a Pod's namespace, without which the Pod does not start. */
export interface PodReference {
  kind: "ServiceAccount" | "Secret" | "ConfigMap" | "PersistentVolumeClaim";
  name: string;
}

/** Where an item of a list names an object. The name's sibling `optional` lets the Pod start without it. */
type Places = [PodReference["kind"], ...Location][];

const IN_VARIABLE: Places = [
  ["Secret", "valueFrom", "secretKeyRef", "name"],
  ["ConfigMap", "valueFrom", "configMapKeyRef", "name"],
];
const IN_VARIABLE_SOURCE: Places = [
  ["Secret", "secretRef", "name"],
  ["ConfigMap", "configMapRef", "name"],
];
const IN_VOLUME: Places = [
  ["Secret", "secret", "secretName"],
  ["ConfigMap", "configMap", "name"],
  ["PersistentVolumeClaim", "persistentVolumeClaim", "claimName"],
  ["Secret", "csi", "nodePublishSecretRef", "name"],
  ["Secret", "azureFile", "secretName"],
  ...["cephfs", "cinder", "flexVolume", "iscsi", "rbd", "scaleIO", "storageos"].map((type): Places[number] => [
    "Secret",
    type,
    "secretRef",
    "name",
  ]),
];
const IN_PROJECTION: Places = [
  ["Secret", "secret", "name"],
  ["ConfigMap", "configMap", "name"],
];

function named(items: readonly unknown[], places: Places): PodReference[] {
  return items.flatMap((item) =>
    places.flatMap(([kind, ...at]) => {
      const name = textAt(item, ...at);
      const isOptional = field(valueAt(item, at.slice(0, -1)), "optional") === true;
      return name === undefined || isOptional ? [] : [{ kind, name }];
    }),
  );
}

/** What a Pod spec needs, each once. A name that is not known is left out. */
export function referencesOfPod(spec: unknown): PodReference[] {
  const containers = [...listAt(spec, "initContainers"), ...listAt(spec, "containers")];
  const volumes = listAt(spec, "volumes");
  const within = (items: readonly unknown[], ...at: string[]) => items.flatMap((item) => listAt(item, ...at));
  const all = [
    ...named([spec], [["ServiceAccount", "serviceAccountName"]]),
    ...named(listAt(spec, "imagePullSecrets"), [["Secret", "name"]]),
    ...named(within(containers, "env"), IN_VARIABLE),
    ...named(within(containers, "envFrom"), IN_VARIABLE_SOURCE),
    ...named(volumes, IN_VOLUME),
    ...named(within(volumes, "projected", "sources"), IN_PROJECTION),
  ];
  return [...new Map(all.map((one) => [`${one.kind}/${one.name}`, one])).values()];
}
