import type { Cancel } from '../base/clock.ts';
import { AxiResponse, BusError } from '../base/errors.ts';
import type { DeviceDefinition } from '../model/definition.ts';
import type { Bus } from '../transport/link.ts';
import { AddressSpace } from './address-space.ts';
import { Block } from './block.ts';
import { Word } from './word.ts';

export interface RegisterOptions {
  /** If true, an unmapped address reads 0 and a write to it is discarded without an error, as on a PCIe card. */
  readonly hidesErrors?: boolean;
}

const UNMAPPED_WORD = new Word();

/** A synchronous register file built from a map. Models add behavior through `getBlock`. */
export class Registers implements Bus {
  readonly maxWords = 1024;
  readonly depth = 1;
  private readonly space = new AddressSpace(() => this.root.installWords());
  private readonly root: Block;
  private readonly hidesErrors: boolean;

  constructor(map: DeviceDefinition, { hidesErrors = false }: RegisterOptions = {}) {
    this.hidesErrors = hidesErrors;
    this.root = new Block(this.space, map);
  }

  /** Returns the device at `path`, or the root if `path` is empty. */
  getBlock(path = ''): Block {
    return this.root.getBlock(path);
  }

  read(address: number, count: number): Uint32Array {
    const words = new Uint32Array(count);
    for (let index = 0; index < count; index++, address += 4) {
      words[index] = (this.space.getWord(address) ?? this.resolveUnmappedAddress(address)).read();
    }
    return words;
  }

  write(address: number, words: Uint32Array): void {
    for (let index = 0; index < words.length; index++, address += 4) {
      const word = this.space.getWord(address) ?? this.resolveUnmappedAddress(address);
      if (word.writable) word.write(words[index]);
      else this.rejectAccess(address, 'this register is read-only');
    }
  }

  /** Restores every register's reset value, and restarts the models. */
  powerUp(): void {
    this.space.powerUp();
  }

  /** Injects a fault: accesses to `address` go to the register at `target`. */
  aliasAddress(address: number, target: number): Cancel {
    return this.replaceWord(address, this.space.getWord(target));
  }

  /** Injects a fault: `address` is unmapped. */
  unmapAddress(address: number): Cancel {
    return this.replaceWord(address, undefined);
  }

  private replaceWord(address: number, word: Word | undefined): Cancel {
    const original = this.space.getWord(address);
    this.space.replaceWord(address, word);
    return () => this.space.replaceWord(address, original);
  }

  private resolveUnmappedAddress(address: number): Word {
    const { start = 0, repeatsEvery = Infinity } = this.space.findWindow(address) ?? {};
    const word = this.space.getWord(start + ((address - start) % repeatsEvery));
    if (!word) this.rejectAccess(address, 'the address is unmapped');
    return word ?? UNMAPPED_WORD;
  }

  private rejectAccess(address: number, reason: string): void {
    if (this.hidesErrors || this.space.findWindow(address)?.acknowledgesAll) return;
    throw new BusError(`The firmware returned DECERR: ${reason}.`, { axiResponse: AxiResponse.DECERR });
  }
}
