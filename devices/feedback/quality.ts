import { Alarm, Severity } from '../../tree/protocol/channel-access/dbr.ts';

/**
 * The FCOM status and EPICS alarm of each quality, best first. FCOM consumers test different status bits, so every
 * lowered status has the low ten bits set.
 */
export const QUALITIES = {
  good: { status: 0, severity: Severity.none, alarm: Alarm.none },
  minor: { status: 0x07ff, severity: Severity.minor, alarm: Alarm.state },
  major: { status: 0x0bff, severity: Severity.major, alarm: Alarm.state },
  noBeam: { status: 0x0fff, severity: Severity.major, alarm: Alarm.soft },
  stale: { status: 0x13ff, severity: Severity.invalid, alarm: Alarm.timeout },
  notRunning: { status: 0x17ff, severity: Severity.invalid, alarm: Alarm.disable },
  invalid: { status: 0xffff, severity: Severity.invalid, alarm: Alarm.state },
} as const;

export type Quality = keyof typeof QUALITIES;

export const getWorseQuality = (first: Quality, second: Quality): Quality =>
  QUALITIES[first].status > QUALITIES[second].status ? first : second;
export const convertSeverityToQuality = (severity: number): Quality =>
  (['good', 'minor', 'major'] as const)[severity] ?? 'invalid';
