import { existsSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { repository, run } from "../../../dev/process";
import { kubernetesPrograms } from "../../../dev/toolchain/conda";
import { transpile } from "../../../dev/transpile";
import { cliPath } from "../../support/cli";
import { testCluster } from "../../support/cluster";
import { Stack, succeeded } from "../../support/stack";
import { as, auditLog, CI, DEVELOPER, ONCALL } from "../audit/support";

const page = readFileSync(path.join(repository, "docs", "incidents.md"), "utf8");

/** Times differ from run to run, and the program runs as JavaScript. */
function comparable(text: string): string {
  return text.replaceAll(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "TIME").replaceAll(/index\.[jt]s:\d+/g, "PLACE");
}

/** The lines of a `diff` block that are there before the change, or after it. */
function side(block: string, sign: "-" | "+"): string {
  const lines = block.split("\n").filter((line) => line.startsWith(sign) || line.startsWith(" "));
  return lines.map((line) => line.slice(1)).join("\n");
}

it("goes from the alert to a quiet preview by the commands of docs/incidents.md, which print what it shows", async () => {
  const cluster = testCluster();
  // So the log begins before the first deployment.
  const namespace = await as(CI).namespace("incident");
  const blocks = [...page.replaceAll(/\bshop\b/g, namespace).matchAll(/^```(\w+)\n(.*?)^```$/gms)];
  let program = blocks[0]![2]!;
  const stack = await Stack.create({ program });
  succeeded(await stack.pulumi(["stack", "rename", "prod"]));
  succeeded(await stack.pulumi(["up", "--yes", "--skip-preview"]));
  symlinkSync(auditLog(), path.join(stack.directory, "audit.log"));

  const outage: [user: string, command: string][] = [
    [ONCALL, "scale deployment web --replicas=6"],
    [DEVELOPER, "set image deployment/web app=web:1.4.1"],
    [ONCALL, "set env deployment/web DEBUG=1"],
    [ONCALL, `create rolebinding emergency --clusterrole=cluster-admin --user=${DEVELOPER}`],
    [DEVELOPER, "create configmap flags --from-literal=checkout=off"],
  ];
  for (const [user, command] of outage) await as(user).kubectl(command.split(" "), { namespace });

  const env = {
    ...stack.env,
    PATH: `${await kubernetesPrograms()}${path.delimiter}${stack.env.PATH}`,
    KUBECACHEDIR: path.join(stack.directory, "cache"),
    NODE: process.execPath,
    CLI: cliPath(),
  };
  const web = () => cluster.get({ apiVersion: "apps/v1", kind: "Deployment", namespace, name: "web" });
  const codes: number[] = [];
  let [printed, template] = ["", {}];
  for (const [, language, block = ""] of blocks.slice(1)) {
    if (language === "text") expect(comparable(printed)).toBe(comparable(block));
    if (language === "diff") {
      expect(program).toContain(side(block, "-"));
      program = program.replace(side(block, "-"), side(block, "+"));
      stack.setProgram(program);
    }
    for (const line of language === "sh" ? block.trim().split("\n") : []) {
      if (line.startsWith("pulumi up")) template = (await web()).spec.template;
      const script = `plumbline() { "$NODE" "$CLI" "$@"; }; ${line}`;
      const finished = await run("sh", ["-c", script], { cwd: stack.directory, env });
      if (!line.startsWith("plumbline diff")) succeeded(finished);
      else codes.push(finished.code!);
      printed = finished.stdout;
      const adopted = path.join(stack.directory, "adopted.ts");
      if (existsSync(adopted)) stack.write({ "adopted.js": transpile(readFileSync(adopted, "utf8"), adopted) });
    }
  }

  expect(codes).toEqual([1, 1, 0]);
  const { spec } = await web();
  expect(spec.replicas).toBe(6);
  expect(spec.template).toEqual(template);
  expect(spec.template.spec.containers).toMatchObject([{ image: "web:1.4.1" }]);
  expect(spec.template.spec.containers[0].env).toBeUndefined();
});
