import type { Command, Option } from 'commander';

function listOptions(command: Command): Option[] {
  return [...command.options, ...command.commands.flatMap(listOptions)];
}

/** Whether `words` are options of `command`, each followed by its value if it requires one. */
function areCompleteOptions(words: readonly string[], command: Command): boolean {
  const options = listOptions(command);
  let index = 0;
  while (index < words.length) {
    const [flag, inlineValue] = words[index].split('=');
    const option = options.find(({ long, short }) => flag === long || flag === short);
    if (!option) return false;
    index += option.required && inlineValue === undefined ? 2 : 1;
  }
  return index === words.length;
}

/**
 * Moves leading options after the command, so that `alias enc='scamp --board encoder-kcu105'` works. An option's value
 * may be a command's name, so the command is the first name whose declared options match every argument before it.
 */
export async function moveCommandFirst(
  args: readonly string[],
  loadCommand: (name: string) => Promise<Command> | undefined,
): Promise<string[]> {
  if (!args[0]?.startsWith('-')) return [...args];
  let commandIndex = 0;
  for (const [index, word] of args.entries()) {
    const command = await loadCommand(word);
    if (!command) continue;
    // If no candidate command matches, use the last candidate, whose parser reports the unknown option.
    commandIndex = index;
    if (areCompleteOptions(args.slice(0, index), command)) break;
  }
  return [...args.slice(commandIndex), ...args.slice(0, commandIndex)];
}
