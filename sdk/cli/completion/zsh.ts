import { resolve } from "node:path";
import { candidatesFor } from "./local-names";
import { offerFor } from "./offer";
import type { TypedLine } from "./typed-line";

export const script = `#compdef plumbline
# Tab completion for plumbline. Save this as _plumbline in a directory of $fpath,
# or in ~/.zshrc, after compinit: source <(plumbline completion zsh)
_plumbline() {
  local program=\${(Q)words[1]}
  local -a answer whole partial start match mbegin mend
  whence -p -- "$program" >/dev/null || program=plumbline
  answer=("\${(@f)$("$program" __complete zsh "\${(j: :)words[1,CURRENT]}" 2>/dev/null </dev/null)}")
  [[ $answer[2] == <-> ]] || return 1
  compset -p $answer[2]
  # _files ignores -W for a word that starts with ./ or ../
  [[ $answer[1] != words && -n $answer[3] && $PREFIX == (#b)((./|../)##)* ]] && answer[3]+=/$match[1] && compset -p $#match[1]
  [[ -n $answer[3] && $PREFIX != [/~$]* ]] && start=(-W "$answer[3]")
  case $answer[1] in
    file) _files "$start[@]" ;;
    directory) _files -/ "$start[@]" ;;
    words)
      whole=(\${\${(M)answer:#whole *}#whole })
      partial=(\${\${(M)answer:#partial *}#partial })
      _describe plumbline whole -- partial -S ''
      ;;
  esac
}

if [[ $funcstack[1] == _plumbline ]]; then
  _plumbline "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
  compdef _plumbline plumbline
fi
`;

/**
 * Three lines: what is offered, how many characters of the word come before it, and where relative paths start.
 * Any words follow, in the form that `_describe` takes. Zsh matches and quotes them, and finds files, by itself.
 */
export function answer(line: TypedLine, env: NodeJS.ProcessEnv): string[] {
  const offer = offerFor(line);
  const { what, lead, cwd } = offer;
  const place = [String(lead.length), cwd === undefined ? "" : resolve(cwd)];
  if (what === "file" || what === "directory") return [what, ...place];
  const words = candidatesFor(offer, "", env).map(({ word, about, isPartial }) => {
    return `${isPartial ? "partial" : "whole"} ${word.replace(/[:\\]/g, "\\$&")}${about ? `:${about}` : ""}`;
  });
  return ["words", ...place, ...words];
}
