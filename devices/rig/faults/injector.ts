import type { Cancel } from '../../../tree/base/clock.ts';
import { InputError } from '../../../tree/base/errors.ts';
import { formatList, quoteString, suggestName } from '../../../tree/base/text.ts';
import type { EmulatedRig } from '../rig.ts';
import type { FaultName } from './catalog.ts';
import { EFFECTS } from './effects.ts';

export class FaultInjector {
  private readonly rig: EmulatedRig;
  private readonly injected = new Map<string, Cancel>();

  constructor(rig: EmulatedRig) {
    this.rig = rig;
  }

  isInjected(name: string): boolean {
    return this.injected.has(name);
  }

  canInject(name: string): boolean {
    return EFFECTS[name as FaultName].requiredModels.some((member) => this.rig[member]);
  }

  inject(inputName: string): void {
    const name = inputName.toLowerCase();
    if (!Object.hasOwn(EFFECTS, name)) {
      const hint = `${suggestName(name, Object.keys(EFFECTS))} \`scamp sim --list-faults\` lists them.`;
      throw new InputError(`Unknown fault ${quoteString(inputName)}. ${hint}`);
    }
    const { requiredModels, apply } = EFFECTS[name as FaultName];
    if (!this.canInject(name))
      throw new InputError(`The fault ${name} requires an emulated ${formatList(requiredModels)}.`);
    if (!this.isInjected(name)) this.rig.applyChange(() => this.injected.set(name, apply(this.rig)));
  }

  remove(name: string): void {
    this.rig.applyChange(() => this.injected.get(name)?.());
    this.injected.delete(name);
  }

  close(): void {
    for (const name of this.injected.keys()) this.remove(name);
  }
}
