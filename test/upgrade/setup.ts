import { messageOf } from "../../dev/process";
import { buildRelease, missingReleases } from "../../dev/releases/build";
import { RELEASES } from "../../dev/releases/list";
import setUpCluster from "../support/jest/setup-cluster";

export default async function setUpUpgrade(): Promise<void> {
  try {
    const missing = (await missingReleases()).join(" ");
    if (missing) {
      throw new Error(
        `This checkout lacks a released commit. In a shallow clone, run "git fetch origin ${missing}". ` +
          "A tarball has no history, so clone the repository.",
      );
    }
    for (const { commit } of RELEASES) await buildRelease(commit);
  } catch (error) {
    // Jest would bury the message under a stack trace.
    console.error(`\nCannot set up the upgrade tests. ${messageOf(error)}`);
    process.exit(1);
  }
  await setUpCluster();
}
