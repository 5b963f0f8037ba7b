import t from 'tap';
import { defineChildProperty } from '../../../tree/model/child-properties.ts';

function createParent(names, parent = {}) {
  for (const name of names) defineChildProperty(parent, { name });
  return parent;
}

t.test('a child is at its own indices, in any order of definition', async (t) => {
  const { Config, a } = createParent(['Config[9]', 'Config[7]', 'a[1][2]']);
  t.strictSame(
    [Config[7].name, Config[9].name, Config[0], a[1][2].name],
    ['Config[7]', 'Config[9]', undefined, 'a[1][2]'],
  );
});

t.test('a name with another subscript is a property itself', async (t) => {
  t.strictSame(Object.keys(createParent(['Mask[3:0]', '3WIRE'])), ['Mask[3:0]', '3WIRE']);
});

t.test('a node takes precedence over the array of the same name', async (t) => {
  for (const names of [
    ['a', 'a[0]'],
    ['a[0]', 'a'],
  ])
    t.strictSame(createParent(names).a, { name: 'a' });
});

t.test("the parent's own members are not modified", async (t) => {
  t.strictSame(createParent(['devices[0]', 'devices', '__proto__[0]'], { devices: [] }), { devices: [] });
});
