import { mapOf, rule, text, type Check } from "./checks";

const DNS_LABEL = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;
const QUALIFIED_NAME = /^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$/;

export function isDnsLabel(value: unknown, maxLength = 63): value is string {
  return typeof value === "string" && value.length <= maxLength && DNS_LABEL.test(value);
}

export function isDnsSubdomain(value: unknown, maxLength = 253): value is string {
  return (
    typeof value === "string" && value.length <= maxLength && value.split(".").every((part) => DNS_LABEL.test(part))
  );
}

function isLabelValue(value: unknown): value is string {
  return typeof value === "string" && value.length <= 63 && (value === "" || QUALIFIED_NAME.test(value));
}

function isLabelKey(value: unknown): value is string {
  if (typeof value !== "string") return false;
  const slash = value.indexOf("/");
  const name = value.slice(slash + 1);
  return name !== "" && isLabelValue(name) && (slash === -1 || isDnsSubdomain(value.slice(0, slash)));
}

/** The name of a namespace, container or volume. Lower `maxLength` to leave room for a suffix. */
export function dnsLabel(maxLength = 63): Check {
  return rule(
    (value) => isDnsLabel(value, maxLength),
    `Use at most ${maxLength} lower-case letters, digits and "-", with a letter or digit at each end.`,
  );
}

/** The name of most other objects. */
export function dnsSubdomain(maxLength = 253): Check {
  return rule(
    (value) => isDnsSubdomain(value, maxLength),
    `Use at most ${maxLength} lower-case letters, digits, "-" and ".", with a letter or digit at each end of each part.`,
  );
}

/** The name of a Service, which must also start with a letter. */
export function serviceName(maxLength = 63): Check {
  return rule(
    (value) => isDnsLabel(value, maxLength) && /^[a-z]/.test(value),
    `Use at most ${maxLength} lower-case letters, digits and "-", starting with a letter and not ending with "-".`,
  );
}

const NAME_RULE = 'at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end';
const KEY_RULE = `A key is an optional DNS prefix and "/", then ${NAME_RULE}.`;

export const labelKey = rule(isLabelKey, KEY_RULE);
export const labelValue = rule(isLabelValue, `A label value is a string: empty, or ${NAME_RULE}.`);
export const labels = mapOf(labelValue, labelKey);

/** Unlike a label's, an annotation's prefix may have capitals. */
export const annotations = mapOf(
  text,
  rule((key) => typeof key === "string" && isLabelKey(key.toLowerCase()), KEY_RULE),
);
