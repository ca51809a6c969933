import { candidatesFor } from "./local-names";
import { offerFor, type Candidate } from "./offer";
import type { TypedLine } from "./typed-line";

// Bash 3.2 has no compopt, so a function cannot choose at each Tab whether bash quotes its words or adds a space.
// Bash therefore does neither, and the answer has both. `compgen -W` is avoided, since it runs a `$(...)` in a name.

export const script = `# Tab completion for plumbline. In ~/.bashrc: eval "$(plumbline completion bash)"
_plumbline() {
  local program=$1 rest
  type -P -- "$program" >/dev/null || program=plumbline
  COMPREPLY=()
  while IFS= read -r rest; do
    COMPREPLY[\${#COMPREPLY[@]}]=$2$rest
  done < <("$program" __complete bash "\${COMP_LINE:0:COMP_POINT}" 2>/dev/null </dev/null)
}
complete -o nospace -F _plumbline plumbline
`;

/** One line for each candidate: the text to insert at the cursor. */
export function answer(line: TypedLine, env: NodeJS.ProcessEnv): string[] {
  // After `"a$` or `"a\`, the rest of a name could make a `$(...)`, which Enter would run.
  if (line.open === '"' && /[$\\]$/.test(line.current)) return [];
  const offer = offerFor(line);
  const typed = line.current.slice(offer.lead.length);
  return candidatesFor(offer, typed, env)
    .filter(({ word }) => word.startsWith(typed))
    .map((candidate) => insertionOf(candidate, typed, line.open));
}

function insertionOf({ word, isPartial }: Candidate, typed: string, open: TypedLine["open"]): string {
  const rest = word.slice(typed.length);
  // Bash closes an open quote by itself, so a space would land inside it.
  if (open === "'") return rest.replaceAll("'", "'\\''");
  if (open === '"') return rest.replace(/[$`"\\]/g, "\\$&").replaceAll("!", '"\\!"');
  const escaped = rest.replace(/[^\w./:=@,+%\P{ASCII}-]/gu, "\\$&");
  return (open === "\\" ? escaped.replace(/^\\/, "") : escaped) + (isPartial ? "" : " ");
}
