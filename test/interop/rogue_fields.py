"""Reads and writes one RemoteVariable for each case of a JSON request on standard input."""
import json
import sys

import numpy
import pyrogue
import pyrogue.interfaces.simulation

WORD_COUNT = 8


def create_variable(options):
    base = getattr(pyrogue, options.pop('base'))
    if 'binPoint' in options:
        base = base(options['bitSize'], options.pop('binPoint'))
    if 'enum' in options:
        options['enum'] = dict(options['enum'])
    return pyrogue.RemoteVariable(name='Field', offset=0, base=base, verify=False, **options)


def format_value(value):
    if isinstance(value, (list, numpy.ndarray)):
        return [format_value(element) for element in value]
    return repr(float(value)) if isinstance(value, (float, numpy.floating)) else str(int(value))


def parse_value(value):
    if isinstance(value, list):
        return [parse_value(element) for element in value]
    return int(value['integer']) if isinstance(value, dict) else float(value)


def run_case(case, device, memory):
    def read_value(words):
        memory._data.update(enumerate(numpy.array(words, '<u4').tobytes()))
        return format_value(device.Field.get())

    def capture_words(write):
        read_value([0] * WORD_COUNT)
        write()
        return numpy.frombuffer(bytes(memory._data[index] for index in range(4 * WORD_COUNT)), '<u4').tolist()

    return {
        'values': [read_value(words) for words in case['memories']],
        'memories': [capture_words(lambda value=value: device.Field.set(parse_value(value))) for value in case['values']],
        'loaded': [capture_words(lambda text=text: root.setYaml(text, True, ['RW'], None, None)) for text in case['files']],
    }


root = pyrogue.Root(name='Root', pollEn=False)
fixtures = []
for number, case in enumerate(json.load(sys.stdin)):
    memory = pyrogue.interfaces.simulation.MemEmulate()
    device = pyrogue.Device(name=f'Device{number}', memBase=memory)
    device.add(create_variable(case['variable']))
    root.add(device)
    fixtures.append((case, device, memory))
with root:
    print('RESULT', json.dumps([run_case(*fixture) for fixture in fixtures]))
