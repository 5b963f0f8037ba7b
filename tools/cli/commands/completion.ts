import { Argument, Command } from 'commander';
import { asScampError } from '../../../tree/base/errors.ts';
import { completePath, getCompletionParent } from '../../../tree/model/completion.ts';
import type { Node } from '../../../tree/model/index.ts';
import { isReadable, isWritable } from '../../../tree/model/uses.ts';
import { loadRegistry } from '../../api/registry.ts';
import { print } from '../output.ts';
import { type Target, runWithPaths, addTargetOptions } from '../target.ts';

const BASH = `_scamp() {
  local words
  read -ra words <<< "\${COMP_LINE:0:COMP_POINT}"
  [[ \${COMP_LINE:COMP_POINT-1:1} == ' ' ]] && words+=('')
  mapfile -t COMPREPLY < <(scamp completion words -- "\${words[@]:1}" 2>/dev/null)
  [[ \${COMPREPLY[0]} == *[.=] ]] && compopt -o nospace
}
complete -o default -F _scamp scamp`;

const ZSH = `_scamp() {
  local -a found
  found=(\${(f)"$(scamp completion words -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  (( $#found )) || { _files; return }
  compset -P '*='
  compadd -S '' -- \${(M)found:#*[.=]}
  compadd -- \${found:#*[.=]}
}
compdef _scamp scamp`;

const NODE_FILTERS: Record<string, (node: Node) => boolean> = {
  get: isReadable,
  watch: isReadable,
  set: isWritable,
  exec: ({ info }) => info.kind === 'command',
  ls: () => true,
  map: () => false,
};

/** An invalid target has no completions. Other errors are rethrown. */
function ignoreInvalidTarget(error: unknown): string[] {
  asScampError(error);
  return [];
}

/** Returns the completions of the last command-line word, without opening a link. */
async function listCompletions(words: string[], commands: readonly string[]): Promise<string[]> {
  const last = words.at(-1) ?? '';
  const filterByPrefix = (choices: readonly string[]): string[] => choices.filter((choice) => choice.startsWith(last));
  if (words.length <= 1) return filterByPrefix(commands);
  if (words.at(-2) === '--board') {
    const plugins = words.slice(0, -2).filter((_word, index) => words[index - 1] === '--plugin');
    const listBoardTypes = async (): Promise<string[]> => (await loadRegistry(plugins)).boards.listNames();
    return filterByPrefix(await listBoardTypes().catch(ignoreInvalidTarget));
  }
  const isCandidate = Object.hasOwn(NODE_FILTERS, words[0]) ? NODE_FILTERS[words[0]] : undefined;
  const parser = addTargetOptions(new Command())
    .exitOverride()
    .configureOutput({ writeErr() {} });
  if (last.startsWith('-')) return filterByPrefix(parser.options.map(({ long }) => long!));
  if (!isCandidate || parser.options.some(({ long, required }) => required && long === words.at(-2))) return [];
  parser.parseOptions(words.slice(1, -1));
  const target = { ...parser.opts<Target>(), trace: undefined };
  const findPaths = async (root: Node): Promise<string[]> => completePath(root, last, isCandidate);
  const paths = await runWithPaths(target, { paths: [getCompletionParent(last)], depth: 'children' }, findPaths, {
    offline: true,
  }).catch(ignoreInvalidTarget);
  // The shell replaces only the text after an equals sign.
  if (last.includes('=')) return paths.map((path) => path.slice(path.indexOf('=') + 1));
  return paths.map((path) => (words[0] === 'set' && !path.endsWith('.') ? `${path}=` : path));
}

export function defineCommand(command: Command, commands: readonly string[]): void {
  command
    .description('Print a script that completes commands and paths: source <(scamp completion bash)')
    .addArgument(new Argument('<shell>').choices(['bash', 'zsh', 'words']))
    .argument('[word...]', 'the command line to complete; the scripts pass it with `words`')
    .action(async (shell: string, words: string[]) => {
      const text =
        shell === 'words' ? (await listCompletions(words, commands)).join('\n') : shell === 'bash' ? BASH : ZSH;
      if (text) print(text);
    });
}
