import { readFileSync } from "node:fs";
import path from "node:path";
import { repository } from "../../../dev/process";
import { Guide } from "../../support/guide";
import { type Block, partsOf, shows } from "../../support/guide-page";

const CONFIG_MAP = `
  import * as k8s from "@pulumi/kubernetes";
  new k8s.core.v1.ConfigMap("app", { metadata: { namespace: "shop", name: "app" }, data: { mode: "safe" } });`;

it("shows the preview that the README's program really gives", async () => {
  const guide = await Guide.create({ stack: true });
  const readme = guide.localize(readFileSync(path.join(repository, "README.md"), "utf8"));
  const [program, preview] = partsOf(readme).filter((part): part is Block => "body" in part);
  guide.write("index.ts", program!.body + CONFIG_MAP);
  await guide.sh("pulumi up --yes --skip-preview && kubectl label configmap app debug=true -n shop");

  const printed = await guide.sh("pulumi preview --diff");
  if (!shows(`...\n${preview!.body}...\n`, printed)) expect(printed).toBe(preview!.body);
});
