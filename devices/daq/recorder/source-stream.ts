// One source's events and transitions, as an XTC2 stream.
import type { Node } from '../../../tree/model/index.ts';
import type { BlockColumns } from '../../../tree/protocol/xtc2/event-encoder.ts';
import type { Block, FieldType } from '../../../tree/protocol/xtc2/format.ts';
import type { Consumer, Events, TransitionEvent } from '../readout/events.ts';
import type { SlowVariable } from './slow-values.ts';
import type { StreamWriter } from './stream-writer.ts';

/** The blocks in each event of a stream. */
export interface Payload {
  readonly blocks: readonly Block[];
  readonly columns: (events: Events) => BlockColumns[];
}

/** The payload of a stream that records only timestamps. */
export const NO_PAYLOAD: Payload = { blocks: [], columns: () => [] };

export function describeSlowVariable({ path, info: { type, bits = 0 } }: Node): SlowVariable {
  const types: Record<string, FieldType> = { string: 'CHARSTR', enum: 'CHARSTR', float: 'DOUBLE', fixed: 'DOUBLE' };
  return {
    name: path,
    type: types[type!] ?? (bits > 64 ? 'DOUBLE' : type === 'uint' && bits > 63 ? 'UINT64' : 'INT64'),
  };
}

/** Returns a consumer that writes one stream. Only the first stream of a run records the values of transitions. */
export function createStreamConsumer(
  writer: StreamWriter,
  payload: Payload,
  carriesValues: boolean,
  onWrite: (operation: Promise<void>) => Promise<void> | undefined,
): Required<Consumer> {
  return {
    events(events: Events) {
      const { count, seconds, nanoseconds, env, damage } = events;
      if (events.pendingDamage) writer.recordPendingDamage(events.pendingDamage);
      return onWrite(writer.writeEvents({ count, seconds, nanoseconds, env, damage, blocks: payload.columns(events) }));
    },
    transition(transition: TransitionEvent) {
      const { name, values, damagedSpans, damage = 0 } = transition;
      const writeTransition = (): Promise<void> =>
        writer.writeTransition(name as 'Enable', transition, carriesValues ? values : undefined);
      return onWrite(damagedSpans ? writer.markDamage(damagedSpans, damage).then(writeTransition) : writeTransition());
    },
  };
}
