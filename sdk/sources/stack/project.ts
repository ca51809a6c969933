import { existsSync, readdirSync } from "node:fs";
import { dirname, join, posix, relative, resolve, sep } from "node:path";
import type { SourcePosition } from "../../check/target";
import { readTextFile } from "../../input/text";
import { readYamlFile, type YamlDocument } from "../../input/yaml/yaml";
import { field, isFields, textAt } from "../../kube/object";

// A stack's project serves only to point at a line, so whatever cannot be read is passed over.

const PROJECT_FILES = ["Pulumi.yaml", "Pulumi.yml", "Pulumi.json"];
const NOT_SOURCE = /^(\..*|node_modules|venv|vendor|bin|dist|obj|target|__pycache__)$/;
const SOURCE_FILE = /\.([cm]?[jt]s|py|go|cs|java)$/;
const [PROJECT_LEVELS, SOURCE_LEVELS, MOST_DIRECTORIES, MOST_FILES] = [2, 5, 500, 500];
/** `Chart("web"`, or Go's `NewChart(ctx, "web"`. */
const CALL = /\b(?:New)?([A-Z]\w*)\(\s*(?:ctx,\s*)?["'`]([^"'`\n]+)["'`]/g;

/** A place that declares a resource, by the last part of its type and its name. */
interface Mention extends SourcePosition {
  kind: string;
  name: string;
}

/** A stack's Pulumi project, as it is on this machine. Its files are relative to it. */
export class Project {
  /** Relative to the working directory, with `/`. */
  readonly directory: string;
  readonly isYaml: boolean;
  private sourceFiles?: string[];
  private mentions?: Map<string, SourcePosition | undefined>;

  constructor(
    private readonly path: string,
    private readonly settings: FileDocument,
    workingDirectory: string,
  ) {
    this.directory = relative(workingDirectory, path).split(sep).join("/") || ".";
    this.isYaml = (textAt(settings.value, "runtime") ?? textAt(settings.value, "runtime", "name")) === "yaml";
  }

  /** The file that an absolute path stood for, on the machine that deployed. */
  fileAt(path: string): string | undefined {
    return this.files().findLast((file) => path.endsWith(`/${file}`));
  }

  /** The line that spells out a resource's kind and name, if just one does. */
  lineOf(type: string, name: string): SourcePosition | undefined {
    if (!this.mentions) {
      this.mentions = new Map();
      for (const { kind, name, ...position } of this.isYaml ? this.yamlResources() : this.calls())
        this.mentions.set(`${kind} ${name}`, this.mentions.has(`${kind} ${name}`) ? undefined : position);
    }
    return this.mentions.get(`${kindOf(type)} ${name}`);
  }

  private files(): string[] {
    return (this.sourceFiles ??= walk(this.path, SOURCE_LEVELS).filter((it) => SOURCE_FILE.test(it)));
  }

  private calls(): Mention[] {
    return this.files()
      .slice(0, MOST_FILES)
      .flatMap((file) => {
        const text = attempt(() => readTextFile(join(this.path, file))) ?? "";
        let [line, position] = [1, 0];
        return [...text.matchAll(CALL)].map(({ 1: kind = "", 2: name = "", index }) => {
          line += text.slice(position, index).split("\n").length - 1;
          position = index;
          return { kind, name, file, line };
        });
      });
  }

  private yamlResources(): Mention[] {
    const main = textAt(this.settings.value, "main") ?? ".";
    const program = firstDocument(this.path, [`${main}/Main.json`, `${main}/Main.yaml`]) ?? this.settings;
    const resources = field(program.value, "resources");
    return Object.entries(isFields(resources) ? resources : {}).map(([key, resource]) => ({
      kind: kindOf(textAt(resource, "type") ?? ""),
      name: textAt(resource, "name") ?? key,
      file: program.file,
      line: program.lineOf(["resources", key]),
    }));
  }
}

function kindOf(type: string): string {
  return type.slice(type.lastIndexOf(":") + 1);
}

/** The project with this name: at or above the state's file or the working directory, or else a little below that. */
export function findProject(name: string, stateFile?: string, workingDirectory = "."): Project | undefined {
  const named = (directory: string): Project | [] => {
    const settings = firstDocument(directory, PROJECT_FILES);
    return settings && textAt(settings.value, "name") === name
      ? new Project(directory, settings, workingDirectory)
      : [];
  };
  const starts = [".", stateFile === undefined ? [] : dirname(stateFile)].flat();
  const [above] = starts.flatMap((start) => andAbove(resolve(workingDirectory, start))).flatMap(named);
  if (above) return above;
  const below = walk(workingDirectory, PROJECT_LEVELS).filter((file) => PROJECT_FILES.includes(posix.basename(file)));
  const found = below.map((file) => resolve(workingDirectory, dirname(file))).flatMap(named);
  return found.length === 1 ? found[0] : undefined;
}

function andAbove(directory: string): string[] {
  return dirname(directory) === directory ? [directory] : [directory, ...andAbove(dirname(directory))];
}

/** The files in a directory and some levels below it, the nearest first. */
function walk(root: string, levels: number): string[] {
  const files: string[] = [];
  const queue = [{ directory: ".", level: 0 }];
  for (const { directory, level } of queue) {
    for (const entry of attempt(() => readdirSync(join(root, directory), { withFileTypes: true })) ?? []) {
      const path = posix.join(directory, entry.name);
      if (!entry.isDirectory()) files.push(path);
      else if (level < levels && queue.length < MOST_DIRECTORIES && !NOT_SOURCE.test(entry.name))
        queue.push({ directory: path, level: level + 1 });
    }
  }
  return files;
}

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

type FileDocument = YamlDocument & { file: string };

function firstDocument(directory: string, files: string[]): FileDocument | undefined {
  const file = files.find((it) => existsSync(join(directory, it)));
  if (file === undefined) return undefined;
  const document = attempt(() => readYamlFile(join(directory, file))[0]);
  return document && { ...document, file };
}
