import { isFields, valueAt, type Fields } from "../../kube/object";
import {
  anyObject,
  containerResources,
  isKnown,
  listOf,
  mapOf,
  matching,
  nonEmptyText,
  objectOf,
  oneOf,
  plain,
  required,
  trueOrFalse,
  wholeNumber,
  type Check,
} from "../../validation/checks";
import { dnsLabel, dnsSubdomain, serviceName } from "../../validation/names";
import type { Problems } from "../../validation/problems";
import { childPath } from "../../validation/spelling";
import { clustersCheck } from "../common/cluster-description";
import type { PolicyEngineArgs } from "./args";
import { ACCESS_FILE, policyFileName } from "./render";

const fileName = matching(
  /^\w[-\w.]{0,200}$/,
  'A policy\'s name is a file name: letters, digits and "_", and after the first character also "-" and ".".',
);

const token: Check = (problems, path, value) => {
  if (isKnown(value) && !(typeof value === "string" && /^[!-~]+$/.test(value))) {
    problems.add(path, "is not valid. Give printable ASCII, with no space or line break.");
  }
};

function checkFileNames(problems: Problems, policies: Fields): void {
  const taken = new Set([ACCESS_FILE]);
  for (const name of Object.keys(policies)) {
    const file = policyFileName(name);
    if (taken.has(file)) problems.add(childPath("policies", name), `the file name ${file} is taken. Choose another.`);
    taken.add(file);
  }
  if (Object.keys(policies).length === 0) problems.add("policies", "is empty. Give at least one Rego module.");
}

function checkAcross(problems: Problems, _path: string, args: Fields): void {
  if (isFields(args.policies)) checkFileNames(problems, args.policies);
  if (args.createNamespace === true && args.namespace === undefined) {
    problems.add("namespace", "is missing. createNamespace needs the name to create.");
  }
  if (args.clusters === undefined) return;
  const kubernetes = valueAt(args, ["data", "kubernetes"]);
  if (isKnown(kubernetes) && (!isFields(kubernetes) || kubernetes.clusters !== undefined)) {
    problems.add("data.kubernetes", "collides with clusters, which become data.kubernetes.clusters. Give one of them.");
  }
}

export const policyEngineCheck = objectOf<PolicyEngineArgs>(
  {
    policies: required(plain(mapOf(required(nonEmptyText), fileName))),
    clusters: clustersCheck,
    data: anyObject,
    decision: matching(/^\w+(\/\w+)*$/, 'Give a path below data, such as "kubernetes/placement".'),
    name: serviceName(),
    namespace: dnsLabel(),
    createNamespace: plain(trueOrFalse),
    image: nonEmptyText,
    imagePullSecrets: listOf(objectOf({ name: required(dnsSubdomain()) })),
    replicas: wholeNumber(1),
    resources: containerResources,
    regoVersion: oneOf("v0", "v1"),
    token,
    tlsSecretName: dnsSubdomain(),
    serviceType: oneOf("ClusterIP", "NodePort", "LoadBalancer"),
  },
  checkAcross,
);
