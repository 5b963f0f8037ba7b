import type { Rig } from '../../tree/config/rig.ts';
import type { DeviceDefinition } from '../../tree/model/index.ts';
import type { encoderKcu105 } from '../boards/encoder-kcu105/encoder-kcu105.ts';
import type { kcu1500Pgp4 } from '../boards/kcu1500-pgp4/kcu1500-pgp4.ts';
import type { kcu1500Tdet } from '../boards/kcu1500-tdet/kcu1500-tdet.ts';
import type { xpm } from '../boards/xpm/xpm.ts';
import type { DaqDevices } from '../daq/devices.ts';
import type { createAbsoluteEncoderDevice } from '../encoder/absolute/absolute-nodes.ts';
import type { createHomingDevice } from '../encoder/quadrature/homing-nodes.ts';
import type { simBoard } from './sim-board.ts';

/** The rig that `--sim` opens. */
export const BUILT_IN_RIG: Rig = {
  boards: {
    Encoder: { board: 'encoder-kcu105', link: 'sim:' },
    Card: { board: 'kcu1500-pgp4', link: 'sim:' },
    Tdet: { board: 'kcu1500-tdet', link: 'sim:' },
    Xpm: { board: 'xpm', link: 'sim:' },
    Sim: { board: 'sim', link: 'sim:' },
  },
  groups: { 0: { rate: '10kHz' }, 1: { rate: '100Hz' } },
  receivers: { Encoder: { group: 0 }, Tdet: { group: 0, length: 1 } },
  absoluteEncoder: { listen: 'sim:', receiver: 'Tdet', group: 1 },
  bench: { timing: 'fibre', stimulus: 'sim' },
};

export type SimRigMap = DeviceDefinition<
  DaqDevices & {
    AbsoluteEncoder: ReturnType<typeof createAbsoluteEncoderDevice>;
    Homing: ReturnType<typeof createHomingDevice>;
    Encoder: typeof encoderKcu105.map;
    Card: typeof kcu1500Pgp4.map;
    Tdet: typeof kcu1500Tdet.map;
    Xpm: typeof xpm.map;
    Sim: typeof simBoard.map;
  }
>;
