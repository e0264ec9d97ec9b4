import { Argument, type Command } from "commander";
import type { Frame } from "../frame";
import { printedBy } from "../suggestions";

/** The library's script for bash needs the package bash-completion, and evaluates what has been typed, such as a `$(…)` in `--exec`. */
const forBash = `# bash completion for computectl
_computectl() {
  local word rest
  COMPREPLY=()
  while IFS=$'\\t' read -r word rest; do
    case $word in
      :0) ;;
      :*) compopt +o default 2>/dev/null ;;
      *) COMPREPLY+=("$word") ;;
    esac
  done < <(computectl complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _computectl computectl
`;

export function completion(frame: Frame): Command {
  return frame
    .command("completion", async (_options, [shell = ""]) => {
      const { script } = await import("@bomb.sh/tab");
      const document = shell === "bash" ? forBash : printedBy(() => script(shell, "computectl", "computectl"));
      return { document, exitCode: 0 };
    })
    .description("print the script with which a shell completes computectl's commands and flags")
    .addArgument(new Argument("<shell>", "the shell that will read it").choices(["bash", "zsh", "fish"]));
}
