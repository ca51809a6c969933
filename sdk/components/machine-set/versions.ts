/** What a pool's machines boot. A part is undefined if it is not given, or not known. */
export interface Boot {
  version?: string;
  image?: string;
}

interface Version {
  text: string;
  major: number;
  minor: number;
  patch: number;
  prerelease?: string;
}

function parse(text = ""): Version | undefined {
  const [, major, minor, patch, prerelease] = /^v?(\d+)\.(\d+)\.(\d+)(?:-([^+]+))?/.exec(text) ?? [];
  if (major === undefined) return undefined;
  return { text, major: Number(major), minor: Number(minor), patch: Number(patch), prerelease };
}

function compare(a: Version, b: Version): number {
  const byPrerelease =
    a.prerelease && b.prerelease
      ? a.prerelease.localeCompare(b.prerelease, "en", { numeric: true })
      : Number(!a.prerelease) - Number(!b.prerelease);
  return a.major - b.major || a.minor - b.minor || a.patch - b.patch || byPrerelease;
}

const RULES: Record<string, (change: { from: Version; to: Version; keepsImage: boolean }) => string | false> = {
  downgrade: ({ from, to }) =>
    compare(to, from) < 0 &&
    "which is a downgrade. Check that the control plane and the workloads allow the older one.",
  skippedMinor: ({ from, to }) =>
    (to.major - from.major || to.minor - from.minor - 1) > 0 &&
    "which skips a minor version. A node must not be newer than the control plane, which takes one at a time.",
  sameImage: ({ keepsImage }) =>
    keepsImage &&
    "on the same image, so new machines would still have the old kubelet. Give an image that was built for the new version.",
};

/** Warnings of a change of version that is probably not meant. */
export function versionWarnings(before: Boot, after: Boot): string[] {
  const [from, to] = [parse(before.version), parse(after.version)];
  if (from === undefined || to === undefined || from.text === to.text) return [];
  const keepsImage = before.image !== undefined && before.image === after.image;
  return Object.values(RULES)
    .flatMap((rule) => rule({ from, to, keepsImage }) || [])
    .map((problem) => `version.version goes from ${from.text} to ${to.text}, ${problem}`);
}
