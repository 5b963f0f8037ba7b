import t from 'tap';
import { HEADER_BYTES, Header } from '../../../../devices/timing/event-header.ts';
import { Transition } from '../../../../devices/timing/transitions.ts';
import { FrameChecker } from '../../../../tools/cli/dump/frame-checker.ts';

const UNDEFINED_TRANSITION = 15;

function createFrame(id, pulseId = 0, count = 0) {
  const frame = Buffer.alloc(HEADER_BYTES);
  frame.writeUInt32LE(pulseId, Header.pulseIdLow);
  frame.writeUInt32LE(count, Header.count);
  frame[Header.control] = id;
  return frame;
}

function checkFrames(...frames) {
  const checker = new FrameChecker();
  const faults = frames.flatMap((frame) => checker.checkFrame(frame) ?? []);
  return { faults, repeatCount: checker.repeatedTransitions };
}

t.test('transitions in order have no fault', async (t) => {
  const ids = [Transition.Enable, Transition.L1Accept, Transition.L1Accept, Transition.Disable];
  t.strictSame(checkFrames(...ids.map((id, index) => createFrame(id, index, index))), { faults: [], repeatCount: 0 });
});

t.test('an event after Disable is a fault', async (t) => {
  t.match(checkFrames(createFrame(Transition.Disable), createFrame(Transition.L1Accept)).faults.join(), /L1Accept/);
});

t.test('a transition in the next bucket with the next count is a repeat', async (t) => {
  t.strictSame(checkFrames(createFrame(Transition.Enable, 10, 1), createFrame(Transition.Enable, 11, 2)), {
    faults: [],
    repeatCount: 1,
  });
});

t.test('the same transition in a later bucket is a fault', async (t) => {
  const { faults, repeatCount } = checkFrames(
    createFrame(Transition.Enable, 10, 1),
    createFrame(Transition.Enable, 12, 2),
  );
  t.equal(faults.length, 1);
  t.equal(repeatCount, 0);
});

t.test('an undefined transition id is a fault, unless the frame is shorter than a header', async (t) => {
  const frame = createFrame(UNDEFINED_TRANSITION);
  t.strictSame(checkFrames(frame).faults, ['the transition id 15 is undefined']);
  t.strictSame(checkFrames(frame.subarray(0, HEADER_BYTES - 1)).faults, []);
});
