import type { RigAbsoluteEncoder } from '../../../tree/config/rig.ts';
import { device, local } from '../../../tree/model/index.ts';
import type { Daq } from '../../daq/daq.ts';
import type { DaqLoader } from '../../daq/detector.ts';
import { COUNT, createNodeFactory } from '../../daq/nodes/node-factory.ts';
import type { AbsoluteEncoder } from './absolute-encoder.ts';

const NO_LIMIT = 1e12;
const ANGLE = { type: 'float', units: 'urad', format: '.3f' } as const;

const getEncoder = ({ control }: Daq): AbsoluteEncoder => control.absolute as AbsoluteEncoder;

export function createAbsoluteEncoderDevice(loadDaq: DaqLoader, settings: RigAbsoluteEncoder) {
  const { defineStatus } = createNodeFactory(loadDaq);
  const { order = 1, points = order + 1, min = -NO_LIMIT, max = NO_LIMIT } = settings;
  const definePacketCounter = (
    description: string,
    name: 'received' | 'lost' | 'late' | 'duplicates' | 'malformed' | 'restarts',
  ) => defineStatus(description, COUNT, (daq) => getEncoder(daq).receiver.queue.counts[name]);
  const definition = device('Receives the packets of an absolute encoder, and interpolates them to every event', {
    Position: defineStatus(
      'Position in the last packet; nan before the first',
      ANGLE,
      (daq) => getEncoder(daq).position,
    ),
    Packets: definePacketCounter('Packets received', 'received'),
    Lost: definePacketCounter('Number of triggers without a matched packet', 'lost'),
    Late: definePacketCounter('Number of packets that arrived too late to be used', 'late'),
    Duplicates: definePacketCounter('Duplicate packets', 'duplicates'),
    Malformed: definePacketCounter('Number of datagrams with an invalid size or version', 'malformed'),
    Restarts: definePacketCounter("Restarts of the PLC's frame counter during a run", 'restarts'),
    Strangers: defineStatus(
      'Number of datagrams from a host other than the PLC',
      COUNT,
      (daq) => getEncoder(daq).receiver.unknownSenderCount,
    ),
    Ratio: defineStatus(
      'Events per packet, as last measured',
      { type: 'uint' },
      (daq) => getEncoder(daq).run?.stream.log.eventsPerTrigger ?? 0,
    ),
    ErrorRms: defineStatus(
      'RMS interpolation error, against the quadrature encoder',
      ANGLE,
      (daq) => daq.control.run?.builder.discrepancy.rms ?? 0,
    ),
    ErrorMax: defineStatus(
      'Maximum interpolation error',
      ANGLE,
      (daq) => daq.control.run?.builder.discrepancy.maxError ?? 0,
    ),
    Order: local('Order of the polynomial', order, { type: 'uint', max: 5 }),
    Points: local('Number of packets in each fit', points, { type: 'uint', min: 1, max: 16 }),
    Min: local('Lower position limit. A lower position stops the run', min, { units: 'urad' }),
    Max: local('Upper position limit. A higher position stops the run', max, { units: 'urad' }),
  });
  return { ...definition, role: 'absolute-encoder' };
}
