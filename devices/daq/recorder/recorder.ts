import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, RefusedError } from '../../../tree/base/errors.ts';
import { formatSystemError } from '../../../tree/base/files.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import { type Origin, appendOrigin, getOriginFlags, readOrigin } from '../../../tree/model/boards.ts';
import { formatRate } from '../../../tree/model/rate.ts';
import type { HomingSummary } from '../../blocks/quadrature-counter/homing-summary.ts';
import { BUCKETS_PER_SECOND } from '../../timing/buckets.ts';
import type { StreamDescription } from '../detector.ts';
import { type DatSample, DatWriter } from './dat-writer.ts';
import { checkOutput, claimRunNumber } from './run-claim.ts';
import { getRunStem } from './run-files.ts';
import { describeSlowVariable, createStreamConsumer } from './source-stream.ts';
import type { StreamOptions } from './stream-contents.ts';
import { StreamWriter } from './stream-writer.ts';
import { formatDeadTime } from '../format-dead-time.ts';
import { PositionTrace } from './position-trace.ts';
import type { Exposure } from '../readout/event-builder.ts';
import type { Consumer } from '../readout/events.ts';
import type { RunRequest } from '../request.ts';
import { type CommandOptions, recordRun } from '../run-control/commands.ts';
import type { RunControl } from '../run-control/run-control.ts';
import type { Run } from '../run-control/run.ts';
import { getMotorName } from '../run-control/scan.ts';
import type { Participant } from '../run-control/transition-handlers.ts';
import type { Subscriptions } from '../subscriptions.ts';

export interface RecordingSummary {
  /** The id of the submission that requested the recording. */
  readonly requestId: string | undefined;
  readonly run: number;
  readonly emulated: boolean;
  readonly simulated: boolean;
  readonly files: readonly string[];
  readonly events: number;
  /** Duration of the run in seconds of beam time. */
  readonly seconds: number;
  readonly rateHz: number;
  /** Dead-time fraction, from 0 to 1; null if it is unknown. */
  readonly deadTime: number | null;
  readonly policy: string;
  readonly slowUpdates: number;
  readonly mergedSlowUpdates: number;
  readonly shotsLostToSlowUpdates: number;
  readonly sources: Readonly<Record<string, { readonly events: number; readonly damaged: number }>>;
  /** Homing state of each source that measures an axis, indexed by source name. */
  readonly homing: Readonly<Record<string, HomingSummary>>;
  readonly incompleteEvents: number;
  readonly exposures: { readonly count: number; readonly lostShots: number };
  /** Interpolation error relative to the quadrature encoder, in microradians. */
  readonly interpolationError: { readonly rms: number; readonly largest: number } | undefined;
  readonly warnings: readonly string[];
  readonly positions: readonly (readonly [seconds: number, counts: number])[];
}

/** Writes each run to files, if its request has an output directory. */
export class Recorder implements Participant {
  runNumber = 0;
  isOpen = false;
  private readonly control: RunControl;
  private readonly listWarnings: () => string[];
  private readonly subscriptions: Subscriptions;
  /** The run that was recorded last. */
  private run: Run | undefined;
  private requestId: string | undefined;
  private writers: StreamWriter[] = [];
  private dat: DatWriter | undefined;
  private readonly cleanups: (() => unknown)[] = [];
  private trace = new PositionTrace();
  private origin: Origin = 'hardware';
  private isChangingChunk = false;

  constructor(control: RunControl, subscriptions: Subscriptions, listWarnings: () => string[]) {
    this.control = control;
    this.subscriptions = subscriptions;
    this.listWarnings = listWarnings;
  }

  /** Records one run, and returns its summary, which includes `requestId`. */
  recordRun(options: CommandOptions, requestId?: string): Promise<RecordingSummary | undefined> {
    return recordRun(this.control, {
      ...options,
      onBegin: () => (this.requestId = requestId),
      onPoll: () => options.report?.(this.formatProgress(this.control.request?.limits.events), 'progress'),
      getResult: () => this.getSummary(),
    });
  }

  async checkRequest({ output }: RunRequest): Promise<void> {
    if (output) await this.control.context.clock.hold(checkOutput(output));
  }

  async prepareRun({ output }: RunRequest): Promise<void> {
    if (output && !(await this.control.hardware.isDeadTimeEnabled())) {
      throw new RefusedError('Dead time is off, so a slow disk would lose events. Run Configure to turn dead time on.');
    }
  }

  async beginRun(run: Run): Promise<void> {
    const { output } = run.request;
    if (!output) return;
    const { control } = this;
    const { clock } = control.context;
    const { directory, experiment, format } = output;
    this.origin = await readOrigin(control.root);
    await using claim = await clock.hold(claimRunNumber(directory, output.runNumber));
    this.runNumber = claim.runNumber;
    const name = { directory, experiment, run: this.runNumber };
    const stem = join(directory, getRunStem(name));
    this.run = run;
    this.requestId = undefined;
    this.writers = [];
    this.dat = undefined;
    this.trace = new PositionTrace();
    this.isOpen = true;
    if (format !== 'dat')
      for (const source of control.layout.receivers.keys()) await this.openStream(name, source, run.request);
    if (format !== 'xtc2') await this.openDatFile(`${stem}.dat`);
    if (output.exposures) this.openExposureList(`${stem}-exposures.csv`);
    const encoder = control.layout.receivers.findIndex(({ definition }) => definition.hasPosition);
    if (encoder >= 0) this.addConsumer(encoder, this.trace);
    const nextRun = control.root.node('Recorder.NextRun');
    if ((await nextRun.get()) === this.runNumber) await nextRun.set(0);
  }

  async endRun(): Promise<void> {
    if (!this.isOpen) return;
    this.isOpen = false;
    const { control } = this;
    for (const cleanup of this.cleanups.splice(0)) cleanup();
    const closing = [
      ...this.writers.map((writer) => writer.close()),
      ...(this.dat ? [this.dat.close(control.state === 'starting')] : []),
    ];
    const failed = (await control.context.clock.hold(Promise.allSettled(closing))).find(
      (result) => result.status === 'rejected',
    );
    if (failed) control.abort(failed.reason);
  }

  getSummary(): RecordingSummary | undefined {
    const { run } = this;
    if (!run) return undefined;
    const { layout, hardware } = this.control;
    const { policy = '' } = hardware;
    const [{ events, buckets, lostToSlowUpdates }] = run.shotCounters;
    const { discrepancy, incomplete } = run.builder;
    const seconds = buckets / BUCKETS_PER_SECOND;
    return {
      requestId: this.requestId,
      run: this.runNumber,
      ...getOriginFlags(this.origin),
      files: [...this.writers.flatMap(({ chunks }) => chunks), ...(this.dat ? [this.dat.path] : [])],
      events,
      seconds,
      rateHz: events / (seconds || 1),
      deadTime: run.deadTimeMeter.deadTime ?? null,
      policy,
      slowUpdates: run.slowUpdates,
      mergedSlowUpdates: run.mergedSlowUpdates,
      shotsLostToSlowUpdates: lostToSlowUpdates,
      sources: Object.fromEntries(
        run.shotCounters.map((counter, source) => [
          layout.receivers[source].name,
          { events: counter.events, damaged: counter.damaged },
        ]),
      ),
      homing: this.getHomingSummaries(),
      incompleteEvents: incomplete,
      exposures: { count: run.exposures.count, lostShots: run.exposures.lost },
      interpolationError: discrepancy.count > 0 ? { rms: discrepancy.rms, largest: discrepancy.maxError } : undefined,
      warnings: this.listWarnings(),
      positions: this.trace.points,
    };
  }

  private getHomingSummaries(): RecordingSummary['homing'] {
    const { receivers } = this.control.layout;
    const detectors = this.run?.detectors ?? [];
    return Object.fromEntries(
      detectors.flatMap(({ homing }, source) => (homing ? [[receivers[source].name, homing]] : [])),
    );
  }

  private formatProgress(targetEvents: number | undefined): string {
    const { shotCounters, deadTimeMeter } = this.control.run!;
    const [{ events, buckets }] = shotCounters;
    const rate = formatRate((events * BUCKETS_PER_SECOND) / (buckets || 1));
    return `${events}${targetEvents ? ` of ${targetEvents}` : ''} events, ${rate}, dead time ${formatDeadTime(deadTimeMeter.deadTime, 1)}...`;
  }

  private addConsumer(source: number, consumer: Consumer): void {
    this.cleanups.push(this.subscriptions.addConsumer(source, consumer));
  }

  private async describeStream(source: number): Promise<StreamDescription> {
    const { layout, hardware, absolute } = this.control;
    const plan = hardware.plan.receivers[source];
    if (absolute && source === layout.absolute?.carrierSource) return absolute.describeStream(plan);
    return hardware.receivers[source].describeStream(plan);
  }

  private async openStream(
    name: Pick<StreamOptions, 'directory' | 'experiment' | 'run'>,
    stream: number,
    { scan, output }: RunRequest,
  ): Promise<void> {
    const { control, origin } = this;
    const { clock } = control.context;
    const { payload, configuration } = await this.describeStream(stream);
    const transitionFields = stream === 0 && {
      motors: scan?.node ? [getMotorName(control.root.node(scan.node))] : [],
      slowVariables: control.triggers.slowUpdates.nodes.map(describeSlowVariable),
    };
    const options = {
      ...name,
      ...transitionFields,
      stream,
      origin,
      configuration,
      events: payload.blocks,
      chunkBytes: output?.chunkBytes,
    };
    const writer = await clock.hold(StreamWriter.create(options));
    this.writers.push(writer);
    const consumer = createStreamConsumer(writer, payload, stream === 0, (operation) => {
      if (writer.isChunkFull) this.changeChunk();
      return clock.hold(operation);
    });
    await consumer.transition(control.handlers.configures[stream]);
    this.addConsumer(stream, consumer);
  }

  /** Applies Disable and Enable, since a new chunk begins only at an Enable. */
  private changeChunk(): void {
    const { control } = this;
    if (this.isChangingChunk || !control.triggers.areOn) return;
    this.isChangingChunk = true;
    const disableAndEnable = async (): Promise<void> => {
      if (control.state !== 'running' || control.failure) return;
      await control.applyTransition('disable');
      if (!control.triggers.isStepComplete) await control.applyTransition('enable');
    };
    void control
      .runExclusive(disableAndEnable)
      .catch((error) => control.abort(error))
      .finally(() => (this.isChangingChunk = false));
  }

  private async openDatFile(path: string): Promise<void> {
    const { layout, hardware, context } = this.control;
    const channels = layout.receivers.map(({ name }, source) => `    ${name}: ${source + 1}\n`).join('');
    const samples = layout.receivers.flatMap(({ name, definition: { sample } }, source): DatSample[] =>
      sample ? [{ source: name, channel: source + 1, ...sample }] : [],
    );
    const samplesLine = samples.length > 0 ? `  Samples: ${JSON.stringify(samples)}\n` : '';
    const formatFlag = (origin: Origin): string => (this.origin === origin ? 'True' : 'False');
    const yaml = `scamp:\n  Emulated: ${formatFlag('emulated')}\n  Run: ${this.runNumber}\n  Simulated: ${formatFlag('simulated')}\n  Channels:\n${channels}${samplesLine}  Homing: ${JSON.stringify(this.getHomingSummaries())}\n`;
    const dat = (this.dat = await context.clock.hold(DatWriter.create(path, yaml)));
    hardware.sources.readouts.forEach((readout, source) => {
      readout.frameTap = (batch) => context.clock.hold(dat.write(batch, source + 1));
      this.cleanups.push(() => (readout.frameTap = undefined));
    });
  }

  private openExposureList(path: string): void {
    let lines = '';
    const flushLines = (): void => {
      try {
        appendFileSync(path, lines);
      } catch (error) {
        this.control.abort(error);
      }
      lines = '';
    };
    const appendExposure = ({ pulseId, shots, lost }: Exposure): void => {
      if ((lines += `${pulseId},${shots},${lost}\n`).length > 1 << 16) flushLines();
    };
    try {
      writeFileSync(path, `${appendOrigin('end pulse id', this.origin)},shots,lost\n`, { flag: 'wx' });
    } catch (error) {
      throw new InputError(`Cannot create ${escapeControlCharacters(path)}: ${formatSystemError(error)}.`);
    }
    this.cleanups.push(this.subscriptions.addExposureListener(appendExposure), flushLines);
  }
}
