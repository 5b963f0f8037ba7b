import type { EmulatedBoard } from '../../../tree/emulation/emulated-board.ts';
import { Wire } from '../../../tree/emulation/wire.ts';
import { modelProxy, modelQsfp } from '../../blocks/i2c/i2c.model.ts';
import { cardPeripherals } from '../../blocks/pcie-core/pcie-core.ts';
import { modelPcieCore } from '../../blocks/pcie-core/pcie-core.model.ts';
import { Pgp4Model } from '../../blocks/pgp4/pgp4.model.ts';
import type { Wiring } from '../../wiring/wiring.ts';
import {
  PGP4_STREAM,
  type StreamConfig,
  modelStreamChannel,
  modelStreamMonitor,
} from '../../blocks/stream-monitor/stream-monitor.model.ts';
import { SystemMonitorModel } from '../../blocks/system-monitor/system-monitor.model.ts';
import { ENCODER_EVENT_CHANNEL } from '../../timing/event-header.ts';
import { getEmulatedImage } from '../../blocks/version/version.model.ts';

const BUFFER_SLOTS = 1024;
const LCLS2_DMA_STREAM: StreamConfig = { ...PGP4_STREAM, TDEST_BITS_C: 8 };
const DMA_STREAM: StreamConfig = { ...PGP4_STREAM, TDATA_BYTES_C: 16, TDEST_BITS_C: 8, TID_BITS_C: 3 };

/** Models a PGP4 card with either firmware image, and the encoder connected to lane 0. */
export class CardModel {
  readonly board: EmulatedBoard;
  readonly lanes: Pgp4Model[];
  readonly monitor: SystemMonitorModel;

  constructor(board: EmulatedBoard, wiring: Wiring) {
    const { clock, path, encoderEvents: events } = wiring;
    const isLcls2 = board.getBlock().has('DevPcie');
    const top = board.getBlock(isLcls2 ? 'DevPcie' : '');
    const core = top.getBlock('AxiPcieCore');
    const links = isLcls2 ? top.getBlock('Hsio').getBlocks('PgpMon') : top.getBlocks('Lane');
    const getFrameCount = (): number => {
      path.synchronize();
      return events.frames;
    };
    this.board = board;
    board.destinations.push({ lane: 0, channel: ENCODER_EVENT_CHANNEL, destination: events });
    const dmaStream = isLcls2 ? LCLS2_DMA_STREAM : DMA_STREAM;
    modelPcieCore(board, core, { ...getEmulatedImage(board), dmaLanes: links.length, dmaStream });
    this.monitor = new SystemMonitorModel(core.getBlock('AxiSysMonUltraScale'));
    this.lanes = links.map((link, lane) =>
      lane === 0
        ? new Pgp4Model(link, clock, wiring.fibers.pgp, { sent: () => 0, received: getFrameCount })
        : new Pgp4Model(link, clock, new Wire(false)),
    );
    this.lanes[0].sending.onChange(() => wiring.updatePgpSignal());
    modelProxy(core.getBlock('AxilBridge'), cardPeripherals.Qsfp).forEach((module, cage) =>
      modelQsfp(module, (lane) => cage === 0 && lane === 0 && wiring.fibers.pgp.on),
    );
    const rxMonitors = top.getBlocks(isLcls2 ? 'Hsio.PgpRxVcMon' : 'PgpRxAxisMon');
    const txMonitors = top.getBlocks(isLcls2 ? 'Hsio.PgpTxVcMon' : 'PgpTxAxisMon');
    for (const monitor of [...rxMonitors, ...txMonitors]) modelStreamMonitor(monitor, PGP4_STREAM);
    const laneMonitor = rxMonitors[0].getBlock(`Ch[${ENCODER_EVENT_CHANNEL}]`);
    for (const monitor of [laneMonitor, core.getBlock('DmaIbAxisMon.Ch[0]')]) {
      modelStreamChannel(monitor, clock, events, path.synchronize);
    }
    if (isLcls2) return;
    top.getBlocks('AxiStreamDmaV2Fifo').forEach((buffer, lane) => {
      const isFull = (): boolean => {
        if (lane !== 0) return false;
        path.synchronize();
        return !events.ready;
      };
      buffer.setValueProvider('FreeListPause', isFull);
      buffer.setValueProvider('FreeListBufferCnt', () => (isFull() ? 0 : BUFFER_SLOTS));
      buffer.setValueProvider('QueueBufferCnt', () => (isFull() ? BUFFER_SLOTS : 0));
    });
  }
}
