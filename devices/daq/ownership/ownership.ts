import { Claim, type Holder, findOtherHolder } from '../../../tree/access/claim.ts';
import { runWithoutTracing } from '../../../tree/access/trace.ts';
import { getClientName, isCleanupActive } from '../../../tree/base/call-context.ts';
import type { Cancel } from '../../../tree/base/clock.ts';
import { RefusedError, asScampError } from '../../../tree/base/errors.ts';
import { describeProcess } from '../../../tree/base/host-lock.ts';
import type { Node } from '../../../tree/model/index.ts';
import type { ExecOptions } from '../../../tree/model/node.ts';
import type { Detector } from '../detector.ts';
import type { Layout } from '../layout.ts';
import { getBoard, listReceiverTargets, listRigTargets } from './run-resources.ts';
import { listenForStop, requestStop } from './stop-channel.ts';

export interface OwnershipParts {
  readonly root: Node;
  readonly layout: Layout;
  readonly getHardware: () => {
    readonly receivers: readonly Detector[];
    readonly master: { areTriggersEnabled(group: number): Promise<boolean> };
  };
  /** Returns the run number, or undefined while no output files are open. */
  readonly getRunNumber: () => number | undefined;
  /** Ends the run at the request of another process. */
  readonly stopRun: (requester: string) => Promise<void>;
}

/** Describes this process and, during a server request, the client. */
function describeCaller(): string {
  const client = getClientName();
  return client ? `${describeProcess()} for the client ${client}` : describeProcess();
}

/**
 * Holds the rig's claim: against other processes during each run-control command, and also against other callers in
 * this process from BeginRun to EndRun.
 */
export class Ownership {
  private readonly parts: OwnershipParts;
  private claim: Claim | undefined;
  private closeStopSocket: Cancel | undefined;
  /** True if the last attempt to acquire the rig failed, and no Stop command has followed it. */
  private wasRefused = false;

  constructor(parts: OwnershipParts) {
    this.parts = parts;
  }

  /** Throws a RefusedError that names the owner if another process owns the rig. The caller must hold run control's lock. */
  async acquire(): Promise<void> {
    // Skip the claim for a read-only rig: Rollcall rejects it later, and a claim would block writers meanwhile.
    if (this.claim || this.isReadOnly) return;
    const { root, layout, stopRun } = this.parts;
    const targets = await listRigTargets(root, layout);
    const caller = describeCaller();
    const claim = new Claim(root.tree, () => `${this.describeActivity()} of ${caller}`);
    this.claim = claim;
    try {
      if (targets.some(({ board }) => board.isHostWide)) this.closeStopSocket = await listenForStop(claim.id, stopRun);
      await claim.add(targets);
      this.wasRefused = false;
    } catch (error) {
      this.wasRefused = true;
      this.release();
      throw error;
    }
  }

  release(): void {
    this.claim?.release();
    this.claim = undefined;
    this.closeStopSocket?.();
    this.closeStopSocket = undefined;
  }

  async prepareRun(): Promise<void> {
    const { root, layout, getHardware } = this.parts;
    for (const receiver of getHardware().receivers) {
      await this.claim?.add(await runWithoutTracing(() => listReceiverTargets(root, layout, receiver)));
    }
    await this.claim?.startEnforcement();
  }

  /** Describes the owners of the rig, in any process. Returns an empty string if there are none. */
  async describeOwner(): Promise<string> {
    if (this.claim) return this.claim.describe();
    return (await Promise.all((await this.findOtherOwners()).map((holder) => holder.describe()))).join('; ');
  }

  /** Sends a stop request to each other process that owns the rig. Returns false if there is none. */
  async stopOtherOwners({ signal, report }: ExecOptions): Promise<boolean> {
    const { wasRefused } = this;
    this.wasRefused = false;
    const holders = await this.findOtherOwners();
    // A program that failed to acquire the rig must not end the owner's run with the Stop in its `finally`.
    if (isCleanupActive()) return holders.length > 0;
    for (const holder of holders) {
      const owner = await holder.describe();
      if (this.isReadOnly) throw new RefusedError(`Refused: the rig was opened read-only, so it cannot stop ${owner}.`);
      if (wasRefused) throw new RefusedError(`This process has no run to stop. To end ${owner}, repeat Stop.`);
      await requestStop({ claimId: holder.id, owner, requester: describeCaller(), signal });
      report?.(`Stopped ${owner}.`);
    }
    return holders.length > 0;
  }

  /** Returns the groups whose triggers are enabled while the rig has no owner; empty for an in-process board. */
  async findUnownedGroups(): Promise<number[]> {
    const { root, layout, getHardware } = this.parts;
    const isRigOwned = async (): Promise<boolean> => Boolean(this.claim) || (await this.findOtherOwners()).length > 0;
    if (!getBoard(root, this.masterPath).isHostWide || (await isRigOwned())) return [];
    const enabledGroups: number[] = [];
    for (const { group } of layout.groups) {
      // An XPM that is not exclusive cannot be read, and its triggers may be another program's.
      const isEnabled = await runWithoutTracing(() => getHardware().master.areTriggersEnabled(group)).catch(
        (error) => void asScampError(error),
      );
      if (isEnabled) enabledGroups.push(group);
    }
    // Check ownership again, since a run may have begun while the groups were read.
    return enabledGroups.length > 0 && (await isRigOwned()) ? [] : enabledGroups;
  }

  private get masterPath(): string {
    const { layout } = this.parts;
    return layout.xpm ?? layout.receivers[0].path;
  }

  private get isReadOnly(): boolean {
    return getBoard(this.parts.root, this.masterPath).readOnly;
  }

  private describeActivity(): string {
    if (!this.claim?.isEnforcedOnOwnTree) return 'a run-control command';
    const runNumber = this.parts.getRunNumber();
    return runNumber === undefined ? 'an unrecorded run' : `run ${runNumber}`;
  }

  private async findOtherOwners(): Promise<Holder[]> {
    const { root, layout } = this.parts;
    const holders = (await listRigTargets(root, layout)).flatMap(({ board, exclusive = [] }) =>
      exclusive.flatMap((resource) => findOtherHolder(root.tree, board, [resource]) ?? []),
    );
    return [...new Map(holders.map((holder) => [holder.id, holder])).values()];
  }
}
