import { appendFile } from 'node:fs/promises';
import { toDataView } from '../../../tree/protocol/framing.ts';
import { DAT_HEADER_BYTES, datFraming, decodeDatRecord, writeDatHeader } from '../../../tree/protocol/rogue-dat.ts';
import { DAT_CONFIG_CHANNEL, DAT_REPAIR_FRAME } from '../recorder/dat-writer.ts';
import { scanValidRecords } from './file-tail.ts';
import type { RepairPlan } from './repair-plan.ts';
import type { RunFile } from './run-inventory.ts';

class FrameCounter {
  frameCount = 0;
  hasRepairFrame = false;

  visitRecord(view: DataView, start: number): void {
    const { channel, data } = decodeDatRecord(view, start);
    if (channel !== DAT_CONFIG_CHANNEL) this.frameCount++;
    else if (data.equals(DAT_REPAIR_FRAME)) this.hasRepairFrame = true;
  }
}

/** A `.dat` file has raw frames and no damage, so its repair only cuts the tail and appends DAT_REPAIR_FRAME. */
export async function planDatRepair(file: RunFile): Promise<RepairPlan> {
  const { visitor, cut } = await scanValidRecords(file, datFraming, () => new FrameCounter());
  return {
    files: [file],
    report: {
      files: [file.finalPath],
      events: visitor.frameCount,
      unverified: 0,
      rejected: 0,
      addedTransitions: {},
      cuts: cut ? [cut] : [],
    },
    async completeFiles() {
      if (visitor.hasRepairFrame) return;
      const record = Buffer.concat([Buffer.alloc(DAT_HEADER_BYTES), DAT_REPAIR_FRAME]);
      writeDatHeader(toDataView(record), 0, DAT_REPAIR_FRAME.length, 0, DAT_CONFIG_CHANNEL);
      await appendFile(file.path, record);
    },
  };
}
