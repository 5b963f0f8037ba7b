import type { Block } from '../../tree/emulation/block.ts';
import type { EmulatedBoard } from '../../tree/emulation/emulated-board.ts';
import type { Wiring } from './wiring.ts';

declare module '../../tree/model/definition.ts' {
  interface BoardDefinition {
    /**
     * Behavioral model of the board. If omitted, the emulator provides only the register behavior that `map` declares.
     */
    readonly model?: ModelDefinition;
  }

  interface DeviceOptions {
    /** Loads a model that needs no wiring. The emulator attaches it if the board has no `model`. */
    readonly loadStandaloneModel?: () => Promise<(block: Block, board: EmulatedBoard) => unknown>;
  }
}

/** Model roles in construction order. A model may connect to the models of preceding roles. */
export const MODEL_ROLES = ['xpm', 'card', 'encoder', 'tdet'] as const;
export type ModelRole = (typeof MODEL_ROLES)[number];

export interface ModelDefinition {
  /**
   * The model's role in the emulated rig, which determines its construction order. Models with no role are constructed
   * last.
   */
  readonly role?: ModelRole;
  readonly load: () => Promise<new (board: EmulatedBoard, wiring: Wiring) => unknown>;
}
