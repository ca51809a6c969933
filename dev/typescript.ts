import path from "node:path";
import ts from "typescript";
import { repository } from "./process";

/** A program with the repository's compiler options. `texts` are more root files, which need not be on disk. */
export function compile(files: string[], texts: Map<string, string> = new Map()): ts.Program {
  const config: unknown = ts.readConfigFile(path.join(repository, "tsconfig.json"), ts.sys.readFile).config;
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, repository);
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => texts.get(file) ?? ts.sys.readFile(file);
  return ts.createProgram([...files, ...texts.keys()], options, host);
}
