import { RELEASES } from "../../dev/releases/list";
import { testCluster } from "../support/cluster";
import { Stack, succeeded } from "../support/stack";
import { liveOf, markOf, upgradeStory } from "./story";

const cluster = testCluster();

const PROJECT = `
name: test
runtime: yaml
packages:
  plumbline: ./node_modules/pulumi-plumbline/plugin
resources:
  web:
    type: plumbline:Pod
    properties:
      containers:
        - { image: "app:1", env: { MODE: live }, ports: { http: 80 } }
  opa:
    type: plumbline:PolicyEngine
    properties:
      policies: { placement: package kubernetes.placement }
outputs:
  name: \${web.name}
  url: \${opa.url}
`;

describe.each(RELEASES)("a YAML program, deployed with the plugin of $version", ({ commit }) => {
  const story = upgradeStory(commit, {
    async create() {
      const config = { "kubernetes:namespace": await cluster.namespace("upgrade-plugin") };
      return Stack.create({ files: { "Pulumi.yaml": PROJECT }, config });
    },
    async deploy(stack) {
      succeeded(await stack.up());
    },
  });

  it("starts from children that the release guarded", () => {
    expect(markOf(liveOf(story.deployed, "Pod", "web"), "declared")).toBeDefined();
  });
});
