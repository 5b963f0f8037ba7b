/** Formats `deadTime`, a fraction from 0 to 1, which is null or undefined if it was not measured. */
export function formatDeadTime(deadTime: number | null | undefined, decimals: number): string {
  return typeof deadTime === 'number' ? `${(100 * deadTime).toFixed(decimals)}%` : 'unknown';
}
