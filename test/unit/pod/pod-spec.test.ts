import * as pulumi from "@pulumi/pulumi";
import { podSpec } from "../../../sdk/components/pod/pod-spec";
import { valueOf } from "../../support/mocks";

const render = (args: any): any => podSpec(args);
const container = (args: object) => render({ containers: [{ image: "app", ...args }] }).containers[0];
const mounted = (...mounts: object[]) => ({
  containers: mounts.map((it, index) => ({ name: `c${index}`, image: "app", mounts: it })),
});
const mountNames = (spec: any) => spec.containers.map((it: any) => it.volumeMounts.map((mount: any) => mount.name));

test("nothing is imposed", () => {
  expect(render({ containers: [{ image: "app" }] })).toStrictEqual({ containers: [{ name: "main", image: "app" }] });
});

test("a native spec passes through, with fields of a newer Kubernetes too", () => {
  const spec = {
    hostUsers: false,
    fieldOfTheFuture: { a: 1 },
    volumes: [{ name: "v", emptyDir: {} }],
    securityContext: { fsGroup: 0 },
    initContainers: [
      { name: "init", image: "app", restartPolicy: "Always", startupProbe: { exec: { command: ["true"] } } },
    ],
    containers: [
      {
        name: "app",
        image: "app",
        env: [{ name: "A", value: "" }],
        ports: [{ containerPort: 80 }],
        volumeMounts: [{ name: "v", mountPath: "/v" }],
        livenessProbe: { httpGet: { port: "http" } },
      },
    ],
  };
  expect(render(spec)).toEqual(spec);
});

test("env keeps its order and takes every kind of value", () => {
  const key = { name: "db", key: "password" };
  const env = {
    Z: "z",
    A: "$(Z)",
    N: 0,
    B: false,
    E: "",
    SKIP: undefined,
    S: { secretKeyRef: key },
    C: { configMapKeyRef: key },
    IP: { fieldRef: "status.podIP" },
    M: { resourceFieldRef: "limits.memory" },
  };
  expect(container({ env }).env).toEqual([
    { name: "Z", value: "z" },
    { name: "A", value: "$(Z)" },
    { name: "N", value: "0" },
    { name: "B", value: "false" },
    { name: "E", value: "" },
    { name: "S", valueFrom: { secretKeyRef: key } },
    { name: "C", valueFrom: { configMapKeyRef: key } },
    { name: "IP", valueFrom: { fieldRef: { fieldPath: "status.podIP" } } },
    { name: "M", valueFrom: { resourceFieldRef: { resource: "limits.memory" } } },
  ]);
});

test("probes default to the first TCP port", () => {
  const rendered = container({
    ports: { dns: { containerPort: 53, protocol: "UDP" }, http: 8080, admin: 9090 },
    readinessProbe: { httpGet: { path: "/ready" }, periodSeconds: 3 },
    livenessProbe: { tcpSocket: { port: "admin" } },
    startupProbe: { grpc: {} },
  });
  expect(rendered).toEqual({
    name: "main",
    image: "app",
    ports: [
      { name: "dns", containerPort: 53, protocol: "UDP" },
      { name: "http", containerPort: 8080 },
      { name: "admin", containerPort: 9090 },
    ],
    readinessProbe: { httpGet: { path: "/ready", port: 8080 }, periodSeconds: 3 },
    livenessProbe: { tcpSocket: { port: "admin" } },
    startupProbe: { grpc: { port: 8080 } },
  });
});

test("sidecars follow the init containers", () => {
  const spec = render({
    containers: [{ image: "app" }],
    sidecars: [{ name: "proxy", image: "proxy", env: { A: 1 } }],
    initContainers: [{ name: "init", image: "init" }],
  });
  expect(spec.initContainers).toEqual([
    { name: "init", image: "init" },
    { name: "proxy", image: "proxy", env: [{ name: "A", value: "1" }], restartPolicy: "Always" },
  ]);
  expect(spec).not.toHaveProperty("sidecars");
});

describe("mounts", () => {
  test("a generated name does not capture a native mount, whose volume may be a claim template", () => {
    const volumeMounts = [{ name: "data", mountPath: "/var/lib/db" }];
    const spec = render({ containers: [{ image: "db", volumeMounts, mounts: { "/data": { configMap: "seed" } } }] });
    expect(spec.volumes).toEqual([{ name: "data-2", configMap: { name: "seed" } }]);
  });

  test("one source is one volume, however it is spelt", () => {
    const spec = render(
      mounted(
        { "/etc/app": { configMap: "app", readOnly: true } },
        { "/conf": { configMap: { name: "app" }, subPath: "a" } },
      ),
    );
    expect(spec.volumes).toEqual([{ name: "etc-app", configMap: { name: "app" } }]);
    expect(spec.containers.map((it: any) => it.volumeMounts)).toEqual([
      [{ name: "etc-app", mountPath: "/etc/app", readOnly: true }],
      [{ name: "etc-app", mountPath: "/conf", subPath: "a" }],
    ]);
  });

  test("scratch space is shared only by path or by name", () => {
    const emptyDir = {};
    const spec = render(
      mounted(
        { "/a": { emptyDir }, "/b": { emptyDir }, "/c": { name: "work", emptyDir } },
        { "/a": { emptyDir }, "/d": { name: "work" } },
      ),
    );
    expect(mountNames(spec)).toEqual([
      ["a", "b", "work"],
      ["a", "work"],
    ]);
    expect(spec.volumes).toHaveLength(3);
  });

  test("declared volumes are reused, and their names are not taken", () => {
    const volumes = [{ name: "data", persistentVolumeClaim: { claimName: "db" } }];
    const spec = render({
      ...mounted({ "/data": { secret: "tls" }, "/db": { persistentVolumeClaim: "db" } }),
      volumes,
    });
    expect(mountNames(spec)).toEqual([["data-2", "data"]]);
    expect(spec.volumes).toEqual([...volumes, { name: "data-2", secret: { secretName: "tls" } }]);
  });

  test("the order of the map does not matter, and any path gives a valid name", () => {
    const entries = ["/", "/A_b/", "/a/b", `/${"long/".repeat(40)}`].map((path) => [path, { emptyDir: {} }]);
    const spec = render(mounted(Object.fromEntries(entries)));
    expect(render(mounted(Object.fromEntries(entries.toReversed())))).toEqual(spec);
    expect(new Set(mountNames(spec)[0]).size).toBe(4);
    for (const { name } of spec.volumes) expect(name).toMatch(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/);
  });

  test("two Outputs with one value are one volume", async () => {
    const spec = render(
      mounted({ "/a": { configMap: pulumi.output("app") }, "/b": { configMap: Promise.resolve("app") } }),
    );
    expect(await valueOf(spec.volumes)).toEqual([{ name: "a", configMap: { name: "app" } }]);
  });
});

test("the restricted preset yields to the user, and a setting on the Pod is not shadowed", () => {
  const spec = render({
    securityPreset: "restricted",
    securityContext: { runAsNonRoot: false },
    containers: [{ image: "app", securityContext: { capabilities: { add: ["NET_BIND_SERVICE"] } } }],
  });
  expect(spec.securityContext).toEqual({ runAsNonRoot: false, seccompProfile: { type: "RuntimeDefault" } });
  expect(spec.containers[0].securityContext).toEqual({
    allowPrivilegeEscalation: false,
    capabilities: { add: ["NET_BIND_SERVICE"], drop: ["ALL"] },
  });
});

test("an Output at any depth renders as the plain value does", async () => {
  const args = {
    securityPreset: "restricted",
    securityContext: { runAsUser: 1000 },
    volumes: [{ name: "v", emptyDir: {} }],
    sidecars: [{ name: "log", image: "log", mounts: { "/v": { name: "v" } } }],
    containers: [
      {
        image: "app",
        env: { A: 1, B: { fieldRef: "spec.nodeName" }, C: { secretKeyRef: { name: "s", key: "k" } } },
        ports: { http: 80, dns: { containerPort: 53 } },
        mounts: { "/a": { secret: "s" }, "/b": { configMap: { name: "c" } } },
        volumeMounts: [{ name: "v", mountPath: "/v" }],
        readinessProbe: { httpGet: { path: "/" } },
        securityContext: { capabilities: { drop: ["ALL"] } },
      },
    ],
  };
  const wrap = (value: any, depth: number): any => {
    if (depth === 0) return pulumi.output(value);
    if (Array.isArray(value)) return value.map((it) => wrap(it, depth - 1));
    return typeof value === "object"
      ? Object.fromEntries(Object.entries(value).map(([key, it]) => [key, wrap(it, depth - 1)]))
      : value;
  };
  for (let depth = 1; depth <= 7; depth++) expect(await valueOf(render(wrap(args, depth)))).toEqual(render(args));
});

describe("bad arguments", () => {
  test.each([
    [{ image: undefined }, "containers[0].image: is missing"],
    [
      { enviroment: {}, imagePulPolicy: "Always" },
      'imagePulPolicy: is not a known key. Did you mean "imagePullPolicy"?',
    ],
    [{ nodeSelector: {} }, "It belongs to the Pod"],
    [{ env: { A: { secretKeyRef: { name: "s" } } } }, "env.A.secretKeyRef.key: is missing"],
    [{ env: { A: {} } }, "env.A: has none. Give exactly one of secretKeyRef"],
    [{ env: "A=1" }, "env: must be a map"],
    [{ ports: { http: 70000 } }, "ports.http: 70000 is not valid"],
    [{ ports: { HTTP: 80 } }, '"HTTP" is not valid'],
    [{ ports: { a: 80, b: 80 } }, "ports.b: 80 is not valid. ports.a has that port too"],
    [{ mounts: { data: { emptyDir: {} } } }, "absolute path"],
    [{ mounts: { "/a": { configMap: "a", secret: "b" } } }, "has configMap and secret"],
    [
      { mounts: { "/a": { name: "v", secret: "a" }, "/b": { name: "v", secret: "b" } } },
      'mounts["/b"].name: "v" is not valid',
    ],
    [{ readinessProbe: { httpGet: {} } }, "readinessProbe.httpGet.port: is missing"],
    [{ resources: { limits: { memory: "1GB" } } }, 'resources.limits.memory: "1GB" is not valid'],
  ])("%j", (args, message) => {
    expect(() => container(args)).toThrow(message);
  });

  test("all problems come at once", () => {
    const args = {
      containers: [{ image: "a" }, { image: "b" }],
      initContainers: [{ name: "main", image: "c", livenessProbe: { exec: {} } }],
      image: "x",
    };
    expect(() => render(args)).toThrow("podSpec has 4 problems");
  });
});
