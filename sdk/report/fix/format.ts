import type { CheckedTarget, ReportedObject } from "../../check/target";
import type { Status } from "../../drift/result";
import { describeRelease, releaseRef } from "../../kube/helm";
import { isCrd, isSecretKind } from "../../kube/kinds";
import { groupKind, valueAt } from "../../kube/object";
import { escapeText } from "../escape";
import { notable, spansClusters, summarize, type Report } from "../report";
import { objectLines } from "../text";
import { editsFor, type Edit } from "./edits";
import { fragmentLines } from "./fragment";
import { PULUMI_YAML, TYPESCRIPT, withSdkKeys, YAML, type Language } from "./languages";

/** What only this format needs to know of an object. It is masked. */
interface Fix {
  edits: Edit[];
  /** The chart's file that a release's object comes from. */
  template?: string;
}

type FixableObject = ReportedObject & { fix?: Fix };

export function fixOf({ verdict, redactor, target }: CheckedTarget): Fix | undefined {
  if (!verdict?.drift.length) return undefined;
  const { object, origin } = target.declaration;
  // The server stores a Secret's `stringData` as `data`.
  const asWritten = (edit: Edit): Edit => {
    const [top, key] = edit.path;
    const isText = top === "data" && typeof key === "string" && valueAt(object, ["stringData", key]) !== undefined;
    return isSecretKind(object) && isText ? { ...edit, path: ["stringData", key] } : edit;
  };
  const template = origin.kind === "release" ? origin.template?.() : undefined;
  return { edits: editsFor(verdict, redactor).map(asWritten), template };
}

/** Where an object's edits are to be made, and how they are written there. */
interface Destination {
  language: Language;
  where: string;
}

const NODE_FILE = /\.[cm]?[jt]sx?$/;
const YAML_FILE = /\.(ya?ml|json)$/;

/** The first that applies decides. */
const DESTINATIONS: ((object: FixableObject, nodeProjects: ReadonlySet<unknown>) => Destination | false | undefined)[] =
  [
    ({ release, fix }) =>
      release && {
        language: YAML,
        where: `change the values of release ${describeRelease(release)}, or ${fix?.template ?? "its chart"}, to render what follows`,
      },
    ({ file, line }) => file !== undefined && { language: YAML, where: `edit ${file}:${line}` },
    ({ sourcePosition: at }) =>
      at?.madeBy !== undefined && {
        // Charts and ConfigFiles have manifests for their input.
        language: NODE_FILE.test(at.file) && !at.madeBy.startsWith("kubernetes:") ? TYPESCRIPT : YAML,
        where: `change the inputs of ${at.madeBy} at ${at.file}:${at.line}, or add a transform, to make what follows`,
      },
    ({ sourcePosition: at }) =>
      at && NODE_FILE.test(at.file) && { language: TYPESCRIPT, where: `edit ${at.file}:${at.line}` },
    ({ sourcePosition: at }) =>
      at && YAML_FILE.test(at.file) && { language: PULUMI_YAML, where: `edit ${at.file}:${at.line}` },
    ({ sourcePosition: at }) =>
      at && { language: YAML, where: `edit ${at.file}:${at.line}, and write this YAML in the program's language` },
    ({ urn }, nodeProjects) =>
      urn !== undefined &&
      nodeProjects.has(projectOf(urn)) && {
        language: TYPESCRIPT,
        where: `edit what makes ${urn}, whose line is not known`,
      },
    ({ urn }) =>
      urn !== undefined && {
        language: YAML,
        where: `edit what makes ${urn}, whose line is not known, and write this YAML in the program's language`,
      },
  ];

function projectOf(urn: string | undefined): string | undefined {
  return urn?.split("::")[1];
}

const ADVICE: Partial<Record<Status, string>> = {
  missing: "To keep it deleted, remove its declaration.",
  undeclared: "To keep it, declare it: plumbline export --undeclared, with the same sources, prints the code.",
};

function adviceOn(object: FixableObject, language: Language, where: string | undefined): string[] {
  const { status, namespace = "", name, fix } = object;
  const say = (text: string | undefined): string[] => language.comment(text === undefined ? [] : [escapeText(text)]);
  if (status !== "drifted") return say(ADVICE[status]);
  if (groupKind(object) === groupKind(releaseRef({ namespace, name })))
    return say(`To keep it, declare the live version, and the values from: helm get values ${name} -n ${namespace}`);
  if (!fix || where === undefined) return [];
  const spelling = isCrd(object) && language !== YAML ? withSdkKeys(language) : language;
  return [...say(`To keep it, ${where}.`), ...fragmentLines(fix.edits, spelling)];
}

/** The change to make in the source, for each object. All else is a comment, so the output of one source is valid code. */
export function formatFix(report: Report): string {
  const style = { color: false, showServer: spansClusters(report.objects), explain: report.explain };
  const inNode = report.objects.filter(({ sourcePosition }) => NODE_FILE.test(sourcePosition?.file ?? ""));
  const nodeProjects = new Set(inNode.map(({ urn }) => projectOf(urn)));
  const objects = notable(report).map((object) => ({
    object,
    destination: DESTINATIONS.map((rule) => rule(object, nodeProjects)).find(Boolean) || undefined,
  }));
  const codeOf = ({ object, destination }: (typeof objects)[number]) =>
    object.status === "drifted" ? destination?.language : undefined;
  // A block of comments alone takes the language of the fragments around it.
  let language =
    objects.map(codeOf).find(Boolean) ?? objects.find((it) => it.destination)?.destination?.language ?? YAML;
  const blocks = objects.map((it, index) => {
    language = codeOf(it) ?? language;
    const lead = index === 0 ? [] : [language.separator];
    return [
      ...lead,
      ...language.comment(objectLines(it.object, style)),
      ...adviceOn(it.object, language, it.destination?.where),
    ];
  });
  const summary = language.comment([summarize(report.objects)]);
  return `${[...blocks.flat(), ...(blocks.length > 0 ? [""] : []), ...summary].join("\n")}\n`;
}
