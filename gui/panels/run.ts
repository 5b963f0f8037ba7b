import { findAvailableNodes } from '../../devices/daq/diagnostics/blocks.ts';
import type { Node } from '../../tree/model/index.ts';
import { openCommandLine } from '../core/command-line.ts';
import { BLANK_ROW, type Row, type Screen, createHeading, createNodeRow } from '../core/rows.ts';
import type { Session } from '../core/session.ts';
import { padToWidth } from '../widgets/text.ts';

const STATUS_NODES = ['State', 'Owner', 'Rate', 'Events', 'DeadTime', 'Failure', 'Warnings'];
const COMMAND_NODES = ['Configure', 'Start', 'Stop', 'ClearReadout', 'Step'];
const SETUP_NODES = ['SlowUpdate', 'Collision', 'BringUp', 'RunScan'];
const RECORDER_NODES = ['Folder', 'Events', 'Seconds', 'Record', 'Recording', 'Run'];

export function createRunScreen(session: Session): Screen {
  const { live, blocks } = session;
  const createShortcutRow = (label: string, commandPrefix: string): Row => ({
    render: () => [
      [padToWidth(` ${label}`, 39), 'accent'],
      [`:${commandPrefix}`, 'dim'],
    ],
    activate: () => session.startTask((signal) => openCommandLine(session, signal, commandPrefix)),
  });
  return {
    title: 'Run',
    getRows(width) {
      const createSection = (device: Node, nodes: Node[]): Row[] => [
        createHeading(device.path),
        ...nodes.map((node) => createNodeRow(live, node, ` ${node.path.slice(device.path.length + 1)}`, width)),
        BLANK_ROW,
      ];
      return [
        ...blocks
          .getDevices('run-control')
          .flatMap((control) =>
            createSection(control, [
              ...findAvailableNodes(control, [...STATUS_NODES, ...COMMAND_NODES]),
              ...control.find('Group[*].Rate'),
              ...findAvailableNodes(control, SETUP_NODES),
            ]),
          ),
        ...blocks
          .getDevices('recorder')
          .flatMap((recorder) => createSection(recorder, findAvailableNodes(recorder, RECORDER_NODES))),
        createHeading('Sequences and configuration'),
        createShortcutRow('Run a sequence', 'run '),
        createShortcutRow('Step through a sequence', 'step '),
        createShortcutRow('Save the configuration', 'save '),
        createShortcutRow('Load a configuration', 'load '),
      ];
    },
  };
}
