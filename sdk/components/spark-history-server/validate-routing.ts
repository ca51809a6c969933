import { field, type Fields } from "../../kube/object";
import {
  isKnown,
  listOf,
  nonEmptyText,
  objectOf,
  oneOf,
  plain,
  portNumber,
  required,
  rule,
  text,
  trueOrFalse,
} from "../../validation/checks";
import { annotations, dnsLabel, dnsSubdomain, isDnsSubdomain } from "../../validation/names";
import type { Problems } from "../../validation/problems";
import type { SparkGatewayApiArgs, SparkIngressArgs, SparkIstioArgs, SparkParentRefArgs } from "./routing-args";
import { routingOf, trimPath } from "./spec";
import { withoutCredentials } from "./validate-storage";

const PATH = /^\/$|^(\/(?!\.\.?(\/|$))[\w.~-]+)+\/?$/;
/** Spark's JavaScript takes the segment after one of these for the application's ID. */
const RESERVED_SEGMENTS = ["history", "proxy"];

const host = rule(
  (value) => typeof value === "string" && isDnsSubdomain(value.replace(/^\*\./, "")),
  'Give a host name such as "spark.example.com", without a scheme or port.',
);

export const path = rule(
  (value) => typeof value === "string" && PATH.test(value),
  'Give a path such as "/spark/team-a", of letters, digits, "-", "_", "." and "~".',
);

function parsePublicUrl(value: unknown): URL | undefined {
  if (typeof value !== "string" || !/^https?:\/\/[\w.:[\]-]+(\/[\w.~/-]*)?$/.test(value)) return undefined;
  return URL.canParse(value) && PATH.test(new URL(value).pathname) ? new URL(value) : undefined;
}

export const publicUrl = withoutCredentials(
  rule((value) => parsePublicUrl(value) !== undefined, 'Give a URL such as "https://kubeflow.example.com".'),
);

export const istio = objectOf<SparkIstioArgs>({
  gateways: listOf(nonEmptyText, { nonEmpty: true, unique: true }),
  hosts: listOf(nonEmptyText, { nonEmpty: true, unique: true }),
  clusterDomain: dnsSubdomain(),
  envoyFilter: plain(trueOrFalse),
  version: plain(oneOf("v1", "v1beta1", "v1alpha3")),
});

const parentRef = objectOf<SparkParentRefArgs>({
  name: required(dnsSubdomain()),
  namespace: dnsLabel(),
  sectionName: dnsSubdomain(),
  port: portNumber,
  group: text,
  kind: nonEmptyText,
});

export const gatewayApi = objectOf<SparkGatewayApiArgs>({
  parentRefs: required(listOf(parentRef, { nonEmpty: true }), "Name the Gateway to attach to."),
  hostnames: listOf(host, { unique: true }),
  warnWithoutAffinity: trueOrFalse,
});

export const ingress = objectOf<SparkIngressArgs>({
  ingressClassName: dnsSubdomain(),
  host: (problems, at, value) => (value === "*" ? undefined : host(problems, at, value)),
  tlsSecretName: dnsSubdomain(),
  annotations,
  rewrite: oneOf("nginx", "none"),
});

function checkSegments(problems: Problems, at: string, served: string, described: string): void {
  const reserved = served.split("/").find((segment) => RESERVED_SEGMENTS.includes(segment));
  if (reserved === undefined) return;
  const example = served.replace(/(?<=\/)(history|proxy)(?=\/|$)/g, "$1-ui");
  problems.add(
    at,
    `${described} ${served} has the segment "${reserved}", which makes Spark's UI misread application IDs. ` +
      `Choose another with the argument path, such as path: "${example}".`,
  );
}

export function checkRouting(problems: Problems, args: Fields): void {
  const routing = routingOf(args);
  for (const settings of ["istio", "gatewayApi", "ingress"]) {
    if (args[settings] === undefined || settings === routing || typeof routing !== "string") continue;
    problems.add(settings, `has no effect when routing is "${routing}". Remove it, or set routing: "${settings}".`);
  }
  if (routing === "gatewayApi" && field(args, "gatewayApi") === undefined) {
    problems.invalid("gatewayApi", undefined, 'Name the Gateway, as in gatewayApi: { parentRefs: [{ name: "web" }] }.');
  }

  const inUrl = trimPath(parsePublicUrl(args.publicUrl)?.pathname ?? "/");
  if (typeof args.path === "string") {
    checkSegments(problems, "path", args.path, "the path");
    if (inUrl === "/" || inUrl === trimPath(args.path)) return;
    problems.add("publicUrl", `ends in ${inUrl}, but path is ${args.path}. Give the path in one of them only.`);
  } else if (inUrl !== "/") {
    checkSegments(problems, "publicUrl", inUrl, "the path");
  } else if (args.path === undefined && routing !== "none" && typeof args.namespace === "string") {
    const mayBeInUrl = args.publicUrl !== undefined && !isKnown(args.publicUrl);
    if (!mayBeInUrl) checkSegments(problems, "namespace", `/sparkhistory/${args.namespace}`, "the default path");
  }
}
