import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { policyRun, refuseTwins } from "../../policy/run";
import { checkArguments } from "../common/arguments";
import { checksum, secretChecksum } from "../common/checksums";
import { childOptions } from "../common/children";
import type { PolicyEngineArgs } from "./args";
import { filesOf } from "./files";
import { PORT, renderArguments } from "./render";
import { renderPodSpec } from "./render-pod";
import { policyEngineCheck } from "./validate";

/** Open Policy Agent with Rego policies and cluster data. The scheduling policy is not asked about its children. */
export class PolicyEngine extends pulumi.ComponentResource {
  /** The decision's address inside the cluster. It resolves once the engine has rolled out. */
  readonly url: pulumi.Output<string>;
  /** The name of its Service, Deployment and ConfigMap. */
  readonly serviceName: pulumi.Output<string>;
  /** The namespace of its objects, which can serve as `policyNamespace`. */
  readonly namespace: pulumi.Output<string>;

  constructor(name: string, args: PolicyEngineArgs, opts?: pulumi.ComponentResourceOptions) {
    const subject = `PolicyEngine ${JSON.stringify(name)}`;
    super(
      "plumbline:index:PolicyEngine",
      name,
      {},
      pulumi.mergeOptions(opts, { transformations: [refuseTwins(subject)] }),
    );
    const checked = checkArguments<PolicyEngineArgs>(subject, { ...args, name: args?.name ?? name }, policyEngineCheck);
    const { name: objectName = name, namespace, token, tlsSecretName } = checked;
    // The engine cannot be asked about itself before it exists, or when a bad policy has to be replaced.
    const exempt = policyRun().reviewedBy(this, async () => ({}));
    const after = (...dependsOn: pulumi.Resource[]) => childOptions(this, { dependsOn, transforms: exempt });

    const selector = { "app.kubernetes.io/name": "opa", "app.kubernetes.io/instance": objectName };
    const metadata = { name: objectName, namespace, labels: selector };
    const files = filesOf(checked);
    const serverArguments = pulumi.output(checked.regoVersion).apply((regoVersion) =>
      renderArguments({
        files: Object.keys(files),
        needsToken: token !== undefined,
        tls: tlsSecretName !== undefined,
        regoVersion,
      }),
    );

    const home = checked.createNamespace
      ? [new k8s.core.v1.Namespace(`${name}-namespace`, { metadata: { name: namespace } }, after())]
      : [];
    const mounted: pulumi.Resource[] = [
      new k8s.core.v1.ConfigMap(`${name}-policies`, { metadata, data: files }, after(...home)),
    ];
    // New policies delete that ConfigMap for a moment, in which `policyNamespace` would otherwise switch the policy off.
    const marker = { ...metadata, name: pulumi.interpolate`${objectName}-in-force` };
    new k8s.core.v1.ConfigMap(`${name}-in-force`, { metadata: marker }, after(...home));
    if (token !== undefined) {
      mounted.push(new k8s.core.v1.Secret(`${name}-token`, { metadata, stringData: { token } }, after(...home)));
    }
    // OPA reads its files and its token once, so a change has to replace the Pods.
    const annotations = {
      "plumbline/policies-checksum": pulumi.output(files).apply(checksum),
      ...(token !== undefined && { "plumbline/token-checksum": secretChecksum(token, metadata) }),
    };
    const template = {
      metadata: { labels: selector, annotations },
      spec: renderPodSpec(objectName, serverArguments, checked),
    };
    const deployment = new k8s.apps.v1.Deployment(
      name,
      { metadata, spec: { replicas: checked.replicas ?? 1, selector: { matchLabels: selector }, template } },
      after(...mounted),
    );
    const service = new k8s.core.v1.Service(
      `${name}-service`,
      {
        metadata,
        spec: { type: checked.serviceType, selector, ports: [{ name: "opa", port: PORT, targetPort: "opa" }] },
      },
      after(deployment),
    );

    this.serviceName = service.metadata.name;
    this.namespace = service.metadata.namespace;
    const scheme = tlsSecretName === undefined ? "http" : "https";
    const decision = checked.decision ?? "kubernetes/placement";
    const url = pulumi.interpolate`${scheme}://${objectName}.${this.namespace}.svc:${PORT}/v1/data/${decision}`;
    // An ID is unknown until its object exists, so a first preview defers its decisions instead of failing.
    this.url = pulumi.all([url, service.id, pulumi.output(namespace)]).apply(([address]) => address);
    this.registerOutputs({ url: this.url, serviceName: this.serviceName, namespace: this.namespace });
  }
}
