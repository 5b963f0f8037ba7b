import type { Clock } from '../base/clock.ts';
import { RefusedError, type ScampError, UnavailableError, asScampError } from '../base/errors.ts';
import type { MaybePromise } from '../base/maybe-promise.ts';
import type { BoardHandle, BoardKeys } from '../model/context.ts';
import type { BoardDefinition } from '../model/definition.ts';
import type { BoardReport, Finding, Identity } from '../model/info.ts';
import type { Node } from '../model/node.ts';
import { type CardLane, getCardLane, isSharedLink } from '../transport/link-identity.ts';
import type { Link, Stream } from '../transport/link.ts';
import { BoardHostLock } from './board-host-lock.ts';
import { BoardKeyCache } from './board-keys.ts';
import { Lock } from '../base/lock.ts';
import { Port } from './port.ts';
import type { Tracer } from './trace.ts';

export interface BoardOptions {
  readonly url: string;
  /** Set if the board consists of a map's devices that have a `link`: the name of their address space. */
  readonly addressSpace?: string;
  /** The reason why the link of that address space could not be derived or opened. */
  readonly unavailableReason?: string;
  readonly readOnly?: boolean;
  /**
   * Whether this program has exclusive register access, which bank selection requires. Defaults to true for an emulated
   * board.
   */
  readonly exclusive?: boolean;
  /** Allows writes even if the board reports a different firmware image. */
  readonly force?: boolean;
  readonly emulated?: boolean;
  /** Whether the remote peer is an HDL simulator. */
  readonly simulated?: boolean;
  /** The retry count, after a timeout, of a read with no side effect. */
  readonly retries?: number;
  readonly trace?: Tracer;
}

const DEFAULT_RETRIES = 1;
/** Tolerance of restart detection: the uptime counter has a resolution of 1 s, and drifts from the host clock. */
const UPTIME_TOLERANCE = { seconds: 2, ratio: 0.99 };

/** One board on one link, with its lock and firmware identity. */
export class Board implements BoardHandle {
  readonly type: string;
  readonly url: string;
  readonly readOnly: boolean;
  readonly definition: BoardDefinition;
  readonly link: Link;
  readonly options: BoardOptions;
  readonly port: Port;
  /** Serializes this process's operations on the board. Each operation is enqueued synchronously when it is called. */
  readonly lock = new Lock();
  /** The inter-process lock, or undefined if no other process can access the board. */
  readonly hostLock: BoardHostLock | undefined;
  readonly isHostWide: boolean;
  /** Number of detected board restarts. Each restart invalidates all previously written state. */
  restartCount = 0;
  /** The devices at which the board is mounted. There are several if they have equal `link` keys. */
  readonly roots: Node[] = [];
  private readonly clock: Clock;
  private readonly keyCache: BoardKeyCache;
  private identity: Identity | undefined;
  private hasUnacknowledgedRestart = false;

  constructor(definition: BoardDefinition, link: Link, clock: Clock, options: BoardOptions) {
    this.type = definition.type;
    this.url = options.url;
    this.definition = definition;
    this.link = link;
    this.clock = clock;
    this.options = options;
    const snapshotReason = link.readOnly ? 'A snapshot cannot be written to.' : undefined;
    const readOnlyReason = options.readOnly ? 'Refused: the tree was opened read-only.' : snapshotReason;
    this.readOnly = readOnlyReason !== undefined;
    this.port = new Port(link.bus, clock, {
      readOnlyReason,
      retries: options.retries ?? DEFAULT_RETRIES,
      trace: options.trace,
    });
    this.isHostWide = isSharedLink(this.url);
    this.keyCache = new BoardKeyCache(this);
    this.hostLock = this.isHostWide ? new BoardHostLock(() => this.keyCache.requireKeys()) : undefined;
    link.status.onChange((error) => error && this.onLinkLost(error));
  }

  get root(): Node {
    return this.roots[0];
  }

  get emulated(): boolean {
    return this.options.emulated === true || this.identity?.emulated === true;
  }

  get reach(): BoardDefinition['reach'] {
    return this.definition.reach;
  }

  get uptime(): Node<number> | undefined {
    const path = this.definition.identity?.uptime;
    return path === undefined ? undefined : this.root.node<number>(path);
  }

  get exclusive(): boolean {
    return this.options.exclusive ?? (this.emulated || this.options.simulated === true);
  }

  get hasStreams(): boolean {
    return this.link.openStream !== undefined;
  }

  get cardLane(): CardLane | undefined {
    return getCardLane(this.url, this.reach);
  }

  getKeys(): MaybePromise<BoardKeys> {
    return this.keyCache.getKeys();
  }

  async openStream(channel: number, lane?: number): Promise<Stream> {
    if (this.link.openStream) return this.link.openStream(channel, lane);
    throw new UnavailableError('This link carries registers only, and no streams.', { link: this.url });
  }

  /** Throws if writes are not allowed. The caller must hold `lock`. The first call, and the first after an outage, read the identity. */
  checkWriteAccess(): MaybePromise<void> {
    this.port.assertWritesAllowed();
    if (!this.definition.identity) return undefined;
    if (this.identity && !this.port.wasUnreachable) return this.checkImage();
    return Lock.runWithNestedLocks([this.lock], () => this.readIdentity()).then(
      () => this.checkImage(),
      (error) => {
        if (!this.options.force) throw error;
      },
    );
  }

  /** Clears the restart warning. Called after each successful write of a setting. */
  acknowledgeRestart(): void {
    this.hasUnacknowledgedRestart = false;
  }

  async readReport(): Promise<BoardReport> {
    let identity: Identity | undefined;
    let failure: ScampError | undefined = this.link.status.error;
    try {
      if (!failure && this.definition.identity) identity = await this.readIdentity();
    } catch (error) {
      failure = asScampError(error);
    }
    const { path } = this.root;
    const createFinding = (name: string, severity: Finding['severity'], message: string | undefined | false): Finding =>
      message ? { path, name, severity, message } : { path, name, severity: 'ok', message: '' };
    const restartMessage = 'The board has restarted, and has lost its settings. They were not restored.';
    const findings = [
      {
        ...createFinding('Link', 'error', failure?.message),
        category: 'link' as const,
        ...(failure?.path && { failure: failure.details }),
      },
      createFinding('Image', identity?.wrongImage ? 'error' : 'warning', identity?.wrongImage ?? identity?.doubt),
      createFinding('Restart', 'warning', this.hasUnacknowledgedRestart && restartMessage),
    ];
    const { type, url, emulated, readOnly, exclusive } = this;
    const simulated = this.options.simulated === true;
    const report = { path, type, link: url, emulated, simulated, readOnly, exclusive, identity, findings };
    return this.options.unavailableReason ? { ...report, isUnavailable: true } : report;
  }

  async close(): Promise<void> {
    await this.lock.waitForIdle();
    this.port.isClosed = true;
    await this.link.close();
  }

  private checkImage(): void {
    const wrongImage = this.identity?.wrongImage;
    if (wrongImage && !this.options.force) throw new RefusedError(`${wrongImage} To write anyway, use --force.`);
  }

  private async readIdentity(): Promise<Identity> {
    const { inputs, judge: parseIdentity } = this.definition.identity!;
    const { wasUnreachable } = this.port;
    const readings = await this.root.tree.read(inputs.map((path) => this.root.node(path)));
    const failure = readings.find(({ error }) => error)?.error;
    if (failure) throw failure;
    const identity = parseIdentity(...(readings.map(({ value }) => value) as never[]));
    const observedSeconds = (this.clock.nowMs() - this.port.firstReplyMs!) / 1000;
    const isUptimeTooShort = identity.upSeconds + UPTIME_TOLERANCE.seconds < UPTIME_TOLERANCE.ratio * observedSeconds;
    if (identity.upSeconds < (this.identity?.upSeconds ?? 0) || (wasUnreachable && isUptimeTooShort)) {
      this.restartCount++;
      this.keyCache.invalidate();
      this.hasUnacknowledgedRestart = true;
      this.port.firstReplyMs = this.clock.nowMs();
    }
    this.port.wasUnreachable = false;
    return (this.identity = identity);
  }

  private onLinkLost(error: ScampError): void {
    this.port.wasUnreachable = true;
    this.keyCache.invalidate();
    const linkError = error.withLocation({ link: this.url });
    const markSubtreeStale = (node: Node): void => {
      if (node.info.kind === 'device' && node.info.addressSpace !== this.options.addressSpace) return;
      if (node.children.length > 0) node.children.forEach(markSubtreeStale);
      else if (node.last.value !== undefined && node.info.kind !== 'variable') node.recordFailure(linkError);
    };
    this.roots.forEach(markSubtreeStale);
  }
}
