import { plumbline } from "../../support/cli";
import { testCluster } from "../../support/cluster";
import { configMap, deployed, deployment, label, stopAll } from "./support";

afterEach(stopAll);

it("tells each change of an object's findings once, from one list, and writes nothing", async () => {
  const cluster = testCluster();
  const namespace = await cluster.namespace("watch");
  const [app, early, web] = [configMap(namespace, "app"), configMap(namespace, "early"), deployment(namespace, "web")];
  const login = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { namespace, name: "login" },
    stringData: { word: "one" },
  };
  const { cwd, proxy, watch, apply } = await deployed([app, early, web, login]);
  await cluster.patch(early, label("before"));
  const watching = watch();
  expect(await watching.next(2)).toEqual(["ready", "drift ConfigMap early metadata.labels.before"]);

  await cluster.patch(web, label("added"));
  expect(await watching.next()).toEqual(["drift Deployment web metadata.labels.added"]);
  const report = JSON.parse(
    (await plumbline(["diff", "-f", "app", "-o", "json"], { cwd, env: { KUBECONFIG: proxy.kubeconfig() } })).stdout,
  );
  expect(watching.events.at(-1).object).toEqual(report.objects.find((it: any) => it.name === "web"));

  // The status of an object that has drifted, and a bystander, cost neither a request nor an event.
  const status = (collisionCount: number) =>
    cluster.patch(
      web,
      { status: { collisionCount } },
      { subresource: "status", fieldManager: "kube-controller-manager" },
    );
  await status(1);
  await cluster.patch(app, { data: { color: null } });
  expect(await watching.next()).toEqual(["drift ConfigMap app data.color"]);
  const writes = proxy.requests.filter(({ write }) => write);
  proxy.clear();
  for (const count of [2, 3, 4]) await status(count);
  await cluster.create(configMap(namespace, "bystander"));
  await apply(app);
  expect(await watching.next()).toEqual(["resolved ConfigMap app"]);
  expect(proxy.seen(({ path }) => !path.includes("watch=true"))).toEqual([]);

  // Both values are masked alike, and each is an edit.
  for (const word of ["second-s3cret-word", "third-s3cret-word"]) {
    await cluster.patch(login, { stringData: { word } });
    expect(await watching.next()).toEqual(["drift Secret login data.word"]);
  }
  await cluster.patch(app, { data: { pasted: "third-s3cret-word" } });
  expect(await watching.next()).toEqual(["drift ConfigMap app data.pasted"]);
  await cluster.delete(early);
  expect(await watching.next()).toEqual(["drift ConfigMap early missing"]);

  expect(await watching.stop()).toBe(0);
  expect(watching.stdout + watching.stderr).not.toMatch(/s3cret|czNjcmV0|MzY3Jld|zM2NyZX/);
  expect([...writes, ...proxy.requests.filter(({ write }) => write)]).toEqual([]);
  expect(proxy.seen(/limit=/)).toEqual([]);
});

it("lists again after a 410 inside a stream, and finds what the stream has lost", async () => {
  const cluster = testCluster();
  const namespace = await cluster.namespace("watch");
  const [told, edited, deleted] = ["told", "edited", "deleted"].map((name) => configMap(namespace, name));
  const { proxy, watch } = await deployed([told, edited, deleted]);
  await cluster.patch(told, label("old"));
  let stream: any;
  proxy.inject(/configmaps\?watch=true/, ({ response }) => (stream = response).writeHead(200).flushHeaders(), 1);
  const watching = watch();
  expect(await watching.next(2)).toEqual(["ready", "drift ConfigMap told metadata.labels.old"]);

  await Promise.all([cluster.patch(edited, label("new")), cluster.delete(deleted)]);
  const object = {
    kind: "Status",
    status: "Failure",
    message: "too old resource version",
    reason: "Expired",
    code: 410,
  };
  stream.end(`${JSON.stringify({ type: "ERROR", object })}\n`);
  expect((await watching.next(2)).sort()).toEqual([
    "drift ConfigMap deleted missing",
    "drift ConfigMap edited metadata.labels.new",
  ]);
});
