// The expected result of each command in the `sh` blocks of the docs. A command with no entry fails the docs test.

export interface Expectation {
  /** The default is 0. */
  readonly status?: number;
  /** Also matches output that the command redirects to a file. */
  readonly stdout?: RegExp;
  readonly stderr?: RegExp;
  /** Patterns of file contents, by file name. */
  readonly files?: Readonly<Record<string, RegExp>>;
}

const PASSED_REGRESSION = {
  stdout: /^TAP version 14\n[^]*^ok 1 [^]*^1\.\.\d+$/m,
  stderr: /^PASS \(EMULATED\): [1-9]\d* passed, 0 failed/m,
};
const SVG = /<svg [^]*<\/svg>/;

/** The first entry whose pattern matches the command applies. */
export const EXPECTATIONS: readonly (readonly [command: RegExp, Expectation])[] = [
  [/^scamp get \S*Lamp.Level /, { stdout: /^\S*Lamp.Level {2}0xfa\n$/ }],
  [/^scamp status --plugin lab.ts/, { status: 1, stdout: /^CAUSE .*Level is 250; the limit is 200/m }],
  [/^scamp hil --suite read-head/, { stdout: /^ok \d+ - .*Encoder.App.Fmc: no alarm is latched/m }],
  [/^scamp p(eek|oke) /, { stdout: /^(0x[\da-f]{8} {2}0x[\da-f]{8}\n)+$/ }],
  [/^scamp get \S*App.Fmc.Position /, { stdout: /^\S*App.Fmc.Position {2}0\n$/ }],
  [
    /^scamp get .*LinkReady.* --json/,
    { stdout: /^\{"Card.Lane\[0\].RxStatus.LinkReady":\{"value":true,"display":"True"\}/ },
  ],
  [/^scamp set Encoder\./, { stdout: /ScratchPad +0x0*1234\n.*Bypass +0x4\n$/ }],
  [/^scamp set Period=250 Mode=Fast/, { stdout: /^Period +250 ms\nMode +Fast\n$/ }],
  [/^scamp exec /, { stdout: /^$/, stderr: /^EMULATED: \S+\n$/ }],
  [/^scamp ls Encoder.App.Fmc /, { stdout: /^Encoder.App.Fmc.Position +int32 ro /m }],
  [/^scamp status .*--fault power-on/, { status: 1, stdout: /^CAUSE /m }],
  [/^scamp status --sim$/, { stdout: /^Encoder +HighRateEncoderKcu105 +sim: +EMULATED\n(?![^]*^(CAUSE|error))/m }],
  [
    /^scamp watch .*FidCount/,
    {
      stdout: /^(.*FidCount +0x[\da-f]+\n){2}(.*FidCount .* kHz\n){4}$/,
      files: { 'counts.csv': /^time .*\n(.*Z,\d+,\d+\n){3}$/ },
    },
  ],
  [/^scamp snapshot now.json/, { files: { 'now.json': /"0x00000000": "0x02030000"/ } }],
  [/^scamp map .*--format c/, { stdout: /^#define ROOT_APP_FMC_POSITION_ADDR 0x[\da-f]{8}u$/m }],
  [/^scamp map --board blinker.yml/, { stdout: /^\| Period \| 0x00000000 \| 15:0 \|/m }],
  [/^scamp set Divider=1000 .*--board dac.yml/, { stdout: /^Divider +1000$/m }],
  [/^scamp get Summary .*--board dac.yml/, { stdout: /^Summary +0x000 at 0.00 V$/m }],
  [/^scamp exec Ramp .*--board dac.yml/, { stderr: /EMULATED/ }],
  [/^node dac.mjs/, { stdout: /^2048 1.25\n$/ }],
  [/^scamp schema map/, { stdout: /"\$schema"[^]*"nodes"/ }],
  [/^scamp schema rig/, { stdout: /"\$schema"[^]*"boards"/ }],
  [/^scamp config save saved.yml/, { files: { 'saved.yml': /^ +ScratchPad: /m } }],
  [/^scamp config save state.yml.zip/, { files: { 'state.yml.zip': /^PK/ } }],
  [/^scamp config check /, { stdout: /^[1-9]\d+ values, all valid/ }],
  [/^scamp config diff /, { stdout: /^No differences/ }],
  [/^scamp config load .*--dry-run/, { stdout: /^Core.AxiVersion.ScratchPad +0x0+$/m, stderr: /Nothing was written/ }],
  [/^scamp record .*929kHz --events 100000/, { stdout: /^Events +100000 in 0.108 s[^]*^Damaged +Encoder 0, Tdet 0$/m }],
  [/^scamp status --rig examples\/photodiode/, { stdout: /^Diode +Photodiode +sim: +EMULATED$[^]*^Nothing is wrong/m }],
  [/^scamp record --rig examples\/photodiode/, { stdout: /^Events +1000 [^]*^Damaged +Diode 0$/m }],
  [/^scamp run configure home scan /, { files: { 'runs/scamp-r0001-s001-c000.xtc2': /emulated/ } }],
  [/^scamp export /, { stdout: /^Events +1000\nDamaged +0\nSteps +5\n[^]* scan_Step position angle /m }],
  [/^scamp dump --csv diode/, { stdout: /^seconds .*,damage,charge,waveform,saturated\n\d+,\d+,0,7\d\d,/ }],
  [/^node examples\/photodiode/, { stdout: /^1000 events, mean charge (299|300)\d\n$/ }],
  [/^scamp dump --check /, { stdout: /^L1Accept +(1000|100000)$[^]*^damaged +0$/m }],
  [/^scamp dump --csv /, { stdout: /^seconds \(EMULATED\),.*\n\d+,\d+,0,,\d+,/ }],
  [/^scamp run .*--dry-run/, { stdout: /^exec RunControl.Configure /m, stderr: /Nothing was run/ }],
  [
    /^scamp run .* scan /,
    { stdout: /RunScan.*\n.* done\n$/, stderr: /Step 5 of 5: 200 events at Sim.Encoder.Step = 500/ },
  ],
  [/^scamp run short-run.yml .*events=500/, { stdout: /RunControl.Events .* 500 [^]*logic.mjs.*\n.* done\n$/ }],
  [/^scamp run inject.yml/, { stdout: /Gateway.Status .*OK.*\n.* done\n$/ }],
  [/^scamp hil --compare /, { status: 1, stdout: /no bit is stuck.* passed +-> +failed/ }],
  [
    /^scamp hil .*--fault stuck-bit/,
    { status: 1, stdout: /^not ok \d+ - Encoder: no bit is stuck/m, files: { 'bad.xml': /<failure / } },
  ],
  [/^scamp hil .*--junit good.xml/, { ...PASSED_REGRESSION, files: { 'good.xml': /failures="0"/ } }],
  [/^scamp hil .*--trace bench.jsonl/, { ...PASSED_REGRESSION, files: { 'bench.jsonl': /"op":"write"/ } }],
  [/^scamp hil .*--replay /, { ...PASSED_REGRESSION, stdout: /^# replayOf: bench.jsonl$/m }],
  [
    /^scamp hil .*counter.test.js/,
    { ...PASSED_REGRESSION, stdout: /^ok 1 - scratch-pad.yml$[^]*^ok 2 - counter.test.js$/m },
  ],
  [/^scamp hil /, PASSED_REGRESSION],
  [/^scamp schedule generate /, { files: { 'booster.dot': /^digraph[^]*SIS18_BReq_4/m } }],
  [/^scamp schedule check /, { stdout: /accepted: \d+ nodes, \d+ edges, 0 warnings/ }],
  [/^scamp schedule run /, { stdout: /(^Injection \d met its window.*\n){4}/m }],
  [/^scamp schedule draw .*graph.svg/, { files: { 'graph.svg': SVG } }],
  [/^scamp schedule draw .*timeline.svg/, { files: { 'timeline.svg': SVG } }],
  [/^scamp feedback listen /, { stdout: /^0x10080008 {2}pulse /m }],
  [/^scamp feedback send /, { stdout: /^Feedback.Sent +[1-9]/m }],
  [/^wait$/, { stdout: /^$/, stderr: /^$/ }],
  [/^scamp keygen host/, { files: { 'host.key': /"secretKey"/, 'host.pub': /"host"/ } }],
  [/^scamp keygen alice/, { files: { 'alice.key': /"secretKey"/, 'alice.pub': /"alice"/ } }],
  [/^node position.mjs/, { stdout: /^0\n$/ }],
  [/^node area.mjs/, { stdout: /: true\n$/ }],
  [/^node blinker.mjs/, { stdout: /name: 'Stopped',\s+severity: 'error'/ }],
  [/^node mean.mjs/, { stdout: /^[1-9]\d*(\.\d+)?\n$/ }],
  [
    /^node script.mjs/,
    { stdout: /^Encoder.Core.AxiVersion.FpgaVersion 0x2030000\n(.*FpgaVersion 0x\w+\n){4}(-?\d+\n)+$/ },
  ],
];
