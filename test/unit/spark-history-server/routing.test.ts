import { needsKubeflowWildcard } from "../../../sdk/components/spark-history-server/hosts";
import { routeWarnings, type Served } from "../../../sdk/components/spark-history-server/warnings";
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

const gatewayApi = { parentRefs: [{ name: "web" }] };
const publicUrl = "https://Spark.example.com:8443";

test.each([
  [{ publicUrl }, ["spark.example.com"]],
  [{ publicUrl, gatewayApi }, ["spark.example.com"]],
  [{ publicUrl, ingress: {} }, ["spark.example.com"]],
  [{ publicUrl: "https://spark.example.com./ui", gatewayApi }, ["spark.example.com"]],
  [{ publicUrl, istio: { hosts: ["*"] } }, ["*"]],
  [{ publicUrl, gatewayApi: { ...gatewayApi, hostnames: ["inner.example"] } }, ["inner.example"]],
  [{ publicUrl, gatewayApi: { ...gatewayApi, hostnames: [] } }, []],
  [{ publicUrl, ingress: { host: "inner.example" } }, ["inner.example"]],
  [{ publicUrl, ingress: { host: "*" } }, [undefined]],
  [{ publicUrl: "http://192.0.2.1:8080", gatewayApi }, undefined],
  [{ publicUrl: "http://[2001:db8::1]", ingress: {} }, [undefined]],
  [{ publicUrl: "http://not_a_name.example", gatewayApi }, undefined],
  [{ publicUrl: "http://localhost:8080" }, ["*"]],
  [{ publicUrl: "http://localhost:8080", gatewayApi }, ["localhost"]],
])("the route of %j is for the hosts %j", async (args, hosts) => {
  const { objects } = await render(args);
  const { spec } = objects.find(({ kind }) => ["VirtualService", "HTTPRoute", "Ingress"].includes(kind));
  expect("ingress" in args ? spec.rules.map(({ host }: any) => host) : (spec.hosts ?? spec.hostnames)).toEqual(hosts);
});

test("an Ingress's certificate is for the host of publicUrl", async () => {
  const { object } = await render({ publicUrl, ingress: { tlsSecretName: "tls" } });
  expect(object("Ingress").spec.tls).toEqual([{ hosts: ["spark.example.com"], secretName: "tls" }]);
});

test.each([
  [{}, true],
  [{ istio: { gateways: ["edge/web", "kubeflow/kubeflow-gateway"] } }, true],
  [{ istio: { gateways: ["edge/web"] } }, false],
  [{ istio: { hosts: ["kf.example"] } }, false],
  [{ path: "/" }, false],
  [{ publicUrl: undefined }, false],
  [{ routing: "ingress" as const }, false],
])("on Kubeflow's gateway, %j must leave the public host to Kubeflow's routes: %s", (args, expected) => {
  const address = { routing: "istio" as const, path: "/spark", publicUrl: "https://kf.example" };
  expect(needsKubeflowWildcard({ ...address, ...args })).toBe(expected);
});

test.each<[Partial<Served>, string[]]>([
  [{}, []],
  [{ path: "/" }, ["istio.hosts"]],
  [{ path: "/", hosts: ["a.example", "*"] }, ["istio.hosts"]],
  [{ path: "/", hosts: ["*.example"] }, []],
  [{ path: "/", routing: "none" }, []],
  [{ path: "/", routing: "ingress" }, ["ingress.host"]],
  [
    { path: "/", routing: "gatewayApi", hosts: [], replicas: 2 },
    ["gatewayApi.hostnames", "gatewayApi.warnWithoutAffinity"],
  ],
  [{ replicas: 2 }, []],
  [{ replicas: 2, routing: "gatewayApi", gatewayApi: { ...gatewayApi, warnWithoutAffinity: false } }, []],
  [{ replicas: 2, routing: "ingress" }, ["ingress.annotations"]],
  [{ replicas: 2, routing: "ingress", annotations: ["nginx.ingress.kubernetes.io/affinity"] }, []],
])("the warnings for %j point to %j", (given, fixes) => {
  const route = { name: "shs", namespace: "team", routing: "istio" as const, path: "/spark", hosts: undefined };
  const warnings = routeWarnings({ ...route, replicas: 1, annotations: [], ...given });
  expect(warnings).toEqual(fixes.map((fix) => expect.stringContaining(fix)));
});
