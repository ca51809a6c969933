import { field, isFields, type Fields } from "../../kube/object";
import { UNKNOWN } from "../../kube/unknown";
import {
  anyObject,
  anything,
  isKnown,
  listOf,
  matching,
  nonEmptyText,
  objectOf,
  objectOr,
  oneOf,
  plain,
  required,
  rule,
  secretRule,
  text,
  trueOrFalse,
  wholeNumber,
  type Check,
} from "../../validation/checks";
import { dnsLabel, isDnsSubdomain } from "../../validation/names";
import type { Problems } from "../../validation/problems";
import { childPath } from "../../validation/spelling";
import type * as args from "./args";

const plainText = plain(nonEmptyText);
const plainList = (item: Check, options = {}) => plain(listOf(plain(item), options));

/** One value, or a list of them. */
function oneOrList(one: Check, list: Check): Check {
  return plain((problems, path, value) => (Array.isArray(value) ? list : one)(problems, path, value));
}

/** A manifest may be a Secret, so nothing here prints more of one than its identity. */
const manifest: Check = plain((problems, path, value) => {
  if (value === undefined) return;
  if (!isFields(value)) return problems.add(path, "is not a manifest. Give an object with apiVersion and kind.");
  const at = (...keys: string[]) => keys.reduce<string>(childPath, path);
  required(plainText)(problems, at("apiVersion"), value.apiVersion);
  required(plainText)(problems, at("kind"), value.kind);
  required(plain(anyObject))(problems, at("metadata"), value.metadata);
  if (isFields(value.metadata)) {
    required(nonEmptyText, "Give the object a fixed name.")(problems, at("metadata", "name"), value.metadata.name);
    if (value.metadata.namespace) dnsLabel()(problems, at("metadata", "namespace"), value.metadata.namespace);
  }
  for (const option of ["waitFor", "timeoutSeconds"].filter((key) => value[key] !== undefined)) {
    problems.add(at(option), `is an option, not a field of the object. Write { manifest: {...}, ${option} }.`);
  }
});

const condition = matching(
  /^((condition=)?[A-Za-z][\w./-]*(=\S+)?|jsonpath=\{.+\}(=.*)?)$/,
  'Give a condition type such as "Ready", "condition=Type=Value" or "jsonpath={.status.phase}=Running".',
);

const entry = objectOf<args.OperatorEntry>(
  {
    manifest,
    file: plainText,
    waitFor: oneOrList(condition, plainList(condition, { nonEmpty: true })),
    timeoutSeconds: plain(wholeNumber(1)),
    key: plainText,
  },
  (problems, path, { manifest, file, key }) => {
    if ((manifest === undefined) === (file === undefined)) problems.add(path, "needs either manifest or file.");
    if (file !== undefined && key !== undefined) problems.add(childPath(path, "key"), "is for a manifest, not a file.");
  },
);

export function isManifest(value: unknown): value is args.OperatorManifest {
  return ["apiVersion", "kind", "metadata"].some((key) => field(value, key) !== undefined);
}

const source: Check = (problems, path, value) => {
  if (typeof value === "string") nonEmptyText(problems, path, value);
  else (isFields(value) && !isManifest(value) ? entry : manifest)(problems, path, value);
};

function sources(options: { nonEmpty: boolean }): Check {
  const single: Check = (problems, path, value) => {
    if (isFields(value)) problems.add(path, "is a single object. Put it in a list.");
    else nonEmptyText(problems, path, value);
  };
  return oneOrList(single, listOf(source, options));
}

const releaseName = rule(
  (value) => isDnsSubdomain(value) && value.length <= 53,
  "Give at most 53 lower-case letters, digits, hyphens and dots.",
);

const chart = objectOf<args.OperatorChart>(
  {
    path: nonEmptyText,
    name: nonEmptyText,
    // A URL may have a password in it.
    repo: secretRule(
      (value) => typeof value === "string" && /^(https?|oci):\/\//.test(value),
      "Give a URL that starts with https:// or oci://.",
    ),
    version: nonEmptyText,
    values: secretRule(isFields, "Give an object."),
    releaseName,
    skipCrds: trueOrFalse,
    kubeVersion: matching(/^v?\d+\.\d+/, 'Give a version such as "1.34.0".'),
    apiVersions: listOf(nonEmptyText),
    username: nonEmptyText,
    password: secretRule((value) => typeof value === "string", "Give a string."),
  },
  (problems, path, value) => {
    const missing = (key: string, fix: string) => required(anything, fix)(problems, childPath(path, key), value[key]);
    if ((value.path === undefined) === (value.name === undefined)) {
      problems.add(path, "needs either path, or name with repo and version.");
    } else if (value.name === undefined) {
      for (const key of ["repo", "version", "username", "password"].filter((it) => value[it] !== undefined)) {
        problems.add(childPath(path, key), "is for a chart in a repository. Remove it, or give name in place of path.");
      }
    } else {
      missing("version", "Without it, any pulumi up could upgrade the operator.");
      if (typeof value.name === "string" && !value.name.startsWith("oci://")) missing("repo", "Give its URL.");
    }
  },
);

const crdName = rule(
  (value) => isDnsSubdomain(value) && value.split(".").length >= 3,
  'Give the name of the CRD, <plural>.<group>, such as "widgets.example.com".',
);
const crdWithScope = objectOf<args.InstalledCrd>({
  name: required(plain(crdName)),
  scope: plain(oneOf("Namespaced", "Cluster")),
});

const policyRule = objectOf<args.OperatorRule>(
  {
    apiGroups: plainList(text, { nonEmpty: true }),
    resources: plainList(nonEmptyText, { nonEmpty: true }),
    verbs: required(listOf(nonEmptyText, { nonEmpty: true })),
    // To Kubernetes an empty list means every object.
    resourceNames: listOf(nonEmptyText, { nonEmpty: true }),
    nonResourceURLs: plainList(nonEmptyText, { nonEmpty: true }),
  },
  (problems, path, { apiGroups, resources, nonResourceURLs }) => {
    const valid = nonResourceURLs ? !apiGroups && !resources : apiGroups && resources;
    if (!valid)
      problems.add(path, 'needs either apiGroups ([""] for the core group) and resources, or nonResourceURLs.');
  },
);

const contacts = listOf(objectOf<args.ApplicationContact>({ name: text, url: text, email: text }));
const application = objectOf<args.ApplicationArgs>({
  descriptor: objectOf<args.ApplicationDescriptor>({
    type: text,
    version: text,
    description: text,
    notes: text,
    keywords: listOf(text),
    icons: listOf(objectOf<args.ApplicationIcon>({ src: required(nonEmptyText), size: text, type: text })),
    maintainers: contacts,
    owners: contacts,
    links: listOf(objectOf<args.ApplicationLink>({ description: text, url: text })),
  }),
  info: listOf(objectOf({ name: text, type: oneOf("Value", "Reference"), value: text, valueFrom: anyObject })),
  ownResources: plain(trueOrFalse),
});

const watchNamespaces = oneOrList(
  rule((value) => value === "own" || value === "all", 'Give "own", "all" or a list of namespaces.'),
  plainList(dnsLabel(), { nonEmpty: true, unique: true }),
);

function checkAcross(componentName: string, problems: Problems, value: Fields): void {
  if (value.chart === undefined) {
    const filled = Array.isArray(value.operator) ? listOf(anything, { nonEmpty: true }) : anything;
    required(filled, "Give the operator's manifests, or a chart.")(problems, "operator", value.operator);
  } else if (value.chart !== UNKNOWN && value.name === undefined && field(value.chart, "releaseName") === undefined) {
    releaseName(problems, "chart.releaseName", componentName);
  }
  const addsObjects = [value.rules, value.clusterRules, value.application].some(isKnown);
  if (addsObjects && value.name === undefined) dnsLabel()(problems, "name", componentName);
  const watchesMore = value.watchNamespaces !== UNKNOWN && (value.watchNamespaces ?? "own") !== "own";
  if (watchesMore && value.rules === undefined && value.watchNamespacesEnv === undefined) {
    problems.add("watchNamespaces", "has no effect alone. Give watchNamespacesEnv, rules, or both.");
  }
}

export function operatorApplicationCheck(componentName: string): Check {
  return objectOf<args.OperatorApplicationArgs>(
    {
      namespace: required(dnsLabel()),
      name: plain(dnsLabel()),
      operator: sources({ nonEmpty: false }),
      chart: objectOr(chart, nonEmptyText),
      resources: sources({ nonEmpty: false }),
      installsCrds: plainList(objectOr(crdWithScope, crdName), { unique: true }),
      crdTimeoutSeconds: wholeNumber(1),
      watchNamespaces,
      watchNamespacesEnv: plain(matching(/^[-._a-zA-Z][-._a-zA-Z0-9]*$/, 'Give a name such as "WATCH_NAMESPACE".')),
      rules: plainList(policyRule),
      clusterRules: plainList(policyRule),
      workloads: plainList(nonEmptyText, { nonEmpty: true, unique: true }),
      deleteCrds: plain(trueOrFalse),
      keepData: plain(trueOrFalse),
      adopt: plain(trueOrFalse),
      application: plain(application),
    },
    (problems, _, value) => checkAcross(componentName, problems, value),
  );
}
