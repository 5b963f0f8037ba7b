import { DisabledError } from '../../../base/errors.ts';
import { escapeControlCharacters } from '../../../base/text.ts';
import { appendUnits } from '../../../model/display.ts';
import type { Finding } from '../../../model/info.ts';
import type { Fields } from './messages.ts';
import type { ReadResult } from './reader.ts';

const SEVERITIES = new Map<unknown, Finding['severity']>([
  ['AlarmMinor', 'warning'],
  ['AlarmMajor', 'error'],
]);
const CONDITIONS = new Map<unknown, string>([
  ['AlarmLoLo', 'below its low alarm limit'],
  ['AlarmLow', 'below its low warning limit'],
  ['AlarmHigh', 'above its high warning limit'],
  ['AlarmHiHi', 'above its high alarm limit'],
]);

export const isInAlarm = (variableValue: Fields): boolean => SEVERITIES.has(variableValue.get('severity'));

/**
 * Converts the read result of a variable with alarm limits to health findings. A variable of a disabled device has no
 * finding.
 */
export function createAlarmFindings({ reading, fields }: ReadResult): Finding[] {
  const { node, error, value, display } = reading;
  const subject = { path: node.parent!.path, name: node.name };
  if (error instanceof DisabledError) return [];
  if (error) return [{ ...subject, severity: 'error', message: error.message, unread: true, failure: error.details }];
  const severity = SEVERITIES.get(fields?.get('severity'));
  if (!severity) return [{ ...subject, severity: 'ok', message: '' }];
  const condition = CONDITIONS.get(fields?.get('status')) ?? 'in alarm';
  const message = `${node.name} is ${appendUnits(display, node.info, value)}, ${condition}.`;
  return [{ ...subject, severity, message: escapeControlCharacters(message) }];
}
