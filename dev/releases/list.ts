/** Every released commit, oldest first. `npm run test:upgrade` upgrades from each. */
export const RELEASES: readonly { version: string; commit: string }[] = [
  { version: "0.1.0", commit: "425f34d734d038712cd49afc0afa9f96b1f56a3d" },
];
