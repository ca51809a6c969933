import { isFields, type Fields } from "../../kube/object";
import { restrictedContainerContext, restrictedPodContext } from "../common/restricted";
import { compact, type ArgumentNode } from "./argument-node";
import { renderContainer } from "./render-container";
import { planVolumes } from "./render-volumes";

/** The arguments that rendering reads. Every other one passes through. */
export const RENDERED_ARGUMENTS = [
  "containers",
  "initContainers",
  "sidecars",
  "volumes",
  "securityPreset",
  "securityContext",
  "os",
];

/** The fields of the PodSpec that rendering writes. */
export const RENDERED_FIELDS = ["containers", "initContainers", "volumes", "securityContext"];

/** Expands the shorthands of valid arguments into the `RENDERED_FIELDS`. */
export function renderSpec(args: ArgumentNode): Fields {
  const plan = planVolumes(args);
  const preset = args.at("securityPreset");
  // The server refuses the Linux-only settings in a Windows Pod, and Pod Security does not ask for them there.
  const windows = args.at("os").at("name").value === "windows";

  const render = (list: string, extra: Fields = {}) =>
    args
      .at(list)
      .items()
      .map((container, index) => {
        if (container.unknown) return container.input;
        const context = container.at("securityContext");
        const secured = preset.absent || windows ? {} : { securityContext: secureContainer(context, preset) };
        return { ...renderContainer(container, plan.mountsOf(list, index)), ...secured, ...extra };
      });
  const unknown = (...lists: string[]) => lists.map((list) => args.at(list)).find((list) => list.unknown)?.input;
  const init = [...render("initContainers"), ...render("sidecars", { restartPolicy: "Always" })];

  return compact({
    containers: unknown("containers") ?? render("containers"),
    initContainers: unknown("initContainers", "sidecars") ?? (init.length > 0 ? init : undefined),
    volumes: plan.volumes,
    securityContext: securePod(args.at("securityContext"), preset, windows),
  });
}

function securePod(context: ArgumentNode, preset: ArgumentNode, windows: boolean): unknown {
  if (preset.absent || context.unknown) return context.input;
  if (preset.unknown) return preset.input;
  return windows ? { runAsNonRoot: true, ...context.fields() } : restrictedPodContext(context.fields());
}

function secureContainer(context: ArgumentNode, preset: ArgumentNode): unknown {
  const capabilities = context.at("capabilities");
  const unknown = [preset, capabilities].find((part) => part.unknown);
  if (unknown) return unknown.input;
  const drop = capabilities.at("drop").value;
  const own = isFields(capabilities.value) ? { ...capabilities.fields(), drop } : undefined;
  return restrictedContainerContext({ ...context.fields(), capabilities: own });
}
