// The Data Master, its gateway and the UNILAC as nodes. The simulation advances to the clock's time on each access.
import { InputError } from '../../tree/base/errors.ts';
import { quoteString, suggestName } from '../../tree/base/text.ts';
import {
  type Context,
  type DeviceDefinition,
  type Members,
  type Value,
  check,
  command,
  device,
  local,
  variable,
} from '../../tree/model/index.ts';
import type { ValueOptions } from '../../tree/model/definition.ts';
import { type ValueType, createEnumLabels } from '../../tree/model/value.ts';
import type { QueuedCommand } from './block.ts';
import { DataMaster, GRID_NS, type Message, PREPARATION_NS } from './data-master.ts';
import { STATUS_TEXTS } from './gateway-status.ts';
import { Gateway } from './gateway.ts';
import { type Schedule, type ScheduleNode, THREAD_COUNTS, listPatterns } from './schedule.ts';
import { UNILAC_FAULTS } from './unilac.ts';

const COUNT = { type: 'uint', counter: 'wraps' } as const;
const TEXT = { type: 'string' } as const;
const MS = { type: 'float', min: 0, max: 60_000, units: 'ms' } as const;

type VariableOptions = ValueType & ValueOptions;

export function createDataMasterDevice(schedule: Schedule): DeviceDefinition {
  const master = new DataMaster(schedule);
  const gateway = new Gateway(master);
  let messageCount = 0;
  let lastMessage: Message | undefined;
  master.listeners.add((message) => {
    messageCount++;
    lastMessage = message;
  });

  const runAtClockTime = <T>({ clock }: Context, operation: () => T): T => {
    master.advanceTo(Math.floor(clock.nowNs()));
    return operation();
  };
  const createStatusVariable = (description: string, type: VariableOptions, get: () => Value): Members[string] =>
    variable(description, { ...type, get: (context) => runAtClockTime(context, get) });
  const createSetting = <T extends object>(
    owner: T,
    key: keyof T,
    description: string,
    type: VariableOptions,
  ): Members[string] =>
    variable(description, {
      ...type,
      get: () => owner[key] as Value,
      set: (context, value) => runAtClockTime(context, () => (owner[key] = value as never)),
    });
  const createPatternCommand = (
    description: string,
    runCommand: (pattern: string, thread: number) => void,
  ): Members[string] =>
    command(
      description,
      async (context, pattern: string) => {
        const thread = await context.get<number>('StartThread');
        runAtClockTime(context, () => runCommand(pattern, thread));
      },
      { argument: { type: 'enum', enum: createEnumLabels(listPatterns(schedule)), description: 'a pattern' } },
    );

  function getNode(name: string): ScheduleNode {
    const node = schedule.nodes.get(name);
    if (!node)
      throw new InputError(
        `The schedule has no node ${quoteString(name)}. ${suggestName(name, [...schedule.nodes.keys()])}`,
      );
    return node;
  }

  async function sendCommand(context: Context, type: QueuedCommand['type']): Promise<void> {
    const parameters = Object.fromEntries(
      (await context.device.readAll()).map(({ node, value }) => [node.name, value as never]),
    );
    const target = getNode(parameters.Target);
    const destination =
      parameters.Destination && (type === 'flow' || type === 'flush') ? getNode(parameters.Destination) : undefined;
    if (destination && destination.cpu !== target.cpu)
      throw new InputError(`Destination must be on Target's CPU ${target.cpu}; it is on CPU ${destination.cpu}.`);
    runAtClockTime(context, () =>
      master.sendCommand(target, parameters.Priority, {
        type,
        destination,
        validNs: master.nowNs,
        quantity: type === 'flow' || type === 'noop' ? parameters.Quantity : 1,
        permanent: parameters.Permanent,
        flushes:
          type === 'flush' ? [0, 1, 2].map((priority) => ((parameters.FlushMask >> priority) & 1) === 1) : undefined,
        waitNs: type === 'wait' ? parameters.WaitNs : undefined,
      }),
    );
  }

  const createThreadDevice = (cpu: number, index: number): [string, DeviceDefinition] => [
    `Thread[${index}]`,
    device('A thread', {
      Running: createStatusVariable(
        'Thread is running',
        { type: 'bool' },
        () => master.getThread(cpu, index).cursor !== undefined,
      ),
      Cursor: createStatusVariable('Current node', TEXT, () => master.getThread(cpu, index).cursor?.name ?? ''),
      Origin: createStatusVariable('Start node', TEXT, () => master.getThread(cpu, index).origin?.name ?? ''),
      TimeSum: createStatusVariable(
        'End time of the last block',
        { type: 'float', units: 'ns', format: '.0f' },
        () => master.getThread(cpu, index).timeSumNs,
      ),
      Messages: createStatusVariable('Generated message count', COUNT, () => master.getThread(cpu, index).messageCount),
    }),
  ];
  const cpus = [...new Set([...schedule.nodes.values()].map(({ cpu }) => cpu))];
  const createThreads = (cpu: number): Members =>
    Object.fromEntries(
      Array.from({ length: THREAD_COUNTS[schedule.dialect] }, (_, index) => createThreadDevice(cpu, index)),
    );
  const { counts, settings, unilac } = gateway;

  return device(
    "EMULATED: GSI's Data Master, running a schedule",
    {
      Messages: createStatusVariable('Delivered message count', COUNT, () => messageCount),
      LastMessage: createStatusVariable('Node of the last message', TEXT, () => lastMessage?.node.name ?? ''),
      Faults: createStatusVariable('Faults that would have occurred on the hardware', TEXT, () =>
        [...master.faults].join(' '),
      ),
      StartThread: local('The thread that StartPattern uses', 0, {
        type: 'uint',
        max: THREAD_COUNTS[schedule.dialect] - 1,
      }),
      StartPattern: createPatternCommand('Starts a pattern in 2 ms', (pattern, thread) =>
        master.startPattern(pattern, Math.ceil((master.nowNs + 2 * PREPARATION_NS) / GRID_NS) * GRID_NS, thread),
      ),
      StopPattern: createPatternCommand('Stops a pattern when it reaches its exit', (pattern) =>
        master.stopPattern(pattern),
      ),
      AbortPattern: createPatternCommand('Aborts a pattern immediately', (pattern) => master.abortPattern(pattern)),
      Command: device("A command for a block's queue, valid immediately", {
        Target: local('Target block', ''),
        Priority: local('Queue priority: 0 is qlo, 1 qhi and 2 qil', 0, { type: 'uint', max: 2 }),
        Destination: local('Destination node of a flow or a flush. An empty flow destination stops the thread', ''),
        Quantity: local('Repeat count of a flow or a noop', 1, { type: 'uint', max: 2 ** 20 - 1 }),
        Permanent: local('The destination becomes the default', false),
        FlushMask: local('Bit mask of the queues to flush, indexed by priority', 1, { type: 'uint', max: 7 }),
        WaitNs: local('Duration of a wait command', 0, { type: 'uint', units: 'ns', max: 2 ** 48 }),
        Send: command('Queues the command', sendCommand, {
          argument: {
            type: 'enum',
            enum: createEnumLabels(['noop', 'flow', 'flush', 'wait']),
            description: 'command type',
          },
        }),
      }),
      ...Object.fromEntries(
        cpus
          .toSorted((a, b) => a - b)
          .map((cpu) => [`Cpu[${cpu}]`, device('A CPU that the schedule uses', createThreads(cpu))]),
      ),
      Gateway: device(
        'Synchronizes injections with beam from the UNILAC',
        {
          Status: createStatusVariable(
            'Status of the last request',
            { type: 'enum', enum: STATUS_TEXTS },
            () => STATUS_TEXTS[gateway.lastStatus],
          ),
          StatusWord: createStatusVariable(
            'Bit mask of the statuses since the last TcReq',
            { type: 'uint', format: 'x' },
            () => Number(gateway.statusWord),
          ),
          HoldsChannel: createStatusVariable(
            'The transfer channel is reserved',
            { type: 'bool' },
            () => gateway.holdsChannel,
          ),
          Transfers: createStatusVariable('TcReq count', COUNT, () => counts.transfers),
          Injections: createStatusVariable(
            'BReq count since the last TcReq',
            { type: 'uint' },
            () => counts.injections,
          ),
          BoosterInjections: createStatusVariable(
            'BReqNoWait count since the last TcReq',
            { type: 'uint' },
            () => counts.boosterInjections,
          ),
          TkTimeout: createSetting(settings, 'tkTimeoutMs', 'Timeout of the transfer-channel request', MS),
          BeamTimeout: createSetting(
            settings,
            'beamTimeoutMs',
            'Timeout of the acknowledgment, and then of READY_TO_SIS',
            MS,
          ),
          ThreadOffset: createSetting(settings, 'threadOffsetMs', "Delay from READY_TO_SIS to the thread's start", MS),
          Recover: command(
            'Clears the error state',
            (context) => void runAtClockTime(context, () => (gateway.isInError = false)),
          ),
        },
        {
          health: [
            check('GatewayStatus', ['Status'], (text: string) =>
              text === STATUS_TEXTS[0] ? undefined : `The last request failed: ${text}.`,
            ),
          ],
        },
      ),
      Unilac: device('UNILAC response model', {
        Delay: createSetting(unilac, 'delayMs', 'Delay from a request to READY_TO_SIS', MS),
        Jitter: createSetting(unilac, 'jitterMs', 'Maximum jitter added to Delay', MS),
        Fault: createSetting(unilac, 'fault', 'Injected fault', {
          type: 'enum',
          enum: createEnumLabels(Object.keys(UNILAC_FAULTS)),
        }),
      }),
    },
    { config: false, health: [check('ScheduleFaults', ['Faults'], (faults: string) => faults || undefined)] },
  );
}
