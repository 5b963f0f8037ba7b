import { GROUP_COUNT, findAvailableNodes, isBoardExclusive } from '../../devices/daq/diagnostics/blocks.ts';
import type { Node, Role } from '../../tree/model/index.ts';
import {
  BLANK_ROW,
  type Row,
  type Screen,
  createHeading,
  createNodeRows,
  createParagraph,
  createTableRow,
  createTextRow,
} from '../core/rows.ts';
import type { Session } from '../core/session.ts';
import { padToWidth } from '../widgets/text.ts';

/** Columns of the group table. `#` in `path` is replaced by the group index. */
const COLUMNS = [
  { title: 'Rate', width: 10, path: 'XpmApp.Group[#].Rate' },
  { title: 'On', width: 4, path: 'XpmApp.Group[#].l0En' },
  { title: 'Selected', width: 13, path: 'Monitor.Group[#].InputRate' },
  { title: 'Accepted', width: 13, path: 'Monitor.Group[#].AcceptRate' },
  { title: 'Dead time', width: 10, path: 'Monitor.Group[#].DeadTime' },
  { title: 'Cause', width: 18, path: 'Monitor.Group[#].DeadTimeCause' },
  { title: 'Lost', width: 7, path: 'Monitor.Group[#].LostToMessages' },
];
const COLUMN_WIDTHS = ['Group'.length, ...COLUMNS.map(({ width }) => width)];
const COLLISION_NODES = ['Policy', 'SlowUpdates', 'SlowUpdatesAndL1', 'LostShots', 'PolicyNote'];
const XPM_MINI_NODES = [
  'Config_L0Select_RateSel',
  'Config_L0Select_Enabled',
  'HwEnable',
  'Status_L0Select_NumAcc',
  'Status_L0Select_NumInh',
];
const SHARED_XPM_NOTE =
  "The XPM's groups are banked, and another program may own its monitor stream. Use --exclusive, or `scamp serve`.";

export function createGroupsScreen({ live, blocks, statusWatcher }: Session): Screen {
  const createGroupTable = (xpm: Node, width: number): Row[] => {
    if (!isBoardExclusive(xpm, statusWatcher.status.boards)) return createParagraph(SHARED_XPM_NOTE, width, 'dim');
    const findCells = (group: number): Node[] =>
      COLUMNS.map(({ path }) => findAvailableNodes(xpm, [path.replace('#', `${group}`)])[0]);
    return [
      createTextRow([
        `Group${COLUMNS.map((column) => padToWidth(column.title, column.width, 'right')).join('')}`,
        'dim',
      ]),
      ...Array.from({ length: GROUP_COUNT }, (_, group) =>
        createTableRow(live, `${group}`, findCells(group), COLUMN_WIDTHS),
      ),
    ];
  };
  const createSections = (role: Role, createBody: (device: Node) => Row[]): Row[] =>
    blocks.getDevices(role).flatMap((device) => [createHeading(device.path), ...createBody(device), BLANK_ROW]);
  const hasXpm = blocks.getDevices('xpm').length > 0;
  return {
    title: 'Groups',
    getRows: (width) => [
      ...createSections('xpm', (xpm) => createGroupTable(xpm, width)),
      ...createSections('run-control', (control) =>
        createNodeRows(live, findAvailableNodes(control, COLLISION_NODES), width),
      ),
      ...(hasXpm
        ? []
        : createSections('xpm-mini', (mini) => createNodeRows(live, findAvailableNodes(mini, XPM_MINI_NODES), width))),
    ],
  };
}
