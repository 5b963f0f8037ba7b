import {
  type PartStatus,
  type Status,
  combineStatuses,
  listParts,
  readPartStatus,
} from '../../devices/daq/diagnostics/status.ts';
import type { Node } from '../../tree/model/index.ts';

const PERIOD_MS = 2000;

/** Reads the status once at construction, and then periodically while `isEnabled` is true. */
export class StatusWatcher {
  isEnabled = true;
  private readonly parts: Node[];
  private readonly statusesByPart = new Map<Node, PartStatus>();
  private readonly partsInFlight = new Set<Node>();
  private cachedStatus: Status | undefined;
  private readonly onChange: () => void;
  private readonly timer = setInterval(() => this.isEnabled && this.refreshStatusSections(), PERIOD_MS);

  constructor(root: Node, onChange: () => void) {
    this.parts = listParts(root);
    this.onChange = onChange;
    this.refreshStatusSections();
  }

  get status(): Status {
    return (this.cachedStatus ??= combineStatuses(this.parts.flatMap((part) => this.statusesByPart.get(part) ?? [])));
  }

  /** The parts whose first status read has not completed. */
  get pendingParts(): Node[] {
    return this.parts.filter((part) => !this.statusesByPart.has(part));
  }

  stopPolling(): void {
    clearInterval(this.timer);
  }

  private refreshStatusSections(): void {
    for (const part of this.parts) if (!this.partsInFlight.has(part)) void this.refreshPart(part);
  }

  private async refreshPart(part: Node): Promise<void> {
    this.partsInFlight.add(part);
    this.statusesByPart.set(part, await readPartStatus(part));
    this.partsInFlight.delete(part);
    this.cachedStatus = undefined;
    this.onChange();
  }
}
