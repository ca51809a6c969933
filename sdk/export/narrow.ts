import { TOKEN } from "../drift/form/admitted";
import { outermost, without, type Omission } from "../drift/form/omissions";
import type { Basis } from "../drift/form/rule";
import type { KubeObject } from "../kube/object";
import { overlaps } from "../kube/path";
import type { Gaps } from "./gaps";

/** What the cluster would make of a manifest. Undefined if it does not say. */
export type Trial = (form: KubeObject) => Promise<Gaps | undefined>;

interface Attempt {
  omissions: Omission[];
  form: KubeObject;
  gaps: Gaps;
}

/** From the shortest manifest to the fullest. A webhook's additions may work only all together, or not at all. */
const STAGES: Basis[][] = [
  ["assigned", "default", "admitted", "suspected"],
  ["assigned", "default", "admitted"],
  ["assigned"],
];

/** The shortest manifest from which the cluster makes the live object, or else the one that comes closest. */
export async function narrow(live: KubeObject, omissions: Omission[], trial: Trial): Promise<Attempt | undefined> {
  const stages = STAGES.map((bases) => omissions.filter(({ basis }) => bases.includes(basis)));
  const distance = ({ gaps }: Attempt): number => gaps.lost.length + gaps.added;
  let best: Attempt | undefined;
  for (const stage of stages.filter(({ length }, index) => length !== stages[index - 1]?.length)) {
    const attempt = await keepWhatIsLost(live, stage, trial);
    if (attempt && (best === undefined || distance(attempt) < distance(best))) best = attempt;
    if (best && distance(best) === 0) break;
  }
  return best;
}

async function keepWhatIsLost(live: KubeObject, omissions: Omission[], trial: Trial): Promise<Attempt | undefined> {
  const form = without(live, omissions);
  const gaps = await trial(form);
  if (gaps === undefined) return undefined;
  const wrong = new Set(
    outermost(omissions).filter(
      ({ basis, place }) => basis !== "assigned" && gaps.lost.some((lost) => overlaps(lost, place.location)),
    ),
  );
  if (wrong.size === 0) return { omissions, form, gaps };
  // The token's mounts name its volume, so neither can stay without the other.
  const keepsToken = [...wrong].some(({ reason }) => reason === TOKEN);
  const rest = omissions.filter((omission) => !wrong.has(omission) && !(keepsToken && omission.reason === TOKEN));
  return keepWhatIsLost(live, rest, trial);
}
