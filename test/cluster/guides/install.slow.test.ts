// The guides' runner supplies a ready-made `plumbline`, and this guide is about getting one. So it is run here.
import { readFileSync } from "node:fs";
import path from "node:path";
import { mustRun, repository } from "../../../dev/process";
import { tempDirectory } from "../../support/files";
import { commandsOf, partsOf } from "../../support/guide-page";
import { snapshotRepository } from "../../support/snapshot";

it("gives the command in each of the three ways", async () => {
  const page = readFileSync(path.join(repository, "docs", "guides", "install.md"), "utf8");
  const parts = partsOf(page.replaceAll("/path/to/clone", await snapshotRepository()));
  const ways = parts.flatMap((part) => ("body" in part ? [commandsOf(part.body)] : []));
  expect(ways).toHaveLength(3);

  for (const commands of ways) {
    const [cwd, prefix] = [tempDirectory({ "package.json": "{}" }), tempDirectory()];
    const env = {
      PATH: [path.join(prefix, "bin"), process.env.PATH].join(path.delimiter),
      // The provider's install script calls any `pulumi` on PATH, which must not write to the user's own home.
      PULUMI_HOME: tempDirectory(),
      NODE_ENV: undefined,
      npm_config_prefix: prefix,
      npm_config_prefer_offline: "true",
      npm_config_audit: "false",
    };
    const sh = (command: string) => mustRun("sh", ["-c", command], { cwd, env });
    for (const command of commands) await sh(command);
    const isGlobal = commands.some((command) => command.includes("--global"));
    expect(await sh(`${isGlobal ? "" : "npx --no-install "}plumbline --help`)).toContain("Common tasks");
  }
}, 1_200_000);
