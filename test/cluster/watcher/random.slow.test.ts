import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { ignoring } from "../../../dev/cluster/api";
import { plumbline } from "../../support/cli";
import { testCluster, waitFor } from "../../support/cluster";
import { type Exchange, reset, status } from "../../support/fault-proxy";
import { configMap, deployed, deployment, label, manifests, stopAll } from "./support";

afterEach(stopAll);

const STEPS = 120;
const GONE = `${JSON.stringify({ type: "ERROR", object: { kind: "Status", reason: "Expired", code: 410 } })}\n`;

/** What makes one event differ from the last. */
const gistOf = ({ status, drift }: any) => JSON.stringify([status, drift.map((it: any) => [it.path, it.live, it.by])]);

it.each([1, 2, 3, 4])(
  "ends as `diff` does and repeats nothing, through random edits and faults (seed %d)",
  async (seed) => {
    const cluster = testCluster();
    const namespace = await cluster.namespace("random");
    const declare = (index: number, version: number): any =>
      index % 2
        ? deployment(namespace, `o${index}`, `app:${version}`)
        : configMap(namespace, `o${index}`, { version: `${version}` });
    const objects = Array.from({ length: 12 }, (_, index) => declare(index, 0));
    const { watch, proxy, apply, write, cwd } = await deployed(objects);
    const streams = new Set<Exchange["response"]>();
    let outage: ((exchange: Exchange) => unknown) | undefined;
    proxy.inject(/./, (exchange) => {
      if (outage) return outage(exchange);
      if (exchange.request.path.includes("watch=true")) streams.add(exchange.response);
      exchange.forward();
    });
    const watching = watch(["--undeclared"], { PLUMBLINE_REQUEST_TIMEOUT: "6" });
    await watching.until("ready");

    const endStreams = (end: (response: Exchange["response"]) => unknown) => {
      for (const response of streams) if (response.headersSent && !response.writableEnded) end(response);
      streams.clear();
    };
    const fail = (fault: typeof outage) => {
      outage = fault;
      endStreams((it) => it.destroy());
      setTimeout(() => (outage = undefined), 2500);
    };
    const quietly = (write: Promise<unknown>) => write.catch(ignoring(404, 409));
    const edits: ((index: number, step: number) => unknown)[] = [
      (i, step) => quietly(cluster.patch(objects[i], label(`k${step % 3}`, `v${step}`))),
      (i, step) => quietly(cluster.patch(objects[i], label(`k${step % 3}`, null))),
      (i) => quietly(cluster.patch(objects[i], i % 2 ? { spec: { minReadySeconds: 5 } } : { data: null })),
      (i) => cluster.delete(objects[i]),
      (i) => apply(objects[i]),
      (i, step) => {
        objects[i] = declare(i, step);
        write("app/all.yaml", manifests(objects));
        return apply(objects[i]);
      },
      (i) => quietly(cluster.create(configMap(namespace, `stray${i % 4}`), { fieldManager: "kubectl-create" })),
      (i) => cluster.delete(configMap(namespace, `stray${i % 4}`)),
    ];
    const faults = [
      () => endStreams((it) => it.destroy()),
      () => endStreams((it) => it.on("error", () => undefined).end(GONE)),
      // The stream stays open, and nothing more of it arrives.
      () => endStreams((it) => Object.assign(it, { write: () => true, end: () => it })),
      () => fail(reset),
      () => fail(status(503, "ServiceUnavailable")),
      () => fail(status(429, "TooManyRequests")),
    ];
    const steps = fc.sample(fc.tuple(fc.nat(99), fc.nat(999), fc.nat(11), fc.nat(300)), {
      seed,
      numRuns: STEPS,
      unbiased: true,
    });
    for (const [step, [chance, choice, index, pause]] of steps.entries()) {
      await (chance < 8 ? faults[choice % faults.length]() : edits[choice % edits.length](index, step + 1));
      await sleep(pause);
    }

    const env = { KUBECONFIG: cluster.kubeconfig };
    const { objects: reported } = JSON.parse(
      (await plumbline(["diff", "-f", "app", "--undeclared", "-o", "json"], { cwd, env })).stdout,
    );
    const expected = Object.fromEntries(
      reported.filter((it: any) => it.status !== "clean").map((it: any) => [it.name, gistOf(it)]),
    );
    const replay = () => {
      const told: Record<string, string> = {};
      for (const { event, object } of watching.events.filter((it) => it.object)) {
        if (event === "drift") expect([object.name, gistOf(object)]).not.toEqual([object.name, told[object.name]]);
        else expect(Object.keys(told)).toContain(object.name);
        if (event === "drift") told[object.name] = gistOf(object);
        else Reflect.deleteProperty(told, object.name);
      }
      return told;
    };
    const isHealthy = () => watching.events.findLast(({ object }) => !object).event !== "error";
    await waitFor("the watcher", () => expect(replay()).toEqual(expected) ?? isHealthy(), 90).catch(() => undefined);
    expect(replay()).toEqual(expected);
    expect(isHealthy()).toBe(true);
    expect(watching.events.length).toBeGreaterThan(10);
    expect(proxy.requests.filter((it) => it.write)).toEqual([]);
  },
);
