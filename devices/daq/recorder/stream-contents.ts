// The declarations in one stream's Configure, and the payloads of its other transitions.
import { InputError } from '../../../tree/base/errors.ts';
import type { Origin } from '../../../tree/model/boards.ts';
import { encodeBlock, encodeNames } from '../../../tree/protocol/xtc2/encode.ts';
import type { Block, Names, Values } from '../../../tree/protocol/xtc2/format.ts';
import { CHUNK_INFO, RUN_INFO, SMALLDATA_INFO, createXtcBlock, createScalarField } from './blocks.ts';
import type { StreamName } from './run-files.ts';
import { createSlowBlock, getSlowFields, createSlowNames, type SlowValues, type SlowVariable } from './slow-values.ts';

export interface StreamOptions extends StreamName {
  /** The blocks that an L1Accept may hold, in the order in which it holds them. */
  readonly events: readonly Block[];
  /** Blocks and values that are recorded once, in Configure. */
  readonly configuration?: readonly { readonly block: Block; readonly values: Values }[];
  /** The variables in this stream's SlowUpdates. Set it for only one stream of a run. */
  readonly slowVariables?: readonly SlowVariable[];
  /** The motors of a scan; empty for steps without motors. Set it for only one stream of a run. */
  readonly motors?: readonly string[];
  /** Origin of the data. Any origin except `hardware` is recorded as the serial number of every block. */
  readonly origin: Origin;
  /** Chunk size limit in bytes: the first Enable past it starts a new chunk. The default is 500 GiB. */
  readonly chunkBytes?: number;
}

/** The indexes that the LCLS DAQ reserves for its own blocks. Detector indexes start at 0. */
export const RESERVED = { chunk: 252, scan: 253, smalldata: 254, run: 255 };

export class StreamContents {
  readonly events: readonly Names[];
  readonly smalldata: Names;
  readonly configure: readonly Uint8Array[];
  readonly beginRun: readonly Uint8Array[];
  private readonly variables: readonly SlowVariable[];
  private readonly chunk: Names;
  private readonly scan: Names | undefined;
  private readonly slow: Names | undefined;

  constructor(options: StreamOptions) {
    const { stream, origin, motors, configuration = [], slowVariables: variables = [] } = options;
    const declared: Names[] = [];
    const kinds = new Set<string>();
    let detectorCount = 0;
    const createNames = (block: Block, index: number): Names => ({
      ...block,
      detId: origin === 'hardware' ? block.detId : origin,
      namesId: (stream << 8) | index,
    });
    const declareBlock = (block: Block, index = detectorCount++): Names => {
      const kind = `${block.detName}.${block.alg} of segment ${block.segment}`;
      if (kinds.has(kind)) throw new InputError(`The stream declares ${kind} twice.`);
      if (detectorCount > RESERVED.chunk)
        throw new InputError(`A stream may declare at most ${RESERVED.chunk} blocks.`);
      kinds.add(kind);
      declared.push(createNames(block, index));
      return declared.at(-1)!;
    };

    // The LCLS DAQ assigns the first index to an encoder's raw block, although that block is last in an event.
    const rawFirst = options.events.toSorted((a, b) => Number(b.alg === 'raw') - Number(a.alg === 'raw'));
    const eventNames = new Map(rawFirst.map((block) => [block, declareBlock(block)]));
    this.events = options.events.map((block) => eventNames.get(block)!);
    this.variables = variables;
    this.slow = variables.length > 0 ? declareBlock(createSlowBlock(variables)) : undefined;
    const constantBlocks = [...configuration, ...(this.slow ? [createSlowNames(variables)] : [])];
    const values = constantBlocks.map((entry) => encodeBlock(declareBlock(entry.block), entry.values));
    const scanFields = motors && [
      ...motors.map((name) => createScalarField(name, 'DOUBLE')),
      createScalarField('step_value', 'INT64'),
    ];
    this.scan = scanFields && declareBlock(createXtcBlock('scan', 'scan', 'raw', [2, 0, 0], scanFields), RESERVED.scan);
    this.chunk = declareBlock(CHUNK_INFO, RESERVED.chunk);
    this.beginRun = [
      encodeBlock(declareBlock(RUN_INFO, RESERVED.run), { expt: options.experiment, runnum: options.run }),
    ];
    this.smalldata = createNames(SMALLDATA_INFO, RESERVED.smalldata);
    this.configure = [...declared.map(encodeNames), ...values];
  }

  encodeBeginStep(step: number, positions: Values | undefined): Uint8Array[] {
    if (this.scan) return [encodeBlock(this.scan, { step_value: step, ...positions })];
    if (positions) throw new InputError('BeginStep has motor positions, but the stream declares no motors.');
    return [];
  }

  encodeSlowUpdate(values: SlowValues): Uint8Array[] {
    const fields = getSlowFields(this.variables, values);
    return this.slow ? [encodeBlock(this.slow, fields)] : [];
  }

  encodeNextChunk(chunkid: number, filename: string): Uint8Array[] {
    return [encodeBlock(this.chunk, { filename, chunkid })];
  }
}
