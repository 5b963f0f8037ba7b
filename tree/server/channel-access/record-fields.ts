// Presents a PV as an IOC's record, whose fields are channels named RECORD.FIELD. Only VAL is writable.
import { toTimestamp } from '../../base/pulse-time.ts';
import {
  Alarm,
  Base,
  type Metadata,
  type Sample,
  Severity,
  UNSET_RANGE,
  isFloatingPoint,
} from '../../protocol/channel-access/dbr.ts';
import { type FindVariable, type ProcessVariable, createConstantVariable } from './process-variable.ts';

const SEVERITY_NAMES = ['NO_ALARM', 'MINOR', 'MAJOR', 'INVALID'];
const ALARM_NAMES = (
  'NO_ALARM READ WRITE HIHI HIGH LOLO LOW STATE COS COMM TIMEOUT HWLIMIT CALC SCAN LINK SOFT BAD_SUB UDF DISABLE ' +
  'SIMM READ_ACCESS WRITE_ACCESS'
).split(' ');
const CHANNEL_NAME = /^(?<recordName>.+?)(?:\.(?<fieldName>[A-Z]*))?(?<longStringSuffix>\$)?$/;

/** Returns the record type that an IOC would use for the same native type and direction. */
function getRecordType({ metadata: { base, count, states }, write }: ProcessVariable): string {
  if (count > 1) return 'waveform';
  if (base === Base.string) return write ? 'stringout' : 'stringin';
  if (base === Base.enum) return `${states?.length === 2 ? 'b' : 'mbb'}${write ? 'o' : 'i'}`;
  if (isFloatingPoint(base)) return write ? 'ao' : 'ai';
  return write ? 'longout' : 'longin';
}

function createConstantField(metadata: Omit<Metadata, 'count'>, values: Sample['values']): ProcessVariable {
  return createConstantVariable({ ...metadata, count: values.length }, () => ({
    ...toTimestamp(Date.now()),
    values,
    alarm: Alarm.none,
    severity: Severity.none,
  }));
}

const createStringField = (text = ''): ProcessVariable => ({
  ...createConstantField({ base: Base.string }, [text]),
  toLongString: () => createConstantField({ base: Base.char }, [...Buffer.from(text), 0]),
});

/** Creates a limit field. Its type is always double, so that an unset limit can be NaN. */
const createLimitField = ({ units, precision }: Metadata, limit = NaN): ProcessVariable =>
  createConstantField({ base: Base.double, units, precision }, [limit]);

const createLimitSeverityField = (limit: number | undefined, severity: number): ProcessVariable =>
  createConstantField({ base: Base.enum, states: SEVERITY_NAMES }, [limit === undefined ? Severity.none : severity]);

/** Creates an alarm field. Its monitors update only when the field or the severity changes. */
function createAlarmField(record: ProcessVariable, key: 'alarm' | 'severity', states: string[]): ProcessVariable {
  const selectField = (sample: Sample): Sample => ({ ...sample, values: [sample[key]] });
  return {
    metadata: { base: Base.enum, count: 1, states },
    read: async () => selectField(await record.read()),
    subscribe(listener) {
      let previous: Sample | undefined;
      return record.subscribe((sample) => {
        if (sample[key] === previous?.[key] && sample.severity === previous.severity) return;
        previous = sample;
        listener(selectField(sample));
      });
    },
  };
}

type CreateField = (metadata: Metadata, record: ProcessVariable, recordName: string) => ProcessVariable;

const FIELDS: Readonly<Record<string, CreateField | undefined>> = {
  VAL: (_, record) => record,
  NAME: (_, __, recordName) => createStringField(recordName),
  RTYP: (_, record) => createStringField(getRecordType(record)),
  DESC: ({ description }) => createStringField(description),
  EGU: ({ units }) => createStringField(units),
  PREC: ({ precision = 0 }) => createConstantField({ base: Base.short }, [precision]),
  NELM: ({ count }) => createConstantField({ base: Base.long }, [count]),
  SEVR: (_, record) => createAlarmField(record, 'severity', SEVERITY_NAMES),
  STAT: (_, record) => createAlarmField(record, 'alarm', ALARM_NAMES),
  HOPR: (metadata) => createLimitField(metadata, (metadata.displayRange ?? UNSET_RANGE).max),
  LOPR: (metadata) => createLimitField(metadata, (metadata.displayRange ?? UNSET_RANGE).min),
  DRVH: (metadata) => createLimitField(metadata, (metadata.controlRange ?? UNSET_RANGE).max),
  DRVL: (metadata) => createLimitField(metadata, (metadata.controlRange ?? UNSET_RANGE).min),
  HIHI: (metadata) => createLimitField(metadata, metadata.alarmLimits?.hihi),
  HIGH: (metadata) => createLimitField(metadata, metadata.alarmLimits?.high),
  LOW: (metadata) => createLimitField(metadata, metadata.alarmLimits?.low),
  LOLO: (metadata) => createLimitField(metadata, metadata.alarmLimits?.lolo),
  HHSV: ({ alarmLimits }) => createLimitSeverityField(alarmLimits?.hihi, Severity.major),
  HSV: ({ alarmLimits }) => createLimitSeverityField(alarmLimits?.high, Severity.minor),
  LSV: ({ alarmLimits }) => createLimitSeverityField(alarmLimits?.low, Severity.minor),
  LLSV: ({ alarmLimits }) => createLimitSeverityField(alarmLimits?.lolo, Severity.major),
};

/** Resolves `RECORD`, `RECORD.FIELD`, and either with the long-string suffix `$`. */
export function findChannel(name: string, findRecord: FindVariable): ProcessVariable | undefined {
  // The name of a record may itself end in a field suffix.
  const exactMatch = findRecord(name);
  const { recordName = name, fieldName, longStringSuffix } = (!exactMatch && CHANNEL_NAME.exec(name)?.groups) || {};
  const record = exactMatch ?? findRecord(recordName);
  if (!record) return undefined;
  const field = FIELDS[fieldName || 'VAL']?.(record.metadata, record, recordName);
  const variable = longStringSuffix ? field?.toLongString?.() : field;
  if (!variable) return undefined;
  return {
    metadata: { ...variable.metadata, recordType: getRecordType(record) },
    read: () => variable.read(),
    subscribe: (listener) => variable.subscribe(listener),
    write: variable.write,
  };
}
