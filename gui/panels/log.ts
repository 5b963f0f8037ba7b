import { type Screen, createParagraph, createTextRow } from '../core/rows.ts';
import type { Session } from '../core/session.ts';

export function createLogScreen({ log }: Session): Screen {
  return {
    title: 'Log',
    getRows: (width) => [
      createTextRow([
        log.entries.length > 0
          ? 'Newest first. :savelog FILE saves the log as a sequence.'
          : 'No writes in this session.',
        'dim',
      ]),
      ...log.entries
        .toReversed()
        .flatMap(({ time, text, outcome }) => [
          createTextRow([`${time}  `, 'dim'], [text], [outcome === 'pending' ? '  (running)' : '', 'warning']),
          ...(typeof outcome === 'object' ? createParagraph(outcome.failure, width, 'error', ' '.repeat(10)) : []),
        ]),
    ],
  };
}
