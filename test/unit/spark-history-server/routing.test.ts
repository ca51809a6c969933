import { valueOf } from "../../support/mocks";
import { applyRoute, propertiesOf, render } from "../../support/spark-history-server";

const CASES = [
  ["/sparkhistory/team", "/"],
  ["/sparkhistory/team/", "/"],
  ["/sparkhistory/team/history/app/jobs/", "/history/app/jobs/"],
  ["/sparkhistory/team-b", undefined],
  ["/sparkhistory/team-b/history/app", undefined],
  ["/sparkhistory/teams/", undefined],
] as const;

test("the VirtualService strips its own path from Kubeflow's gateway, and captures no other", async () => {
  const route = (await render()).object("VirtualService");
  expect(route.spec).toMatchObject({
    hosts: ["*"],
    gateways: ["kubeflow/kubeflow-gateway"],
    http: [{ route: [{ destination: { host: "shs.team.svc.cluster.local", port: { number: 18080 } } }] }],
  });
  expect(CASES.map(([path]) => [path, applyRoute(route, path)])).toEqual(CASES);
});

test("so does the Ingress, by ingress-nginx's rules", async () => {
  const { metadata, spec } = (await render({ ingress: {} })).object("Ingress");
  const pattern = new RegExp(`^${spec.rules[0].http.paths[0].path}`);
  const target = metadata.annotations["nginx.ingress.kubernetes.io/rewrite-target"];
  expect(CASES.map(([path]) => [path, pattern.test(path) ? path.replace(pattern, target) : undefined])).toEqual(CASES);
});

test("an HTTPRoute replaces the Istio objects", async () => {
  const gatewayApi = { parentRefs: [{ name: "web", namespace: "edge" }], hostnames: ["spark.example.com"] };
  const { objects, object } = await render({ gatewayApi, path: "/spark/" });
  expect(objects.map(({ kind }) => kind).sort()).toEqual(["Deployment", "HTTPRoute", "Service"]);
  expect(object("HTTPRoute").spec).toMatchObject({
    ...gatewayApi,
    rules: [
      {
        matches: [{ path: { type: "PathPrefix", value: "/spark" } }],
        filters: [{ urlRewrite: { path: { replacePrefixMatch: "/" } } }],
        backendRefs: [{ name: "shs", port: 18080 }],
      },
    ],
  });
});

test("Istio's settings reach the route, and the EnvoyFilter can be left out", async () => {
  const istio = { gateways: ["edge/web"], hosts: ["a.example"], clusterDomain: "corp", envoyFilter: false };
  const { object, value } = await render({ istio: { ...istio, version: "v1beta1" } });
  expect(object("VirtualService")).toMatchObject({
    apiVersion: "networking.istio.io/v1beta1",
    spec: {
      gateways: ["edge/web"],
      hosts: ["a.example"],
      http: [{ route: [{ destination: { host: "shs.team.svc.corp" } }] }],
    },
  });
  expect(value.envoyFilter).toBeUndefined();
});

test.each([
  [
    { publicUrl: "https://kf.example/" },
    "https://kf.example/sparkhistory/team",
    "/sparkhistory/team",
    "https://kf.example",
  ],
  [{ publicUrl: "https://kf.example:8443/ui/" }, "https://kf.example:8443/ui", "/ui", "https://kf.example:8443"],
  [{ namespace: "history", path: "/spark" }, "/spark", "/spark", "/"],
  [{ path: "/" }, "/", undefined, undefined],
  [{ ingress: { host: "s.example" }, path: "/" }, "http://s.example", undefined, undefined],
  [
    { ingress: { host: "s.example", tlsSecretName: "tls" }, path: "/s" },
    "https://s.example/s",
    "/s",
    "https://s.example",
  ],
  [{ routing: "none" as const }, "http://shs.team.svc:18080", undefined, undefined],
])("%j is served at %s", async (args, url, base, redirect) => {
  const { object, value } = await render(args);
  const properties = propertiesOf(object("Deployment"));
  expect(await valueOf(value.url)).toBe(url);
  expect([properties["spark.ui.proxyBase"], properties["spark.ui.proxyRedirectUri"]]).toEqual([base, redirect]);
});

test("without routing there is only a Deployment and a Service", async () => {
  const { objects } = await render({ routing: "none" });
  expect(objects.map(({ kind }) => kind).sort()).toEqual(["Deployment", "Service"]);
});
