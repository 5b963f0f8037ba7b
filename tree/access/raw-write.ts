// Writes raw words, under the checks that apply to the fields which they cover.
import {
  InputError,
  LinkLostError,
  NoReplyError,
  UnavailableError,
  asScampError,
  combineErrors,
} from '../base/errors.ts';
import { guardOperation } from '../model/confirmation.ts';
import { WHOLE_BOARD } from '../model/resources.ts';
import { isTrigger } from '../model/word-layout.ts';
import { type CoveredPart, isFullyMapped, listCoveredParts } from './covered-fields.ts';
import type { DeviceNode } from './device-node.ts';
import type { FieldNode } from './field-node.ts';
import type { Space } from './space.ts';
import { type WordChange, getVerifyMask, listMismatches } from './word-change.ts';
import { checkBoardWrite } from './write-guard.ts';
import { runWriteHooks } from './write-hooks.ts';

const POKE_ORIGIN = { traceLabel: 'poke' };

/** Whether writing `word` stores or triggers the field. A trigger that is written with its inactive value does neither. */
function isAffected({ field: { definition }, mask }: CoveredPart, word: number): boolean {
  const { effect, value } = definition;
  if (!isTrigger(definition) || effect === 'anyWrite' || effect === 'fifo' || value === 0) return true;
  return ((effect === 'write0ToClear' ? ~word : word) & mask) !== 0;
}

function isHarmless({ definition, device }: FieldNode): boolean {
  const resources = definition.resources ?? device.resources;
  return typeof resources !== 'function' && resources.length === 0;
}

export class RawWrite {
  private readonly root: DeviceNode;
  private readonly space: Space;
  private readonly address: number;
  private readonly words: Uint32Array;
  /** The parts of the writable fields that the words cover. */
  private readonly parts: CoveredPart[];
  private readonly affectedParts: CoveredPart[];

  constructor(root: DeviceNode, address: number, words: readonly number[]) {
    this.root = root;
    this.space = root.space!;
    this.address = address;
    this.words = Uint32Array.from(words);
    const parts = listCoveredParts(root, { address, count: words.length });
    this.parts = parts.filter(({ field }) => field.definition.access !== 'ro');
    this.affectedParts = this.parts.filter((part) => isAffected(part, words[part.index]));
  }

  /** Validates, confirms, writes and verifies the words. */
  async execute(): Promise<void> {
    const { root, space, address } = this;
    try {
      space.board.port.assertWritesAllowed();
      this.checkFields();
      await guardOperation(
        () => this.parts.map(({ field }) => field),
        async () => space.runLockedWrite(() => this.writeWithLockHeld()),
      );
    } catch (thrown) {
      const error = asScampError(thrown);
      if (error.path !== undefined || error.kind === 'input') throw error;
      throw error.withLocation({ path: root.path || undefined, address, link: space.board.url });
    }
  }

  private checkFields(): void {
    for (const { field } of this.parts) {
      const { path, info } = field;
      if (info.unavailable !== undefined) throw new UnavailableError(info.unavailable, { path });
      if (field.beforeWrite && field.space !== this.space)
        throw new InputError(`${path} is banked and has a write hook, so it must be written by its path.`);
    }
    const postedField = this.findPostedField();
    if (postedField && this.words.length > 1)
      throw new InputError(`The words trigger ${postedField.path}, which sends no reply. Write that word separately.`);
  }

  private findPostedField(): FieldNode | undefined {
    return this.affectedParts.find(({ field }) => field.definition.command === 'posted')?.field;
  }

  private async writeWithLockHeld(): Promise<void> {
    const { space, address, words, parts } = this;
    // The effect of a word without a writable field is unknown, so it conflicts with every run on the board.
    const isHarmlessWrite = isFullyMapped(parts, words.length) && parts.every(({ field }) => isHarmless(field));
    if (!isHarmlessWrite) await checkBoardWrite(this.root, [WHOLE_BOARD]);
    const changes = this.listChanges();
    await runWriteHooks(changes);
    try {
      await space.write(address, words, POKE_ORIGIN, this.findPostedField() !== undefined);
    } catch (error) {
      // An error response to a single word means that it was not written.
      if (words.length > 1 || error instanceof NoReplyError || error instanceof LinkLostError)
        this.updateShadowWords(false);
      throw error;
    }
    this.updateShadowWords(true);
    // A trigger or a bank selector may change what the other words read back.
    const hasTrigger = this.affectedParts.some(({ field }) => isTrigger(field.definition));
    if (!hasTrigger && parts.every(({ field }) => field.space === space)) await this.verifyChanges(changes);
  }

  /** Returns one change for each word that affects a field. */
  private listChanges(): WordChange[] {
    const partsByIndex = Map.groupBy(this.affectedParts, ({ index }) => index);
    return Array.from(partsByIndex, ([index, parts]) => {
      const address = this.address + 4 * index;
      const layout = this.space.layouts.getLayout(address);
      return { address, layout, fields: parts.map(({ field }) => field), mask: -1, bits: this.words[index] };
    }).toSorted((a, b) => a.address - b.address);
  }

  /** The selected bank member is not known, so the shadow word of every member becomes unknown. */
  private updateShadowWords(wasApplied: boolean): void {
    for (const { field, index } of this.parts) {
      const known = wasApplied && field.space === this.space ? -1 : 0;
      field.space.shadowWords.set(this.address + 4 * index, { known, bits: this.words[index] });
    }
  }

  private async verifyChanges(changes: readonly WordChange[]): Promise<void> {
    for (const change of changes.filter(getVerifyMask)) {
      const [readBack] = await this.space.read(change.address, 1, POKE_ORIGIN, 'verify');
      const errors = listMismatches(change, change.bits, readBack);
      if (errors.length > 0) throw combineErrors(errors);
    }
  }
}
