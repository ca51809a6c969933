// Prints the released commits that this checkout lacks, one a line.
import { script } from "../process";
import { missingReleases } from "./build";

script(async () => {
  for (const commit of await missingReleases()) console.log(commit);
});
