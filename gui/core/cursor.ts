import type { Row, Rows } from './rows.ts';

const isSelectable = (row: Row | undefined): boolean => Boolean(row?.node ?? row?.activate);
/** The maximum number of rows that one search for a selectable row examines. */
const MAX_SEARCH_ROWS = 200;

/** The selected row and the scroll position of one screen. */
export class Cursor {
  index = 0;
  topIndex = 0;

  /** Moves by `delta` rows, to the nearest selectable row. If the selection does not change, scrolls by `delta`. */
  moveSelection(rows: Rows, delta: number, height: number): void {
    const target = findNearestSelectableIndex(rows, this.index + delta, Math.sign(delta)) ?? this.index;
    if (target === this.index) this.scrollToRow(rows, this.topIndex + delta, height);
    else this.selectRow(target, height);
  }

  /** Selects the row at `index`, and scrolls so that it is visible with the row above it. */
  selectRow(index: number, height: number): void {
    this.index = index;
    this.topIndex = Math.max(0, index - height + 1, Math.min(this.topIndex, index - 1));
  }

  /**
   * Clamps the selection and the scroll position to `rows`. Returns the selected row, or undefined if none is
   * selectable.
   */
  clampSelection(rows: Rows, height: number): Row | undefined {
    const index = findNearestSelectableIndex(rows, this.index, 1);
    this.index = index ?? 0;
    this.scrollToRow(rows, this.topIndex, height);
    return index === undefined ? undefined : rows.at(index);
  }

  private scrollToRow(rows: Rows, topIndex: number, height: number): void {
    this.topIndex = Math.max(0, Math.min(topIndex, rows.length - height));
  }
}

/** Returns the index of the nearest selectable row, searching from `index` in `direction` and then in reverse. */
function findNearestSelectableIndex(rows: Rows, index: number, direction: number): number | undefined {
  const startIndex = Math.max(0, Math.min(index, rows.length - 1));
  for (const step of [direction, -direction]) {
    for (let distance = 0; distance < MAX_SEARCH_ROWS; distance++) {
      const candidate = startIndex + step * distance;
      if (candidate < 0) break;
      if (isSelectable(rows.at(candidate))) return candidate;
    }
  }
  return undefined;
}
