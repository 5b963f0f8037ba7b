// The homing state and calibration of a counter's axis. "Homed" is checked against the board each time it is reported.
import type { DeviceNode } from '../../../tree/access/device-node.ts';
import { runAsAuxiliaryAccess } from '../../../tree/access/trace.ts';
import type { Clock } from '../../../tree/base/clock.ts';
import { ExpectationError, RefusedError, UnavailableError, asScampError } from '../../../tree/base/errors.ts';
import { getBoardRoot } from '../../../tree/model/boards.ts';
import type { BoardHandle, Node, Value } from '../../../tree/model/index.ts';
import { isUniqueDna } from '../version/identity.ts';
import { type AxisState, type Home, type HomingMethod, applyLoss } from './axis-state.ts';
import { type AxisStore, MemoryStore } from './axis-store.ts';
import { type BootCheckpoint, MIN_CHECKPOINT_UP_SECONDS, compareBoots } from './boot.ts';
import type { Calibration } from './calibration.ts';
import { type HomingLoss, LOSSES } from './losses.ts';
import { measurePhaseOffset } from './phase-offset.ts';

/** Matches link URLs that replay a recording, which does not reflect the board's current state. */
const RECORDED_LINK = /^(image|replay):/i;

export interface HomingStatus {
  readonly state: 'homed' | 'not homed' | 'unknown';
  /** The cause of the homing loss. Undefined if the axis is homed, or never was. */
  readonly cause?: string;
  /** The homing result. Undefined if the axis is not homed. */
  readonly home?: Home;
  /** The stored calibration. Undefined if the state cannot be read. */
  readonly calibration?: Calibration;
  readonly isHomingRequired: boolean;
}

/** The result of a homing method. */
export interface HomingResult {
  readonly method: HomingMethod;
  readonly uncertaintyCounts: number;
  readonly absoluteAtZero?: number;
}

type FieldReader = (field: Node) => Promise<Value>;
const getField: FieldReader = (field) => field.get();

const getCalibration = ({ countsPerMicroradian, sign, offsetMicroradians }: AxisState): Calibration => ({
  countsPerMicroradian,
  sign,
  offsetMicroradians,
});

export class Axis {
  readonly counter: Node;
  private readonly board: BoardHandle | undefined;
  private readonly clock: Clock;
  /** The board's AxiVersion. An HDL simulator's has no identity, and its uptime reads 0. */
  private readonly version: Node | undefined;
  private readonly memoryStore = new MemoryStore();
  private pendingCalibration: Promise<Calibration> | undefined;

  constructor(counter: DeviceNode) {
    this.counter = counter;
    this.board = counter.board;
    this.clock = counter.tree.clock;
    this.version = this.clock.isSimulated ? undefined : getBoardRoot(counter).child('Core')?.child('AxiVersion');
  }

  /** Returns the stored calibration. Concurrent calls share one read, so that an angle is computed from one state. */
  readCalibration(): Promise<Calibration> {
    return (this.pendingCalibration ??= this.openStore()
      .then((store) => getCalibration(store.load()))
      .finally(() => (this.pendingCalibration = undefined)));
  }

  async setCalibration(key: keyof Calibration, value: number): Promise<void> {
    const store = await this.openStore();
    if (this.isReadOnly(store)) {
      throw new RefusedError('Refused: the tree was opened read-only, and every process shares the calibration.');
    }
    await this.updateState(store, (state) => {
      if (state[key] === value) return state;
      const { home, isOffsetMeasured } = state;
      const isOffset = key === 'offsetMicroradians';
      const changed = { ...state, [key]: value, isOffsetMeasured: isOffsetMeasured && !isOffset };
      if (isOffset && home?.method === 'absolute') {
        return applyLoss(changed, { cause: "AngleOffset was changed from the absolute encoder's reading" });
      }
      // Except after an absolute homing, absoluteAtZero was computed with the previous scale and sign.
      if (!home || isOffset || home.method === 'absolute') return changed;
      return { ...changed, home: { ...home, absoluteAtZero: undefined } };
    });
  }

  /** Checks the stored homing against the board's registers, and stores any loss that is detected. */
  async readStatus(): Promise<HomingStatus> {
    const store = await this.openStore();
    let state: AxisState;
    try {
      state = store.load();
    } catch (error) {
      return { state: 'unknown', cause: asScampError(error).reason.replace(/\.$/, ''), isHomingRequired: true };
    }
    const boot = state.home && (await this.readBootCheckpoint(store));
    const bootComparison = state.home && boot ? compareBoots(state.home.boot, boot) : 'same';
    const loss = await this.findLoss(state, bootComparison === 'restarted');
    if (loss) {
      await this.storeCheckResult(store, state, (current) => applyLoss(current, loss));
      if (!this.isReadOnly(store)) store.publishLoss(loss);
      state = applyLoss(state, loss);
    }
    const { home, cause, isHomingRequired } = state;
    const common = { calibration: getCalibration(state), isHomingRequired };
    if (!home) return { ...common, state: 'not homed', cause: cause || undefined };
    if (bootComparison === 'unknown') {
      return { ...common, state: 'unknown', cause: "the board's uptime does not rule out a restart since the homing" };
    }
    // Advancing the checkpoint increases the tolerated drift between the board and host clocks.
    if (boot && boot.upSeconds >= 2 * home.boot.upSeconds) {
      await this.storeCheckResult(store, state, (current) => ({
        ...current,
        home: { ...home, ...current.home, boot },
      }));
    }
    return { ...common, state: 'homed', home };
  }

  /**
   * Invalidates the homing in every process. Throws if the loss changes the homing or alarm state and cannot be stored.
   */
  async recordLoss(loss: HomingLoss, readField = getField): Promise<void> {
    await this.storeLoss(await this.openStore(readField), loss);
  }

  /** Returns a `recordLoss` that does not read the board, which may be unreachable by the time of the loss. */
  async createLossRecorder(): Promise<(loss: HomingLoss) => Promise<void>> {
    const store = await this.openStore();
    return (loss) => this.storeLoss(store, loss);
  }

  /** Runs a test that raises the alarm intentionally. The homing is invalidated, but `isHomingRequired` is restored. */
  async runAlarmTest(test: () => Promise<unknown>): Promise<void> {
    const { home, cause = '', isHomingRequired } = await this.readStatus();
    try {
      await test();
    } finally {
      if (!isHomingRequired) {
        const store = await this.openStore();
        const restored = { isHomingRequired, cause: home ? 'the regression tested the alarm' : cause };
        await this.updateState(store, (state) => (state.isHomingRequired ? { ...state, ...restored } : state));
        store.publishLoss(restored);
        store.removeAlarmRecord();
      }
    }
  }

  /** Stores the absolute encoder's reading at count 0, unless `home` has been invalidated or replaced. */
  async recordAbsoluteAtZero({ homedAtMs }: Home, absoluteAtZero: number): Promise<void> {
    await this.updateState(await this.openStore(), (state) =>
      state.home?.homedAtMs === homedAtMs ? { ...state, home: { ...state.home, absoluteAtZero } } : state,
    );
  }

  /**
   * Runs a homing method, which must fire PositionReset exactly once, and stores its result.
   * Fails if another homing loss occurs during the method.
   */
  async runHoming(runMethod: () => Promise<HomingResult>, signal?: AbortSignal): Promise<Home> {
    const store = await this.openStore();
    // After this reset, a non-zero error count belongs to this homing.
    await this.counter.node('CntRst').exec();
    let generation = 0;
    // The write also detects an unwritable state file before the count is reset.
    await this.updateState(store, (state) => {
      generation = state.generation;
      return { ...state };
    });
    const bootBefore = await this.readBootCheckpoint(store);
    const { method, uncertaintyCounts, absoluteAtZero } = await runMethod();
    const phaseOffset = await measurePhaseOffset(this.counter);
    const boot = await this.waitForCheckpoint(store, bootBefore, signal);
    const polarity = await this.counter.node<boolean>('Polarity').get();
    const home = { method, uncertaintyCounts, homedAtMs: Date.now(), boot, polarity, phaseOffset, absoluteAtZero };
    const loss = await this.findLoss({ home, isHomingRequired: false }, false);
    if (loss) {
      await this.recordLoss(loss);
      throw new ExpectationError(`Not homed: during the homing, ${loss.cause}.`);
    }
    await this.updateState(store, (state) => {
      if (state.generation !== generation + 1) {
        throw new ExpectationError(
          'Not homed: during the homing, another command reset the count or detected a homing loss.',
        );
      }
      const isOffsetMeasured = method === 'absolute';
      const userOffset = state.isOffsetMeasured ? 0 : state.offsetMicroradians;
      const offsetMicroradians = (isOffsetMeasured ? absoluteAtZero : undefined) ?? userOffset;
      return { ...state, home, offsetMicroradians, isOffsetMeasured, cause: '', isHomingRequired: false };
    });
    store.removeAlarmRecord();
    return home;
  }

  private async storeLoss(store: AxisStore, loss: HomingLoss): Promise<void> {
    let isStateChanged = true;
    store.publishLoss(loss);
    try {
      // An unreadable state stays "unknown", and is not replaced by the default calibration.
      if (!canLoadState(store)) return;
      await this.updateState(store, (state) => {
        isStateChanged = state.home !== undefined || (loss.isAlarm === true && !state.isHomingRequired);
        return applyLoss(state, loss);
      });
    } catch (error) {
      if (isStateChanged || !(error instanceof UnavailableError)) throw error;
    }
  }

  /** Returns a homing loss that the board's registers indicate and the stored state does not contain. */
  private async findLoss(
    { home, isHomingRequired }: Pick<AxisState, 'home' | 'isHomingRequired'>,
    hasRestarted: boolean,
  ): Promise<HomingLoss | undefined> {
    const { counter } = this;
    if (!isHomingRequired && (await counter.node('Elatch').get())) return LOSSES.alarm;
    if (!home) return undefined;
    if (hasRestarted) return LOSSES.restart;
    if ((await counter.node('Polarity').get()) !== home.polarity) return LOSSES.polarity;
    if (await counter.node('EncErrCnt').get()) return LOSSES.quadratureError;
    if (home.phaseOffset === undefined) return undefined;
    const phaseOffset = (await measurePhaseOffset(counter, home.phaseOffset)) ?? home.phaseOffset;
    return phaseOffset === home.phaseOffset ? undefined : LOSSES.foreignReset;
  }

  /** Returns a checkpoint of the boot in which `bootBefore` was read. Waits up to 3 s after a restart. */
  private async waitForCheckpoint(
    store: AxisStore,
    bootBefore: BootCheckpoint | undefined,
    signal: AbortSignal | undefined,
  ): Promise<BootCheckpoint> {
    if (!bootBefore) return { timeMs: 0, upSeconds: 0 };
    const elapsedMs = this.getTimeMs(store) - bootBefore.timeMs;
    const remainingMs = 1000 * (MIN_CHECKPOINT_UP_SECONDS - bootBefore.upSeconds) - elapsedMs;
    if (remainingMs > 0) await this.clock.sleep(remainingMs + 1, signal);
    const boot = (await this.readBootCheckpoint(store)) ?? bootBefore;
    const hasMinUptime = boot.upSeconds >= MIN_CHECKPOINT_UP_SECONDS;
    if (hasMinUptime && compareBoots(bootBefore, boot) !== 'restarted') return boot;
    throw new ExpectationError(`Not homed: the board restarted during the homing (UpTimeCnt is ${boot.upSeconds}).`);
  }

  private async readBootCheckpoint(store: AxisStore): Promise<BootCheckpoint | undefined> {
    if (!this.version) return undefined;
    const upSeconds = await this.version.node<number>('UpTimeCnt').get();
    return { upSeconds, timeMs: this.getTimeMs(store) };
  }

  private getTimeMs(store: AxisStore): number {
    return store.isShared ? Date.now() : this.clock.nowMs();
  }

  /**
   * Opens the board's state store. The board identity is read on every call, since another board may have been
   * connected to the link.
   */
  private async openStore(readField = getField): Promise<AxisStore> {
    const { version } = this;
    if (!version || RECORDED_LINK.test(this.board?.url ?? '')) return this.memoryStore;
    const deviceDna = (await runAsAuxiliaryAccess(() => readField(version.node('DeviceDna')))) as bigint;
    if (!isUniqueDna(deviceDna)) return this.memoryStore;
    const { FileStore } = await this.clock.hold(import('./file-store.ts'));
    return new FileStore(deviceDna);
  }

  /** Stores the result of a status check. A failure is ignored, since the next check reads the same registers. */
  private async storeCheckResult(
    store: AxisStore,
    checkedState: AxisState,
    change: (state: AxisState) => AxisState,
  ): Promise<void> {
    if (this.isReadOnly(store)) return;
    const isCheckedStateCurrent = ({ generation, home }: AxisState): boolean =>
      generation === checkedState.generation && home?.homedAtMs === checkedState.home?.homedAtMs;
    await this.updateState(store, (state) => (isCheckedStateCurrent(state) ? change(state) : state)).catch(
      asScampError,
    );
  }

  private isReadOnly(store: AxisStore): boolean {
    return store.isShared && this.board?.readOnly === true;
  }

  private updateState(store: AxisStore, change: (state: AxisState) => AxisState): Promise<void> {
    return this.clock.hold(store.update(change));
  }
}

function canLoadState(store: AxisStore): boolean {
  try {
    store.load();
    return true;
  } catch (error) {
    asScampError(error);
    return false;
  }
}

const axes = new WeakMap<Node, Axis>();

/** Returns the Axis of `counter`, which must belong to a board that this process opened. */
export function getAxis(counter: Node): Axis {
  return axes.getOrInsertComputed(counter, () => new Axis(counter as DeviceNode));
}
