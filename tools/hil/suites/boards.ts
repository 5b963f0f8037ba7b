import { MAX_CELSIUS, MIN_CELSIUS } from '../../../devices/blocks/system-monitor/system-monitor.ts';
import { ExpectationError } from '../../../tree/base/errors.ts';
import { formatHexWord } from '../../../tree/base/text.ts';
import type { Bench, BenchBoard } from '../bench.ts';
import { AssertionFailure } from '../../../devices/regression/checks.ts';
import { type Test, addTitlePrefix } from '../../../devices/regression/test.ts';

function createBoardTests(
  { node, path, identity, findings, isUnresponsive }: BenchBoard,
  { rig, absent }: Bench,
): Test[] {
  const expectedVersion = rig.bench?.firmware?.[path];
  const temperature = node.find('**.AxiSysMonUltraScale.Temperature').at(0);
  const tests: Test[] = [
    {
      name: addTitlePrefix(
        node,
        node.child('Core')?.child('Pgp4AxiL') ? 'the board answers over its PGP link' : 'the board answers',
      ),
      async run() {
        if (isUnresponsive)
          throw new ExpectationError(findings.find(({ category }) => category === 'link')!.message, node);
        await absent
          .filterPresentNodes(node.values())
          .find(({ info }) => info.kind === 'field')
          ?.get();
      },
    },
    {
      name: addTitlePrefix(node, 'it has the expected firmware image and version'),
      board: node,
      nodes: node.find('**.AxiVersion.FpgaVersion').slice(0, 1),
      skip: !identity && 'its map has no version register',
      async run() {
        // A declared version overrides the map's, but version 0 with no image name is what an unconnected block reads.
        const isIdentified = expectedVersion !== undefined && (expectedVersion !== 0 || identity!.image !== '');
        const identityError = identity!.wrongImage ?? (isIdentified ? undefined : identity!.doubt);
        if (identityError) throw new ExpectationError(identityError, node);
        if (expectedVersion !== undefined && identity!.version !== expectedVersion)
          throw new AssertionFailure(
            `${path} firmware`,
            formatHexWord(expectedVersion),
            formatHexWord(Number(identity!.version)),
          );
      },
    },
  ];
  if (temperature) {
    tests.push({
      name: addTitlePrefix(node, 'the FPGA is not overheating'),
      board: node,
      nodes: [temperature],
      run: async (check) =>
        check.measure(temperature.path, Number(await temperature.get()), {
          min: MIN_CELSIUS,
          max: MAX_CELSIUS,
          units: 'degC',
        }),
    });
  }
  return tests;
}

export const createBoardSuite = (bench: Bench): Test[] =>
  bench.boards.flatMap((board) => createBoardTests(board, bench));
