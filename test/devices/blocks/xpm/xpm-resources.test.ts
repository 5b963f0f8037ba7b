import t from 'tap';
import {
  listChangedGroups,
  listChangedRoutes,
  listDisabledLink,
  listStoppedGroups,
  formatDeadTimeRouteName,
} from '../../../../devices/blocks/xpm/xpm-resources.ts';

t.test('a write to a group mask uses the groups whose bits change', async (t) => {
  t.strictSame(listChangedGroups({ changedBits: 0x82, value: 0xff }), ['group 1', 'group 7']);
});

t.test('a write to fullMask uses the changed routes of the selected link', async (t) => {
  t.strictSame(listChangedRoutes({ changedBits: 0b100, bankIndex: 5 }), [formatDeadTimeRouteName(5, 2)]);
});

t.test('only a write of 0 to fullEn uses the link', async (t) => {
  t.strictSame(
    [0, 1].map((value) => listDisabledLink({ value, bankIndex: 3 })),
    [['link 3'], []],
  );
});

t.test('a write to stepGroup uses its own group and the groups in the value', async (t) => {
  t.strictSame(listStoppedGroups(4)({ value: 0b1 }), ['group 4', 'group 0']);
});
