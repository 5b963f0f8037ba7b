import type { Node } from '../../tree/model/index.ts';
import type { Detector, DetectorRun, StreamDescription } from './detector.ts';
import type { EventPipeline } from './event-pipeline.ts';
import type { ReceiverLayout } from './layout.ts';
import { PipelineDetector } from './pipeline-detector.ts';
import type { SampleLayout } from './readout/columns.ts';
import type { Events } from './readout/events.ts';
import { SampleDecoder } from './readout/sample-decoder.ts';
import { createArrayField, createScalarField, createTextField, createXtcBlock } from './recorder/blocks.ts';
import { describeSlowVariable } from './recorder/source-stream.ts';

const DEFAULT_LINK_KIND = 0xf0;

/** The description of a detector that sends one fixed-size sample for each trigger. */
export interface SampleDetectorOptions {
  /** The detector type in XTC2, which is also the default detector name. */
  readonly name: string;
  /** The version of the XTC2 blocks, by which psana selects a class. The default is 1.0.0. */
  readonly version?: readonly [number, number, number];
  /** The most significant byte of the link id that the board sends to the XPM. The default is 0xf0. */
  readonly linkKind?: number;
  readonly sample: SampleLayout;
  /** Paths, with wildcards, of the scalar values that are recorded once, in the stream's `config` block. */
  readonly configValues?: readonly string[];
  /** Paths of the values that SlowUpdates record by default. */
  readonly slowValues?: readonly string[];
  /** Programs the detector during Configure, before its triggers are enabled. */
  readonly configure?: (board: Node) => Promise<unknown>;
  /** Throws to reject a run. Must not write any register. */
  readonly checkBeforeRun?: (board: Node) => Promise<unknown>;
  /** Sets the damage bits of the events whose sample indicates a fault. */
  readonly markDamage?: (batch: Events) => void;
}

export class SampleDetector extends PipelineDetector implements Detector {
  protected readonly linkKind: number;
  private readonly options: SampleDetectorOptions;

  constructor(board: Node, layout: ReceiverLayout, pipeline: EventPipeline, options: SampleDetectorOptions) {
    super(board, layout, pipeline);
    this.options = options;
    this.linkKind = options.linkKind ?? DEFAULT_LINK_KIND;
  }

  createDecoder(): SampleDecoder {
    return new SampleDecoder(this.options.sample);
  }

  async checkBeforeRun(): Promise<void> {
    await this.options.checkBeforeRun?.(this.board);
  }

  async beginRun(): Promise<DetectorRun> {
    return { markDamage: this.options.markDamage };
  }

  async describeStream(): Promise<StreamDescription> {
    const { name: type, version = [1, 0, 0], sample } = this.options;
    const fields = Object.entries(sample.columns).map(([name, column]) =>
      column.length === undefined
        ? createScalarField(name, column.type)
        : createArrayField(name, column.type, column.length),
    );
    const settings = await this.readConfigValues();
    const block = createXtcBlock(
      this.layout.id,
      type,
      'config',
      version,
      settings.map(({ field }) => field),
    );
    const values = Object.fromEntries(settings.map(({ field, value }) => [field.name, value]));
    return {
      payload: {
        blocks: [createXtcBlock(this.layout.id, type, 'raw', version, fields)],
        columns: ({ columns }) => [{ columns }],
      },
      configuration: settings.length > 0 ? [{ block, values }] : [],
    };
  }

  protected override async configureDetector(): Promise<void> {
    await this.options.configure?.(this.board);
  }

  /** Reads `configValues`. Each field is named by its path on the board, which does not depend on the rig. */
  private readConfigValues() {
    const { board, options } = this;
    const nodes = new Set((options.configValues ?? []).flatMap((path) => board.find(path)).flatMap(listValueNodes));
    return Promise.all(
      Array.from(nodes, async (node) => {
        const name = board.path ? node.path.slice(board.path.length + 1) : node.path;
        const { type } = describeSlowVariable(node);
        const value = await node.get();
        if (type === 'CHARSTR') return { field: createTextField(name), value: String(value) };
        const isExact = typeof value === 'bigint' && type !== 'DOUBLE';
        return { field: createScalarField(name, type), value: isExact ? value : Number(value) };
      }),
    );
  }
}

const listValueNodes = (node: Node): readonly Node[] => (node.info.kind === 'device' ? node.values() : [node]);
