import { posix } from "node:path";
import { unescape } from "node:querystring";
import type { SourcePosition } from "../../check/target";
import { listAt, textAt, type Fields } from "../../kube/object";
import type { Project } from "./project";

// Pulumi stores the call that registered each resource, and the calls around it, as `project:///index.ts#12,5`. It has
// none of the user's for a YAML program, a provider's component, an `apply` or the top level of an ES module.

const FRAME = /^project:\/\/\/(.+)#([1-9]\d*)(?:,\d+)?$/;
/** Packages of Node.js, Python and Go, Node's own modules, and code that has no file. */
const NOT_THE_USERS = /(^|\/)(node_modules|site-packages|dist-packages)\/|@v\d|(^|\/)node:|[<>]/;
const PULUMIS_SDK = /(^|\/)(@pulumi|pulumi_kubernetes)\//;

function parseFrame(frame: unknown, project: Project | undefined): SourcePosition | undefined {
  const [, encoded = "", line] = FRAME.exec(textAt(frame, "sourcePosition") ?? "") ?? [];
  const path = unescape(encoded);
  // Inside an ES module, the path is a URL that was taken for a file's name.
  const url = /(?:^|\/)file:(\/.*)/.exec(path)?.[1];
  const file = url === undefined || NOT_THE_USERS.test(url) ? path : project?.fileAt(unescape(url));
  return file ? { file, line: Number(line) } : undefined;
}

/** `types` has those of the resource's parents, and then its own. */
function parseUrn({ urn }: Fields): { project: string; types: string[]; name: string } {
  const [, project = "", types = "", ...name] = String(urn).split("::");
  return { project, types: types.split("$"), name: name.join("::") };
}

/** A file outside the project is a monorepo's own, unless it is a linked copy of this library or a plugin's Go source. */
function isUsers({ file }: SourcePosition, resource: Fields): boolean {
  if (NOT_THE_USERS.test(file)) return false;
  if (!file.startsWith("../")) return true;
  return (
    !/\.(go|s)$/.test(file) &&
    !parseUrn(resource)
      .types.slice(0, -1)
      .some((type) => type.startsWith("plumbline:"))
  );
}

/** The innermost call in the user's own code. */
function storedPosition(resource: Fields, project: Project | undefined): SourcePosition | undefined {
  const frames = [resource, ...listAt(resource, "stackTrace")].flatMap((frame) => parseFrame(frame, project) ?? []);
  const depth = frames.findIndex((frame) => isUsers(frame, resource));
  const position = frames[depth];
  if (!position || frames.slice(0, depth).every(({ file }) => PULUMIS_SDK.test(file))) return position;
  return { ...position, madeBy: parseUrn(resource).types.at(-2) ?? "a library" };
}

/**
 * Finds the line of the user's own program that leads to each resource of a stack.
 * @param projectNamed finds the project. Without one, a file stays relative to it, and not to the working directory
 */
export function positionsIn(
  resources: readonly Fields[],
  projectNamed: (name: string) => Project | undefined,
): (resource: Fields) => SourcePosition | undefined {
  const components = new Map(
    resources.filter(({ custom, type }) => !custom && type !== "pulumi:pulumi:Stack").map((it) => [it.urn, it]),
  );
  const project = resources[0] && projectNamed(parseUrn(resources[0]).project);

  function ownPosition(resource: Fields): SourcePosition | undefined {
    const { types, name } = parseUrn(resource);
    const stored = project?.isYaml ? undefined : storedPosition(resource, project);
    // A component's main child has its name, and can have its kind.
    const isChild = components.has(resource.parent) && /^(plumbline|kubernetes):/.test(types.at(-2) ?? "");
    if (stored || isChild) return stored;
    return project?.lineOf(String(resource.type), name) ?? project?.lineOf("CustomResource", name);
  }

  return (resource) => {
    const lineage = new Set([resource]);
    for (const each of lineage) {
      const position = ownPosition(each);
      if (position) {
        const file = posix.join(project?.directory ?? "", position.file);
        return { ...position, file, ...(each !== resource && { madeBy: String(each.type) }) };
      }
      lineage.add(components.get(each.parent) ?? each);
    }
    return undefined;
  };
}
