export type { DriftPolicy, IgnoreRule, Mode } from "./drift/policy";
