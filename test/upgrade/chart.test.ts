import { RELEASES } from "../../dev/releases/list";
import { testCluster } from "../support/cluster";
import { Stack, succeeded } from "../support/stack";
import { markOf, upgradeStory } from "./story";

const cluster = testCluster();

const program = `
const pulumi = require("@pulumi/pulumi");
require("pulumi-plumbline").guard();
const values = { long: pulumi.secret("long s3cret!"), short: pulumi.secret("pw123") };
const namespace = new pulumi.Config("kubernetes").require("namespace");
new (require("@pulumi/kubernetes").helm.v4.Chart)("chart", { chart: "./chart", namespace, values });`;

const files = {
  "chart/Chart.yaml": "{apiVersion: v2, name: chart, version: 1.0.0}",
  "chart/templates/settings.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  plain: "app:{{ .Values.long }}@db"
  encoded: "app:{{ urlquery .Values.long }}@db"
  short: "app:{{ .Values.short }}@db"`,
};

// A fingerprint leaves a chart's secrets out, and which of them are found differs between versions.
describe.each(RELEASES)("a chart with secret values, deployed with $version", ({ commit }) => {
  const story = upgradeStory(commit, {
    async create() {
      return Stack.create({
        program,
        files,
        config: { "kubernetes:namespace": await cluster.namespace("upgrade-chart") },
      });
    },
    async deploy(stack) {
      succeeded(await stack.up());
    },
  });

  it("starts from a child that has a fingerprint", () => {
    expect(markOf(Object.values(story.deployed.live)[0], "declared")).toBeDefined();
  });
});
