import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { run } from "../../../dev/process";
import { condaProgram } from "../../../dev/toolchain/conda";
import type { KubeObject } from "../../../sdk/kube/object";
import { readDecision } from "../../../sdk/policy/decision";
import { endpointOf } from "../../../sdk/policy/endpoint";
import { readPolicy } from "../../../sdk/policy/opa-client";
import { placesRead, type Policy } from "../../../sdk/policy/rego/dependence";
import { maskedPlaces, redact } from "../../../sdk/secrets/redact-object";
import { tempDirectory } from "../../support/files";
import { DATA, LIBRARY, policy, secretBearer } from "./generated-policies";
import { startOpa } from "./opa";

/** Modules by package, without those that OPA's type checker refuses. */
async function wellTyped(sources: string[]): Promise<[string, string][]> {
  const modules = sources.map((rules, i): [string, string] => [`p${i}`, `package p${i}\nimport data.lib\n${rules}`]);
  const files = Object.fromEntries([...modules, ["lib", LIBRARY]].map(([name, source]) => [`${name}.rego`, source]));
  const { stderr } = await run(await condaProgram("opa"), ["check", "--max-errors=-1", tempDirectory(files)]);
  const accepted = modules.filter(([name]) => !stderr.includes(`${name}.rego`));
  expect(accepted.length).toBeGreaterThan(modules.length / 2);
  return accepted;
}

/**
 * Wherever no masked place is said to be read, a real OPA must decide the masked object as it does the real one.
 * The counts show that the cases could have told: many pass, and many of the others are decided otherwise.
 */
export async function expectMasksToChangeNothing(seed: number, size: { policies: number; objects: number }) {
  const modules = await wellTyped(fc.sample(policy, { seed, numRuns: size.policies }));
  const opa = await startOpa({ policies: { lib: LIBRARY, ...Object.fromEntries(modules) }, data: DATA });
  const counts = { all: 0, unread: 0, differing: 0 };
  try {
    const { rules } = (await readPolicy(endpointOf({ url: `${opa.origin}/v1/data/lib` }))) as Policy;
    for (const [index, [name, source]] of modules.entries()) {
      const outcome = async (input: KubeObject) => {
        const reply = await endpointOf({ url: `${opa.origin}/v0/data/${name}` }).post(input);
        if (reply.text.includes("eval_conflict_error")) return "conflict";
        const { errors, annotations } = readDecision("v0", reply);
        return errors.length > 0 ? "denied" : annotations;
      };
      for (const sample of fc.sample(secretBearer, { seed: seed + index, numRuns: size.objects })) {
        const object = sample.object as unknown as KubeObject;
        const masked = maskedPlaces(object, sample.secrets);
        const [real, shown] = await Promise.all([outcome(object), outcome(redact(object, masked).object)]);
        // Rules that conflict, as over two containers of one name, give no decision to compare.
        if (real === "conflict" || shown === "conflict") continue;
        const isUnread = placesRead({ rules, decision: [name] }, object, masked).length === 0;
        const context = `${source}\n${JSON.stringify(sample)}`;
        if (isUnread) expect([context, shown]).toEqual([context, real]);
        counts.all++;
        counts.unread += Number(isUnread);
        counts.differing += Number(!isDeepStrictEqual(real, shown));
      }
    }
  } finally {
    await opa.stop();
  }
  expect(counts.unread).toBeGreaterThan(counts.all / 2);
  expect(counts.differing).toBeGreaterThan(counts.all / 50);
}
