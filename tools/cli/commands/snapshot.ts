import type { Command } from 'commander';
import { InputError, type ScampError, asScampError, aggregateErrors } from '../../../tree/base/errors.ts';
import { assertFileDoesNotExist, writeFileAtomic } from '../../../tree/base/files.ts';
import { formatHexWord, formatList } from '../../../tree/base/text.ts';
import type { Node } from '../../../tree/model/index.ts';
import { printDiagnostic } from '../output.ts';
import { assertRegisterPositions } from '../register-positions.ts';
import { type Target, printBoardWarnings, runWithTarget, addTargetOptions } from '../target.ts';

async function saveSnapshot(root: Node, file: string, name: string, options: Target): Promise<void> {
  const board = root.node(name);
  if (board.info.rootName === undefined) {
    const names = (await root.boards()).map(({ path }) => path);
    throw new InputError(`A snapshot contains one board. After the file name, specify ${formatList(names)}.`);
  }
  await printBoardWarnings([board]);
  // The map's own address space has the key undefined.
  const images = new Map<string | undefined, Map<number, number>>([[undefined, new Map()]]);
  const errors: ScampError[] = [];
  const fields = board.values().filter(({ info }) => info.kind === 'field');
  assertRegisterPositions(fields, 'snapshot');
  const readFieldWords = async (field: Node): Promise<void> => {
    const image = images.getOrInsert(field.parent!.info.addressSpace, new Map());
    (await field.words()).forEach((word, index) => word && image.set(field.info.address! + 4 * index, word));
  };
  await Promise.all(fields.map((field) => readFieldWords(field).catch((error) => errors.push(asScampError(error)))));
  // A missing word would read as 0 from the image, so a failed read rejects the snapshot.
  if (errors.length > 0) throw aggregateErrors(errors, 'Nothing was saved.');
  const entries = [...images].flatMap(([addressSpace, image]) => {
    const words = [...image].sort(([a], [b]) => a - b).map((pair) => pair.map(formatHexWord));
    return addressSpace ? [[addressSpace, Object.fromEntries(words)]] : words;
  });
  writeFileAtomic(file, `${JSON.stringify(Object.fromEntries(entries), null, 1)}\n`, options);
  printDiagnostic(`Saved ${fields.length} fields. Open them with --link image:${file}`);
}

export function defineCommand(command: Command): void {
  addTargetOptions(command)
    .description("Save a board's registers, to open later as an image: link")
    .argument('<file>')
    .argument('[board]', 'the board name, in a rig', '')
    .action((file: string, name: string, options: Target) => {
      if (!options.overwrite) assertFileDoesNotExist(file);
      return runWithTarget(options, (root) => saveSnapshot(root, file, name, options));
    });
}
