import { ExpectationError, UnavailableError, asScampError } from '../../../tree/base/errors.ts';
import type { Context, Node } from '../../../tree/model/index.ts';
import type { TriggerCounters } from '../../daq/run-control/dead-time.ts';
import type { Plan } from '../../daq/run-control/plan.ts';
import type { PortBinding, TriggerMaster } from '../../daq/run-control/trigger-master.ts';
import { openXpmCounters } from '../../daq/run-control/xpm-counters.ts';
import { ANY_DESTINATION, type Rate } from '../../timing/rates.ts';

const LINK_ID_TIMEOUT_MS = 1000;

export class XpmMaster implements TriggerMaster {
  readonly name: string;
  readonly canYield = true;
  private readonly app: Node;

  constructor(board: Node) {
    this.name = board.path;
    this.app = board.node('XPM.XpmApp');
  }

  checkPlan(): void {
    const { unavailable } = this.app.node('Group[0]').info;
    if (unavailable)
      throw new UnavailableError(`Run control requires the XPM's readout groups. ${unavailable}`, { path: this.name });
  }

  canMerge(): Promise<boolean> {
    return this.app.node<boolean>('SlowUpdateAndL1.Supported').get();
  }

  async allocateGroups(plan: Plan): Promise<void> {
    // Rate names depend on the generator's dividers. If those are unavailable, this read fails before the first write.
    if (this.app.node('../TPGMini').info.unavailable) await this.app.node(`Group[${plan.main.group}].Rate`).get();
    // seqMask is cleared first: disabling a group stops the sequencers in that mask, which another experiment may be
    // using.
    await this.app.setAll(
      plan.groups.flatMap(({ group }) => [[`seqMask${group}`, 0] as const, [`stepGroup${group}`, 0] as const]),
    );
    await this.setTriggers(plan.mask, false);
    await this.setGroups(plan, () => ({ l0Groups: plan.mask }));
  }

  async isAllocated({ main }: Plan): Promise<boolean> {
    return (await this.app.node(`Group[${main.group}].l0Groups`).get()) !== 0;
  }

  deallocateGroups(plan: Plan): Promise<void> {
    return this.setGroups(plan, () => ({ l0Groups: 0 }));
  }

  /** Routes each receiver's pause to its group, and removes other detectors' pauses from the groups of `plan`. */
  async connect(plan: Plan, bindings: readonly PortBinding[]): Promise<void> {
    const links = this.app.find('Link[*]');
    for (const { name, port, id } of bindings) {
      const found = await links[port]
        ?.node('remoteId')
        .waitFor(id, { timeoutMs: LINK_ID_TIMEOUT_MS })
        .catch(ignoreExpectationError);
      if (found === undefined) {
        const hint = 'Check the return fiber to the XPM, and that the board is on this XPM and not one downstream.';
        throw new ExpectationError(
          `${name} reports that it is on link ${port}, but ${this.name} does not receive its link ID there. ${hint}`,
        );
      }
    }
    await this.setGroups(plan, () => ({ l0Common: 0, l0Master: 1 }));
    for (const [port, link] of links.entries()) {
      const receiverMask = bindings.reduce(
        (mask, binding) => (binding.port === port ? mask | (1 << binding.group) : mask),
        0,
      );
      const mask = await link.node<number>('fullMask').get();
      const leadsToXpm = mask & plan.mask && !receiverMask && (await link.node('rxIsXpm').get());
      const newMask = leadsToXpm ? mask : (mask & ~plan.mask) | receiverMask;
      if (receiverMask || newMask !== mask)
        await link.setAll({ fullMask: newMask, ...(receiverMask && { fullEn: 1 }) });
    }
  }

  async configure(plan: Plan, merge: boolean): Promise<void> {
    const inhibits = Object.fromEntries([0, 1, 2, 3].map((index) => [`inh_${index}.inhEn`, 0]));
    await this.setGroups(plan, ({ rate, l0Delay }) => ({
      Rate: rate.name,
      l0DestSel: ANY_DESTINATION,
      L0Delay: l0Delay,
      ...inhibits,
    }));
    if (!(await this.canMerge())) return;
    const merging = this.app.node<number>('SlowUpdateAndL1.Groups');
    await merging.set(((await merging.get()) & ~plan.mask) | (merge ? plan.mask : 0));
  }

  async isConfigured({ groups }: Plan): Promise<boolean> {
    for (const { group, rate, l0Delay } of groups) {
      const device = this.app.node(`Group[${group}]`);
      if ((await device.node('Rate').get()) !== rate.name || (await device.node('L0Delay').get()) !== l0Delay)
        return false;
    }
    return true;
  }

  async isPauseEnabled(port: number, group: number): Promise<boolean> {
    const [enabled, mask] = await Promise.all(
      ['fullEn', 'fullMask'].map((name) => this.app.node<number>(`Link[${port}].${name}`).get()),
    );
    return enabled === 1 && (mask & (1 << group)) !== 0;
  }

  resetCounts(plan: Plan): Promise<void> {
    return this.app.node('groupL0Reset').set(plan.mask);
  }

  async sendMessage(plan: Plan, header: number): Promise<void> {
    await this.setGroups(plan, () => ({ msgHdr: header }));
    await this.app.node('groupMsgInsert').set(plan.mask);
  }

  setTriggers(mask: number, enabled: boolean): Promise<void> {
    return this.app.node(enabled ? 'groupL0Enable' : 'groupL0Disable').set(mask);
  }

  setRate(group: number, rate: Rate): Promise<void> {
    return this.app.node(`Group[${group}].Rate`).set(rate.name);
  }

  async setAcceptLimit({ main: { group }, mask }: Plan, accepts: number | undefined): Promise<void> {
    await this.app.node(`stepGroup${group}`).set(0);
    if (accepts === undefined) return;
    await this.app.node(`stepEnd${group}`).set(accepts);
    await this.app.node(`stepGroup${group}`).set(mask);
  }

  async areTriggersEnabled(group: number): Promise<boolean> {
    return (await this.app.node(`Group[${group}].l0En`).get()) === 1;
  }

  openCounters(context: Context, { main }: Plan): Promise<TriggerCounters | undefined> {
    return openXpmCounters(context, this.app, main.group);
  }

  readDeadTimeCause({ main }: Plan): Promise<string> {
    const cause = this.app.node<string>(`../Monitor.Group[${main.group}].DeadTimeCause`);
    return cause.get().catch((error) => {
      asScampError(error);
      return '';
    });
  }

  private setGroups(plan: Plan, values: (group: Plan['main']) => Record<string, unknown>): Promise<void> {
    const assignments = plan.groups.flatMap((group) =>
      Object.entries(values(group)).map(([name, value]) => [`Group[${group.group}].${name}`, value] as const),
    );
    return this.app.setAll(assignments);
  }
}

function ignoreExpectationError(error: unknown): undefined {
  if (error instanceof ExpectationError) return undefined;
  throw error;
}
