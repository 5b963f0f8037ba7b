import t from 'tap';
import { importNativePackage } from '../../../tree/transport/native.ts';

t.test('a load failure is reported with the package name and the first line of its cause', async (t) => {
  await t.rejects(
    importNativePackage('usb', () => Promise.reject(new Error('no binary\nstack'))),
    { kind: 'unavailable', message: /the usb package, which failed to load \(no binary\)\./ },
  );
});
