// Builds the definition of a detector board from its map and its sample layout.
import { InputError } from '../../tree/base/errors.ts';
import { quoteString } from '../../tree/base/text.ts';
import { type Definition, forEachMember } from '../../tree/model/definition.ts';
import type { BoardDefinition, DeviceDefinition, Members } from '../../tree/model/index.ts';
import { assertUniqueNames } from '../../tree/model/unique-names.ts';
import { CLOCK_COUNT_HZ } from '../blocks/timing-receiver/timing-receiver.ts';
import { createIdentityCheck } from '../blocks/version/identity.ts';
import { type EventPipeline, definePipelineControls, getTriggerBufferPath } from './event-pipeline.ts';
import { checkIntegerRange, checkSampleLayout, checkXtc2Name } from './readout/columns.ts';
import type { SampleDetectorOptions } from './sample-detector.ts';

export interface Firmware {
  /** Path of the AxiVersion device. */
  readonly axiVersion: string;
  /** Prefix of the image name. A board that reports another image is not written to without `--force`. */
  readonly name: string;
  readonly version: number;
}

export interface DetectorBoardOptions<N extends Members> extends Pick<BoardDefinition, 'type' | 'model' | 'suites'> {
  readonly map: DeviceDefinition<N>;
  readonly firmware: Firmware;
  readonly pipeline: EventPipeline;
  readonly detector: SampleDetectorOptions;
}

export interface DetectorBoard<D extends DeviceDefinition = DeviceDefinition> extends BoardDefinition<D> {
  readonly firmware: Firmware;
  readonly pipeline: EventPipeline;
}

type ControlNodes = ReturnType<typeof definePipelineControls>['nodes'];

function findDefinition(root: Definition, path: string): Definition | undefined {
  return path.split('.').reduce<Definition | undefined>((parent, name) => {
    let child: Definition | undefined;
    if (parent?.kind === 'device')
      forEachMember(parent, (memberName, member) => void (memberName === name && (child = member)));
    return child;
  }, root);
}

function checkOptions({ map, firmware, pipeline, detector }: DetectorBoardOptions<Members>): void {
  const requiredPaths = {
    'firmware.axiVersion': `${firmware.axiVersion}.BuildStamp`,
    'pipeline.timingRx': getTriggerBufferPath(pipeline),
    'pipeline.eventBuilder': `${pipeline.eventBuilder}.DataCnt[2]`,
  };
  for (const [parameter, path] of Object.entries(requiredPaths)) {
    if (!findDefinition(map, path))
      throw new InputError(`${parameter} is invalid: the map has no ${quoteString(path)}.`);
  }
  // Channel 0 carries register access.
  checkIntegerRange('pipeline.channel', pipeline.channel, 1, 255);
  checkIntegerRange('detector.linkKind', detector.linkKind ?? 0, 0, 255);
  checkXtc2Name('detector.name', detector.name);
  checkSampleLayout(detector.sample);
}

/**
 * Defines a board that has the stock TimingRx and event builder, and sends one fixed-size sample for each trigger. Adds
 * the bring-up and run commands to `options.map`.
 */
export function defineDetectorBoard<N extends Members>(
  options: DetectorBoardOptions<N>,
): DetectorBoard<DeviceDefinition<N & ControlNodes>> {
  checkOptions(options);
  const { type, map, firmware, pipeline, detector, model, suites } = options;
  const controls = definePipelineControls(pipeline);
  assertUniqueNames({
    "a node of the board's map": Object.keys(map.nodes),
    'a run command': Object.keys(controls.nodes),
  });
  return {
    type,
    rootName: 'Root',
    reach: 'srp',
    map: {
      ...map,
      nodes: { ...map.nodes, ...controls.nodes },
      hooks: {
        ...map.hooks,
        async Initialize(context) {
          const mapHook = map.hooks?.Initialize;
          await controls.hooks.Initialize(context);
          await (typeof mapHook === 'string' ? context.exec(mapHook) : mapHook?.(context));
        },
      },
      health: [...controls.health, ...(map.health ?? [])],
    },
    firmware,
    pipeline,
    model,
    suites,
    timeCounter: { path: `${pipeline.timingRx}.TimingFrameRx.TxClkCount`, frequencyHz: CLOCK_COUNT_HZ },
    eventChannels: [pipeline.channel],
    identity: createIdentityCheck(type, firmware.axiVersion, firmware.version, firmware.name),
    triggerMaster: {
      scope: 'board',
      load: async () => (await import('./run-control/mini-master.ts')).bindMiniMaster(pipeline),
    },
    detector: {
      defaultName: detector.name,
      hasTriggerDelay: true,
      standAloneCommand: 'BringUpStandAlone',
      slowValues: detector.slowValues,
      sample: detector.sample,
      async load(board, layout) {
        const { SampleDetector } = await import('./sample-detector.ts');
        return new SampleDetector(board, layout, pipeline, detector);
      },
    },
  };
}
