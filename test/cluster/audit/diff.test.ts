import { writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { AUDIT_LEVELS, type AuditLevel } from "../../../dev/cluster/audit";
import { run } from "../../../dev/process";
import { atLevel, asLogEntry, jsonLines } from "../../support/audit-events";
import { cliPath, plumbline } from "../../support/cli";
import { testCluster, waitFor } from "../../support/cluster";
import { tempDirectory, uniqueName } from "../../support/files";
import { asAdmin, configMap, deployment, manifestFile, pod, reportOf } from "../cli/support";
import { as, auditLog, checked, CI, DBA, DEVELOPER, eventsWith, ONCALL } from "./support";

const PASSWORD = "correct-horse-battery";
const DEPLOYER = { fieldManager: "helm" };

/** The user, or the list of candidates, by `name` and `name path`. */
function usersIn(objects: any[]): Record<string, unknown> {
  const who = (it: any) => it.user ?? it.candidates?.map((each: any) => each.user);
  const entries = objects.flatMap((object) => [
    ...(["missing", "undeclared"].includes(object.status) ? [[object.name.replace(/-\w{5}$/, "-*"), who(object)]] : []),
    ...object.drift.map((finding: any) => [`${object.name} ${finding.path}`, who(finding)]),
  ]);
  return Object.fromEntries(entries);
}

function fileOf(content: string | Buffer): string {
  const file = path.join(tempDirectory(), "audit.log");
  writeFileSync(file, content);
  return file;
}

async function incident(level: AuditLevel) {
  const namespace = await testCluster().namespace("audit");
  const [ci, oncall, developer, dba] = [as(CI, level), as(ONCALL, level), as(DEVELOPER, level), as(DBA, level)];
  const map = (name: string) => configMap(namespace, name, { a: "1", b: "1" });
  const held = { ...map("held"), metadata: { name: "held", namespace, finalizers: ["example.com/hold"] } };
  const swept = { ...map("swept"), metadata: { name: "swept", namespace, labels: { old: "yes" } } };
  const secret = { ...configMap(namespace, "login", { password: btoa("first-password") }), kind: "Secret" };
  const [web, evicted] = [deployment(namespace, "web"), pod(namespace, "evicted")];
  const objects = [map("shared"), map("pruned"), map("gone"), map("again"), held, swept, secret, web, evicted];
  await Promise.all(objects.map((object) => ci.apply(object, DEPLOYER)));

  const maps = `/api/v1/namespaces/${namespace}/configmaps`;
  const acts = [
    async () => {
      await oncall.patch(map("shared"), { data: { a: "2" } });
      await developer.patch(map("shared"), { data: { b: "2" } });
      await dba.patch(map("shared"), { data: { a: "3" } }, { dryRun: true });
      await expect(dba.patch(map("shared"), { data: { a: "3", "no/key": "" } })).rejects.toThrow("422");
    },
    async () => {
      await oncall.patch(map("pruned"), { data: { a: null } });
      await ci.apply(configMap(namespace, "pruned", { b: "1" }), { fieldManager: "helm", dryRun: true });
    },
    async () => {
      await dba.request("DELETE", `${maps}/gone`, { dryRun: ["All"] });
      await oncall.delete(map("gone"));
    },
    async () => {
      await dba.patch(map("again"), { data: { a: "2" } });
      await dba.delete(map("again"));
      await ci.apply(map("again"), DEPLOYER);
      await developer.patch(map("again"), { data: { a: "2" } });
    },
    async () => {
      await developer.delete(held);
      // With no bodies, only its time tells the first deletion from a later one.
      await sleep(1000);
      await dba.delete(held);
    },
    () => dba.patch(secret, { stringData: { password: PASSWORD } }),
    async () => {
      const assuming = ["--as=break-glass", "--as-group=system:masters"];
      await oncall.kubectl(["scale", "deployment/web", "--replicas=2", ...assuming], { namespace });
    },
    async () => {
      const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: evicted.metadata };
      const target = `${await dba.objectPath(evicted)}/eviction`;
      await dba.request("POST", `${target}?dryRun=All`, eviction);
      await developer.request("POST", target, eviction);
    },
    () => oncall.create(map("created"), { fieldManager: "kubectl-create" }),
    async () => {
      await developer.apply(map("applied"), { fieldManager: "kubectl" });
      await dba.apply(map("applied"), { fieldManager: "kubectl" });
    },
    () =>
      dba.create({ ...map(""), metadata: { generateName: "dump-", namespace } }, { fieldManager: "kubectl-create" }),
  ];
  await Promise.all(acts.map((act) => act()));
  await dba.request("DELETE", `${maps}?labelSelector=old%3Dyes`);
  const args = ["diff", "-f", manifestFile(...objects), "--undeclared", "--kubeconfig", ci.kubeconfig];
  return { namespace, objects, args };
}

const TRUTH = {
  "shared data.a": ONCALL,
  "shared data.b": DEVELOPER,
  "pruned data.a": ONCALL,
  gone: ONCALL,
  "again data.a": DEVELOPER,
  held: DEVELOPER,
  swept: DBA,
  "login data.password": DBA,
  "web spec.replicas": "break-glass",
  evicted: DEVELOPER,
  created: ONCALL,
  applied: DEVELOPER,
  "dump-*": DBA,
};

let incidents: Record<AuditLevel, Awaited<ReturnType<typeof incident>>>;
beforeAll(async () => {
  const all = await Promise.all(AUDIT_LEVELS.map(async (level) => [level, await incident(level)]));
  incidents = Object.fromEntries(all);
});

describe("the API server's own log", () => {
  it.each<[AuditLevel, object]>([
    ["RequestResponse", {}],
    ["Request", {}],
    // A dry run of a delete looks like a real one, so a later deletion by a selector may have been the one.
    ["Metadata", { "shared data.a": [DEVELOPER, ONCALL], "shared data.b": [DEVELOPER, ONCALL], gone: [DBA, ONCALL] }],
  ])("names the users at the level %s", async (level, unsure) => {
    const { objects, stderr, stdout } = await reportOf([...incidents[level].args, "--audit-log", auditLog()]);
    expect(usersIn(objects)).toEqual({ ...TRUTH, ...unsure });
    expect(stderr).toBe("");
    expect(stdout).not.toMatch(new RegExp(`${PASSWORD}|${btoa(PASSWORD)}`));

    const scaling = eventsWith(incidents[level].namespace).find((event) => event.objectRef.subresource === "scale");
    const [finding] = objects.find(({ name }) => name === "web").drift;
    expect(finding).toMatchObject({ impersonatedBy: ONCALL, at: scaling.requestReceivedTimestamp });
  });

  it("changes no verdict, and reads gzip on stdin, overlapping files and broken lines", async () => {
    const { args, namespace } = incidents.RequestResponse;
    const events = eventsWith(namespace);
    const cut = JSON.stringify(events.find((event) => JSON.stringify(event).includes(PASSWORD))).slice(0, -20);
    const file = fileOf(`${cut}\n${jsonLines(events.slice(10))}${cut}`);
    const command = [process.execPath, cliPath(), ...args, "-o", "json", "--audit-log", file, "--audit-log", "-"];
    const packed = fileOf(gzipSync(jsonLines(events.slice(0, 20))));
    const [piped, plain] = await Promise.all([
      run("sh", ["-c", 'cat "$0" | "$@"', packed, ...command], { cwd: tempDirectory() }),
      reportOf(args),
    ]);
    const { objects } = JSON.parse(piped.stdout);
    expect(usersIn(objects)).toEqual(TRUTH);
    expect(piped.stderr).toBe(`warning: ${file}: skipped 2 lines (broken, too long or no audit event).\n`);
    const verdicts = (all: unknown) =>
      JSON.stringify(all, (key, value) => (["user", "impersonatedBy", "at"].includes(key) ? undefined : value));
    expect([piped.code, verdicts(objects)]).toEqual([plain.code, verdicts(plain.objects)]);
  });

  it("names who deleted a Namespace, and not the controller that emptied it", async () => {
    const [cluster, name] = [testCluster(), uniqueName("audit")];
    const objects = [
      { apiVersion: "v1", kind: "Namespace", metadata: { name } },
      configMap(name, "in"),
      configMap(name, "first"),
    ];
    for (const object of objects) await as(CI).apply(object, DEPLOYER);
    await as(DBA).delete(objects[2]);
    await as(ONCALL).delete(objects[0]);
    await waitFor("the sweep", async () => !(await cluster.get(objects[1])));
    const attribute = await checked(objects);
    for (const level of AUDIT_LEVELS) {
      const reported = await attribute(eventsWith(name).map((event) => atLevel(event, level)));
      const first = level === "Metadata" ? [ONCALL, DBA] : DBA;
      expect([level, usersIn(reported)]).toEqual([level, { [name]: ONCALL, in: ONCALL, first }]);
    }
  });
});

describe("a log that lacks the deployments", () => {
  const scale = (replicas: number) => `scale deployment/NAME --replicas=${replicas}`;
  const patch = 'patch deployment/NAME -p {"spec":{"replicas":3}}';
  /** Between two edits, a deployment undoes the first. A last deployment keeps the replicas. */
  const stories: Record<string, [user: string, command: string][]> = {
    scaled: [[ONCALL, scale(3)]],
    stopped: [[ONCALL, scale(0)]],
    rescaled: [ONCALL, DBA].map((user) => [user, scale(3)]),
    repatched: [ONCALL, DBA].map((user) => [user, patch]),
  };
  let attribute: Awaited<ReturnType<typeof checked>>;
  let events: any[];

  beforeAll(async () => {
    const namespace = await as(CI).namespace("unlogged");
    // The administrator's requests are not logged, and an object has its times in whole seconds.
    const deploy = async (object: object) => {
      await sleep(1000);
      await testCluster().apply(object, DEPLOYER);
      await sleep(1000);
    };
    const objects = Object.entries(stories).map(async ([name, edits]) => {
      const object = deployment(namespace, name);
      object.spec.replicas = 2;
      for (const [user, command] of edits) {
        await deploy(object);
        await as(user).kubectl(command.replace("NAME", name).split(" "), { namespace });
      }
      const next = { ...object, spec: { ...object.spec, minReadySeconds: 1 } };
      await deploy({ ...next, spec: { ...next.spec, replicas: undefined } });
      return next;
    });
    attribute = await checked(await Promise.all(objects));
    events = eventsWith(namespace);
  });

  it("names a user only where no deployment can have come between", async () => {
    expect(usersIn(await attribute(events))).toEqual({
      "scaled spec.replicas": ONCALL,
      "stopped spec.replicas": [ONCALL],
      "rescaled spec.replicas": [DBA, ONCALL],
      "repatched spec.replicas": DBA,
    });
  });

  it("gives the true reason for a doubt", async () => {
    const noteOf = async (name: string, log: unknown[]) =>
      (await attribute(log)).find((it) => it.name === name)!.drift[0]!.note;
    const at = events.findLastIndex(
      ({ objectRef }) => objectRef.name === "scaled" && objectRef.subresource === "scale",
    );
    expect(await noteOf("stopped", events)).toContain("does not show which request");
    expect(await noteOf("scaled", events.slice(at))).toContain("may begin after");
    expect(await noteOf("scaled", events.slice(0, at + 1))).toContain("may end before");
  });
});

describe("another log", () => {
  it("names the same users in GKE's form", async () => {
    const { args, namespace } = incidents.RequestResponse;
    const file = fileOf(JSON.stringify(eventsWith(namespace).map(asLogEntry).reverse(), null, 2));
    expect(usersIn((await reportOf([...args, "--audit-log", file])).objects)).toEqual(TRUTH);
  });

  it("names nobody if it is another cluster's", async () => {
    const { args, namespace } = incidents.RequestResponse;
    const events = eventsWith(namespace).filter((event) => event.level !== "Metadata");
    const file = fileOf(jsonLines(events).replace(/"uid":"\w{8}-/g, '"uid":"00000000-'));
    const { objects, stderr } = await reportOf([...args, "--audit-log", file]);
    expect(Object.values(usersIn(objects)).filter(Boolean)).toEqual([]);
    expect(stderr).toContain("Is it that cluster's log?");
  });

  it("keeps a user's name as text, and warns of an empty or cut file", async () => {
    const { args, namespace } = incidents.Request;
    const log = jsonLines(eventsWith(namespace)).replaceAll(DBA, String.raw`x\u001b[2J\nforged`);
    const [empty, cut] = [fileOf(""), fileOf(gzipSync(log).subarray(0, -4))];
    const { code, stdout, stderr } = await asAdmin([...args, "--audit-log", empty, "--audit-log", cut]);
    expect(stdout).toContain(String.raw`by x\u001b[2J\nforged`);
    expect(stderr).toContain(`${empty}: there is no audit event in it.`);
    expect(stderr).toContain(`${cut}: could not be read to its end`);
    expect(code).toBe(1);
  });

  it("is refused before the check if it cannot be read", async () => {
    const directory = tempDirectory();
    const { code, stderr } = await plumbline([
      "diff",
      "--stack",
      "x",
      "--audit-log",
      "no.log",
      "--audit-log",
      directory,
    ]);
    expect(stderr).toContain("no.log: there is no such file");
    expect(stderr).toContain(`${directory}: is a directory`);
    expect(code).toBe(2);
  });
});
