import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { restrictedContainerContext, restrictedPodContext } from "../common/restricted";
import type { PolicyEngineArgs } from "./args";
import { DEFAULT_IMAGE, POLICY_DIRECTORY, PORT, TLS_DIRECTORY, TOKEN_VARIABLE } from "./render";

/** The user of OPA's own image. */
const USER = 1000;

/** The engine's Pod. Values pass through unread, so an unknown or secret one affects its own field alone. */
export function renderPodSpec(
  name: pulumi.Input<string>,
  serverArguments: pulumi.Input<string[]>,
  { image = DEFAULT_IMAGE, imagePullSecrets, resources, token, tlsSecretName }: PolicyEngineArgs,
): k8s.types.input.core.v1.PodSpec {
  const tls = tlsSecretName !== undefined;
  const health = { httpGet: { path: "/health", port: "opa", scheme: tls ? "HTTPS" : "HTTP" } };
  return {
    automountServiceAccountToken: false,
    imagePullSecrets,
    securityContext: restrictedPodContext({ runAsUser: USER }),
    containers: [
      {
        name: "opa",
        image,
        args: serverArguments,
        ports: [{ name: "opa", containerPort: PORT }],
        ...(token !== undefined && {
          env: [{ name: TOKEN_VARIABLE, valueFrom: { secretKeyRef: { name, key: "token" } } }],
        }),
        resources,
        readinessProbe: health,
        livenessProbe: { ...health, timeoutSeconds: 5 },
        securityContext: restrictedContainerContext({ readOnlyRootFilesystem: true }),
        volumeMounts: [
          { name: "policies", mountPath: POLICY_DIRECTORY, readOnly: true },
          ...(tls ? [{ name: "tls", mountPath: TLS_DIRECTORY, readOnly: true }] : []),
        ],
      },
    ],
    volumes: [
      { name: "policies", configMap: { name } },
      ...(tls ? [{ name: "tls", secret: { secretName: tlsSecretName } }] : []),
    ],
  };
}
