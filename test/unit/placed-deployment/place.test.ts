import { place } from "../../../sdk/components/placed-deployment/place";
import { renderPropagation } from "../../../sdk/components/placed-deployment/render-karmada";
import {
  CLUSTER_SELECTOR,
  DEPLOYMENT_PREFERENCES,
  readRules,
  REPLICA_SET_PREFERENCES,
} from "../../../sdk/components/placed-deployment/rules";
import { refuseReusedNames, runningOf } from "../../../sdk/components/placed-deployment/running";
import { refuseSecretPlacement } from "../../../sdk/components/placed-deployment/validate";

const clusters = {
  east: { labels: { region: "us" } },
  west: { labels: { region: "us" }, capacity: 3 },
  paris: { labels: { region: "eu" } },
};
const inRegion = (region: string, operator = "=") => ({
  [CLUSTER_SELECTOR]: JSON.stringify([{ key: "region", operator, values: [region] }]),
});
const prefer = (entries: object, key = DEPLOYMENT_PREFERENCES) => ({ [key]: JSON.stringify({ clusters: entries }) });

function placed(replicas: number, declared: Record<string, string>, fromPolicy = {}) {
  return place("web", { rules: readRules("web", declared, fromPolicy), clusters, replicas, running: {}, key: "" });
}

test("the selector filters, the preferences divide, and each other cluster has a reason", () => {
  expect(placed(4, { ...inRegion("us"), ...prefer({ east: { weight: 1 }, paris: { weight: 1 } }) })).toEqual({
    split: { east: 4 },
    excluded: {
      paris: "the cluster selector needs region In (us), and it has region=eu",
      west: 'the replica preferences list neither it nor "*"',
    },
  });
});

test("a cluster with no replicas gets no Deployment", () => {
  expect(placed(1, prefer({ east: { weight: 2 }, west: { weight: 1 }, paris: {} }))).toEqual({
    split: { east: 1 },
    excluded: { west: "the other clusters take every replica", paris: "its weight is 0" },
  });
});

test("scaling to zero keeps the Deployment in the clusters that would run it", () => {
  expect(placed(0, prefer({ "*": { weight: 1 }, paris: { weight: 0 } })).split).toEqual({ east: 0, west: 0 });
});

test.each([
  [DEPLOYMENT_PREFERENCES, REPLICA_SET_PREFERENCES],
  [REPLICA_SET_PREFERENCES, DEPLOYMENT_PREFERENCES],
])("the program's %s does not escape the policy's %s", (own, policy) => {
  expect(placed(2, prefer({ paris: { weight: 1 } }, own), prefer({ east: { weight: 1 } }, policy)).split).toEqual({
    east: 2,
  });
});

test.each<[number, Record<string, string>, RegExp]>([
  [1, inRegion("asia"), /no cluster is eligible\.\n {2}- east: the cluster selector needs/],
  [1, prefer({}), /no cluster is eligible/],
  [0, prefer({ "*": {} }), /no cluster is eligible/],
  [
    5,
    prefer({ west: { weight: 1 } }),
    /2 of 5 replicas cannot be placed.*\n.*west: takes 3, and its capacity is reached/,
  ],
  [1, { [DEPLOYMENT_PREFERENCES]: "{" }, /deployment-preferences"\]: "\{" is not valid/],
  [1, { "federation.kubernetes.io/cluster-selector": "[]" }, /The placement annotations are/],
  [1, { ...prefer({ east: {} }), ...prefer({ west: {} }, REPLICA_SET_PREFERENCES) }, /differ. Keep one/],
])("%d replicas with %j is an error", (replicas, annotations, message) => {
  expect(() => placed(replicas, annotations)).toThrow(message);
});

test("the recorded share counts before a scaled spec, and an object that is being deleted runs nothing", () => {
  const live = (metadata: object) => ({ apiVersion: "apps/v1", kind: "Deployment", metadata, spec: { replicas: 9 } });
  const annotations = { "plumbline/placed-replicas": "2" };
  const found = [live({ annotations }), live({}), live({ deletionTimestamp: "2026-01-01T00:00:00Z" })].map(runningOf);
  expect(found.map((running) => running?.replicas)).toEqual([2, 9, undefined]);
});

test.each<[string, Record<string, string | undefined>, boolean]>([
  ["nothing has moved", { east: "east", west: undefined }, false],
  ["a cluster is renamed", { east: "virginia" }, false],
  ["a Deployment was copied by hand", { east: "east", west: "east" }, false],
  ["two clusters swap names", { east: "west", west: "east" }, true],
  ["a renamed cluster's name goes to a new one", { west: "east" }, true],
])("when %s, with %j as the recorded names, refusal is %s", (_, recorded, refused) => {
  const running = new Map(Object.entries(recorded).map(([name, placedIn]) => [name, { replicas: 1, placedIn }]));
  const check = expect(() => refuseReusedNames("web", running, clusters));
  (refused ? check : check.not).toThrow("now names another cluster");
});

test.each([
  ["deployment spec", true],
  ["deployment metadata annotations", true],
  ["deployment metadata labels", true],
  ["clusters east labels region", true],
  ["deployment metadata annotations key", false],
  ["deployment spec template", false],
])("a secret at %s is refused: %s", (path, refused) => {
  const check = expect(() => refuseSecretPlacement("web", [path.split(" ")]));
  (refused ? check : check.not).toThrow("is secret");
});

describe("for Karmada", () => {
  const divided = { replicaSchedulingType: "Divided", replicaDivisionPreference: "Weighted" };
  const render = (annotations: Record<string, string>, known?: typeof clusters) =>
    renderPropagation("web", { name: "web", rules: readRules("web", annotations, {}), clusters: known });

  test("no annotations mean an even division over the fleet", () => {
    expect(render({}).spec).toEqual({
      resourceSelectors: [{ apiVersion: "apps/v1", kind: "Deployment", name: "web" }],
      placement: { replicaScheduling: divided },
    });
  });

  test("listed clusters become the affinity and the weights", () => {
    expect(
      render({ ...inRegion("eu", "!="), ...prefer({ west: { weight: 1 }, east: { weight: 2 } }) }).spec.placement,
    ).toEqual({
      clusterAffinity: {
        clusterNames: ["east", "west"],
        labelSelector: { matchExpressions: [{ key: "region", operator: "NotIn", values: ["eu"] }] },
      },
      replicaScheduling: {
        ...divided,
        weightPreference: {
          staticWeightList: [
            { targetCluster: { clusterNames: ["east"] }, weight: 2 },
            { targetCluster: { clusterNames: ["west"] }, weight: 1 },
          ],
        },
      },
    });
  });

  test('"*" weighs the clusters that are not listed', () => {
    const placement: any = render(prefer({ east: { weight: 1 }, "*": { weight: 3 } })).spec.placement;
    expect(placement.clusterAffinity).toBeUndefined();
    expect(placement.replicaScheduling.weightPreference.staticWeightList[1]).toEqual({
      targetCluster: { exclude: ["east"] },
      weight: 3,
    });
  });

  test("given clusters limit the fleet", () => {
    expect(render(inRegion("eu"), clusters)).toMatchObject({
      spec: { placement: { clusterAffinity: { clusterNames: ["paris"] } } },
      excluded: { east: expect.any(String), west: expect.any(String) },
    });
    expect(() => render(inRegion("asia"), clusters)).toThrow("no cluster is eligible");
  });

  test.each([
    [prefer({ east: { weight: 1, minReplicas: 1 } }), "cannot express minReplicas"],
    [prefer({ east: { weight: 1, maxReplicas: 1 } }), "cannot express maxReplicas"],
    [prefer({ east: {} }), "cannot express weight 0"],
    [inRegion("1", ">"), 'cannot express "region Gt"'],
    [prefer({}), "no cluster is eligible"],
  ])("%j is refused", (annotations, message) => {
    expect(() => render(annotations)).toThrow(message);
  });
});
