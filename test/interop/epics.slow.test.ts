// Against the real tools of EPICS Base.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import t from 'tap';
import { Monitors } from '../../tree/server/channel-access/monitors.ts';
import { createLoopbackEnvironment } from '../support/epics.ts';
import { findFreePort } from '../support/ports.ts';
import { spawnProgram, spawnScamp, needsProgram, createTemporaryDirectory, startService } from '../support/programs.ts';

const PAD = 'ENC:Core:AxiVersion:ScratchPad';

async function setUpEpics(t) {
  const env = { ...process.env, ...(await createLoopbackEnvironment()) };
  // Else the first client would start one that outlives the test.
  spawnProgram(t, 'caRepeater', [], { env });
  const startTool = (line, variables = {}) =>
    spawnProgram(t, line.split(' ')[0], ['-w', '20', ...line.split(' ').slice(1)], { env: { ...env, ...variables } });
  const runTool = async (line, variables = {}) => {
    const running = startTool(line, variables);
    await running.exited;
    return running.stdout + running.stderr;
  };
  return { env, startTool, runTool };
}

t.test('caget, caput, cainfo and camonitor, also across a restart', needsProgram('caget'), async (t) => {
  const { env, startTool, runTool } = await setUpEpics(t);
  const serve = () =>
    startService(
      t,
      'serve --sim --board encoder-kcu105 --listen 127.0.0.1:0 --epics ENC --epics-write Core.AxiVersion.ScratchPad',
      { env },
    );
  const first = await serve();
  t.match(await runTool(`caput ${PAD} 42`), /New : \S+ +42/);
  for (const base of ['STRING', 'SHORT', 'FLOAT', 'CHAR', 'LONG', 'DOUBLE']) {
    for (const form of ['', 'STS_', 'TIME_', 'CTRL_'])
      t.match(await runTool(`caget -d DBR_${form}${base} ${PAD}`), /Value: +(42|0x0*2a)/, form + base);
  }
  t.match(await runTool('caget ENC:App:TimingRx:TimingFrameRx:ClkSel'), /LCLS-II Clock/);
  t.match(await runTool('caget -d DBR_CTRL_DOUBLE ENC:App:Fmc:Angle'), /Units: +urad/);
  t.match(await runTool('cainfo ENC:App:Fmc:Polarity'), /read, no write/);
  t.match(await runTool('caput ENC:App:Fmc:Polarity 1'), /access denied/i);
  const monitor = startTool(`camonitor ${PAD}`);
  await monitor.waitForOutput(/ 42/);
  await first.stop('SIGKILL');
  await serve();
  await t.resolves(monitor.waitForOutput(/disconnected[^]* 0 /));
});

t.test("an IOC's PV is sent under its own pulse id, with its severity", needsProgram('softIoc'), async (t) => {
  const { env, runTool } = await setUpEpics(t);
  const file = createTemporaryDirectory(t);
  const iocPort = await findFreePort();
  // The IOC follows an emulated BPM that a first sender serves, and takes its timestamps, so that it is on the same pulses.
  const record =
    'record(ai, "IOC:X") { field(INP, "OUT:BPMS:IN20:221:TMIT CP") field(TSE, "-2") field(MDEL, "-1") field(HIGH, "1") field(HSV, "MINOR") }';
  spawnProgram(t, 'softIoc', ['-d', file('ioc.db', record)], { env: { ...env, EPICS_CAS_SERVER_PORT: `${iocPort}` } });
  const listener = spawnScamp(t, 'feedback listen --bind 127.0.0.1:0 --json');
  const [, port] = await listener.waitForOutput(/Listening on .*:(\d+)/);
  const send = (name, more, variables) => {
    const settings = file(name, `pulses: emulator\ntimeout: 50ms\nfcom: { to: '127.0.0.1:${port}' }\n${more}`);
    spawnScamp(t, `feedback send ${settings}`, { env: { ...env, ...variables } });
  };
  send('first.yml', "epics: { prefix: OUT }\ndevices: [{ name: 'BPMS:IN20:221', emulate: bpm }]");
  send('second.yml', "devices: [{ name: COPY, id: 0x10080008, pv: 'IOC:X' }]", {
    EPICS_CA_ADDR_LIST: `127.0.0.1:${iocPort}`,
  });
  const copy = JSON.parse((await listener.waitForOutput(/.*"id":"0x10080008".*"values":\[1500000000\].*\n/))[0]);
  t.equal(Number(copy.status), 0x07ff);
  await t.resolves(listener.waitForOutput(new RegExp(`"id":"0x104800e5".*"tsLo":${copy.tsLo},`)));
  t.match(await runTool('caget -a OUT:BPMS:IN20:221:TMIT'), /1\.5e\+09/);
  t.equal(await runTool('caget -t OUT:BPMS:IN20:221:TMIT.RTYP OUT:BPMS:IN20:221:TMIT.PREC'), 'ai\n6\n');
});

const LONG_DESCRIPTION = 'Filter taps, in the order in which the samples pass through them';
const MAP = `
name: Bench
nodes:
  Gap: { offset: 0x0, type: float, units: mm, min: -9, max: 9, description: Jaw gap }
  Errors: { offset: 0x4, bits: 8, kind: errorCounter, access: rw, description: Frame errors }
  Mode: { offset: 0x8, bits: 2, enum: { 0: Dark, 1: Slow, 2: Fast } }
  Enable: { offset: 0xc, bit: 0, type: bool, access: ro }
  Label: { offset: 0x10, type: string, bits: 128 }
  Taps: { offset: 0x20, bits: 8, length: 4, description: '${LONG_DESCRIPTION}' }
`;
/** The records that MAP is equivalent to. */
const DATABASE = `
record(ao, "IOC:Gap") { field(DESC, "Jaw gap") field(EGU, "mm") field(PREC, "6") field(PINI, "YES") field(VAL, "0")
  field(HOPR, "9") field(LOPR, "-9") field(DRVH, "9") field(DRVL, "-9") }
record(longout, "IOC:Errors") { field(DESC, "Frame errors") field(PINI, "YES") field(VAL, "0") field(ACKT, "NO")
  field(HIGH, "1") field(HSV, "MINOR") field(DRVH, "255") }
record(mbbo, "IOC:Mode") { field(ZRST, "Dark") field(ONST, "Slow") field(TWST, "Fast") }
record(bi, "IOC:Enable") {}
record(stringout, "IOC:Label") {}
record(waveform, "IOC:Taps") { field(FTVL, "LONG") field(NELM, "4") }
`;

t.test('a map behaves as the equivalent records of softIoc', needsProgram('softIoc'), async (t) => {
  const { env, startTool, runTool } = await setUpEpics(t);
  const file = createTemporaryDirectory(t);
  const iocPort = await findFreePort();
  const ioc = spawnProgram(t, 'softIoc', ['-d', file('ioc.db', DATABASE)], {
    env: { ...env, EPICS_CAS_SERVER_PORT: `${iocPort}` },
  });
  const board = file('bench.yml', MAP);
  await startService(t, `serve --sim --board ${board} --listen 127.0.0.1:0 --epics OUR --epics-write *`, { env });
  await ioc.waitForOutput(/initialization complete/);
  // A socket that never replies receives the UDP searches, so each test here resolves its names over TCP.
  const udpSink = createSocket('udp4');
  await once(udpSink.bind(0, '127.0.0.1'), 'listening');
  t.after(() => udpSink.close());
  const tcpOnly = {
    EPICS_CA_ADDR_LIST: `127.0.0.1:${udpSink.address().port}`,
    EPICS_CA_NAME_SERVERS: `127.0.0.1 127.0.0.1:${iocPort}`,
  };
  const run = (line) => runTool(line, tcpOnly);
  /** Runs `line` for each server, with @ as its prefix. The outputs must be equal, and match `pattern`. */
  const compareWithIoc = async (t, line, pattern) => {
    const [actual, expected] = await Promise.all(
      ['OUR', 'IOC'].map(async (prefix) => (await run(line.replaceAll('@', prefix))).replaceAll(prefix, '@')),
    );
    t.equal(actual, expected, line);
    t.match(actual, pattern);
  };
  const listFields = (record, fields) => fields.replaceAll(/\S+/g, (field) => `@:${record}.${field}`);

  await t.test('a name server is also the host of its PVs', async (t) => {
    t.match(await run('cainfo OUR:Gap'), new RegExp(`Host: +\\S+:${env.EPICS_CA_SERVER_PORT}\\n`));
  });

  await t.test('fields', async (t) => {
    const fields = listFields('Gap', 'VAL NAME DESC EGU RTYP PREC SEVR STAT HOPR LOPR DRVH DRVL HHSV HSV LSV LLSV');
    await compareWithIoc(t, `caget ${fields}`, /DESC +Jaw gap\n.*EGU +mm\n.*RTYP +ao\n/);
    await compareWithIoc(t, `caget ${listFields('Errors', 'HIGH HSV')} @:Taps.NELM`, /HSV +MINOR\n.*NELM +4/);
    await compareWithIoc(t, `caget -d DBR_GR_ENUM ${listFields('Gap', 'SEVR STAT')}`, /INVALID[^]*\[15\] SOFT/);
    t.match(await run('cainfo OUR:Gap.SEVR'), /read, no write\n.*DBF_ENUM/);
    t.match(await run('caput OUR:Gap.DESC text'), /access denied/i);
  });

  await t.test('long strings', async (t) => {
    await compareWithIoc(t, 'caput -S @:Label.VAL$ hello', /New : \S+ hello/);
    await compareWithIoc(t, `caget -S ${listFields('Gap', 'DESC$ EGU$ NAME$')} @:Label.$`, /Jaw gap[^]*hello/);
    t.equal(await run('caget -t -S OUR:Taps.DESC$'), `${LONG_DESCRIPTION}\n`);
    t.equal(await run('caget -t OUR:Taps.DESC'), `${LONG_DESCRIPTION.slice(0, 39)}\n`);
  });

  await t.test('DBR_CLASS_NAME', async (t) => {
    const line = 'caget -d DBR_CLASS_NAME @:Gap @:Errors @:Mode @:Enable @:Label @:Taps @:Gap.DESC';
    await compareWithIoc(t, line, /ao[^]*longout[^]*mbbo[^]*bi[^]*stringout[^]*waveform[^]*ao/);
  });

  await t.test('limits', async (t) => {
    await compareWithIoc(t, 'caget -d DBR_CTRL_DOUBLE @:Gap @:Errors', /Lo alarm limit: +nan[^]*Hi warn limit: +1\n/);
    // The IOC sends 0 for the three unset limits.
    t.match(
      await run('caget -d DBR_GR_LONG OUR:Errors'),
      /Lo alarm limit: +-2147483648\n.*-2147483648\n +Hi warn limit: +1\n.*2147483647\n/,
    );
  });

  await t.test('an alarm in monitors of fields and in DBR_STSACK_STRING', async (t) => {
    const monitor = startTool('camonitor -t n OUR:Errors.SEVR OUR:Errors.STAT OUR:Errors.DESC', tcpOnly);
    await Promise.all(
      [/SEVR +NO_ALARM/, /STAT +NO_ALARM/, /DESC +Frame errors/].map((pattern) => monitor.waitForOutput(pattern)),
    );
    await compareWithIoc(t, 'caput -c @:Errors 3', /New : \S+ +3/);
    await t.resolves(Promise.all([/SEVR +MINOR/, /STAT +HIGH/].map((pattern) => monitor.waitForOutput(pattern))));
    await compareWithIoc(t, 'caget -d DBR_STSACK_STRING @:Errors', /Ack transient\?: +NO\n +Ack severity: +MINOR/);
  });

  await t.test('a short put changes the leading elements', async (t) => {
    await compareWithIoc(t, 'caput -c -a @:Taps 4 1 2 3 4', /New : \S+ 4 1 2 3 4/);
    await Promise.all(['OUR', 'IOC'].map((prefix) => run(`caput -c -a ${prefix}:Taps 2 9 8`)));
    await compareWithIoc(t, 'caget -# 2 @:Taps', / 2 9 8/);
    // The waveform now has 2 elements, whereas registers keep their length and contents.
    t.equal(await run('caget -t OUR:Taps'), '4 9 8 3 4\n');
    t.match(await run('caput -a OUR:Taps 2 7 256'), /New : \S+ 4 9 8 3 4[^]*Taps\[1\]/);
  });

  await t.test("scamp's client finds a PV of the IOC over TCP", async (t) => {
    await run('caput -c IOC:Gap 1.5');
    const monitors = new Monitors({ ...env, ...tcpOnly });
    t.after(() => monitors.close());
    t.strictSame((await new Promise((resolve) => monitors.subscribe('IOC:Gap', resolve))).values, [1.5]);
  });
});
