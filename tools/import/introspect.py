"""Builds a pyrogue class with its links replaced, and describes or probes it for `scamp import pyrogue`.

Each line of standard input is a JSON request {"op": NAME, ...arguments}. Each reply is a line on descriptor 3, since the
user's code prints to standard output.
"""
# The user's code may raise any exception, and each is reported in a reply.
# ruff: noqa: BLE001
import ast
import builtins
import contextlib
import functools
import importlib
import io
import json
import logging
import math
import operator
import os
import random
import re
import signal
import sys
import threading
import time
import traceback

try:
    import numpy
    import pyrogue
    import pyrogue.interfaces
    import rogue.interfaces.memory as rim
    import rogue.interfaces.stream as ris
except ImportError as error:
    print(error, file=sys.stderr)
    sys.exit(3)

STREAM_LINKS = ['hardware.axi.AxiStreamDma', 'interfaces.stream.TcpClient', 'interfaces.stream.TcpServer',
                'interfaces.memory.TcpServer', 'protocols.udp.Client', 'protocols.udp.Server', 'protocols.rssi.Client',
                'protocols.rssi.Server', 'protocols.packetizer.Core', 'protocols.packetizer.CoreV2', 'protocols.xilinx.Xvc',
                'interfaces.ZmqServer', 'interfaces.ZmqClient', 'protocols.rocev2.Server']
MEMORY_LINKS = ['hardware.axi.AxiMemMap', 'hardware.MemMap', 'interfaces.memory.TcpClient', 'interfaces.memory.Emulate',
                'protocols.srp.SrpV0', 'protocols.srp.SrpV3']
BLOCKED_EVENTS = {'socket.bind', 'socket.connect', 'socket.sendto'}
EXTERNAL_EVENTS = ('open', 'os.', 'shutil.', 'subprocess.', 'socket.', '_thread.start', 'builtins.input')
MAX_OPERATIONS = 20000
MAX_BRANCH_DEPTH = 24
MAX_PATHS = 256
CALL_TIMEOUT_SECONDS = 20

root = None
top = None
links = []
# The probe's memory contents, by (link index, address); the function that fills other words; the recorded operations.
words = {}
fill_word = None
# The repeating words that memory returns, without recording operations, while fill_word is None.
pattern = None
operations = []
# External effects of the running probe or trace. None while neither runs.
effects = None
# The events of the path being traced, the outcomes of its branches, and the values that it has written.
events = []
decisions = []
written = {}
is_tracing_command = False


class UntraceableError(BaseException):
    """Not an Exception, so that the user's handlers do not catch it."""


def reject_effect(reason):
    if effects is not None and threading.current_thread() is threading.main_thread():
        effects.append(reason)
        raise UntraceableError(reason)


def guard_function(function, reason):
    return lambda *args, **kwargs: reject_effect(reason) or function(*args, **kwargs)


def record_operation(**operation):
    if len(operations) >= MAX_OPERATIONS:
        raise RuntimeError(f'more than {MAX_OPERATIONS} operations')
    operations.append(operation)


def record_sleep(seconds, sleep=time.sleep):
    """The user's background threads sleep in real time, so that they neither spin nor appear in a probe."""
    if threading.current_thread() is not threading.main_thread():
        return sleep(seconds)
    record_operation(op='sleep', seconds=seconds)


class MockLink(ris.Master, ris.Slave):
    """Replaces a class that opens a link. Records its arguments and peers; other methods return 0."""

    def __init__(self, kind, *args, **kwargs):
        ris.Master.__init__(self)
        ris.Slave.__init__(self)
        self.index = len(links)
        self.record = {'kind': kind, 'args': [*args, *kwargs.values()], 'peers': []}
        links.append(self)

    def _addSlave(self, peer):
        if isinstance(peer, MockLink):
            self.record['peers'].append(peer.index)
            peer.record['peers'].append(self.index)
        return peer

    __eq__ = __rshift__ = __lshift__ = _addSlave
    __hash__ = object.__hash__

    def application(self, *args):
        return self._addSlave(MockLink('application', *args))

    def transport(self):
        return self

    def __getattr__(self, name):
        if name.startswith('_'):
            raise AttributeError(name)
        return guard_function(lambda *args, **kwargs: 0, 'it uses a link object')


class MockMemory(MockLink, rim.Slave):
    def __init__(self, kind, *args, **kwargs):
        MockLink.__init__(self, kind, *args, **kwargs)
        rim.Slave.__init__(self, 4, 0xFFFFFFFF)

    def _doTransaction(self, transaction):
        data = bytearray(transaction.size())
        is_write = transaction.type() in (rim.Write, rim.Post)
        if is_write:
            transaction.getData(data, 0)
        if fill_word is None:
            data = bytearray(pattern.take(numpy.arange(len(data) // 4) + transaction.address() // 4 % len(pattern), mode='wrap'))
        for offset in range(0, len(data) if fill_word else 0, 4):
            key = (self.index, transaction.address() + offset)
            if is_write:
                words[key] = int.from_bytes(data[offset:offset + 4], 'little')
            data[offset:offset + 4] = words.setdefault(key, fill_word(key[1])).to_bytes(4, 'little')
            name = {rim.Read: 'read', rim.Write: 'write', rim.Post: 'post', rim.Verify: 'verify'}[transaction.type()]
            record_operation(op=name, link=self.index, address=key[1], word=words[key])
        if not is_write:
            transaction.setData(data, 0)
        transaction.done()


def reject_io(event, args):
    if event in BLOCKED_EVENTS or (event == 'open' and str(args[0]).startswith('/dev/') and args[0] != os.devnull):
        raise PermissionError(f'{event} is blocked during an import: {args[event != "open"]}')
    if effects is not None and event.startswith(EXTERNAL_EVENTS) and not (event == 'open' and str(args[0]).endswith(('.py', '.pyc'))):
        reject_effect(f'it has an effect outside the registers ({event})')


def replace_class(module, class_name, kind, base):
    def initialize(self, *args, **kwargs):
        base.__init__(self, kind, *args, **kwargs)

    with contextlib.suppress(ImportError):
        setattr(importlib.import_module(module), class_name, type(class_name, (base,), {'__init__': initialize}))


def guard_native_classes():
    """Rogue's C++ classes bypass the audit hook. Only those of the memory interface may be called by a probe or trace."""
    modules = [module for name, module in sys.modules.items() if name.startswith('rogue.') and 'memory' not in name]
    for native in {value for module in modules for value in vars(module).values() if isinstance(value, type)}:
        for name, method in list(vars(native).items()):
            if type(method).__module__ == 'Boost.Python' and callable(method) and not name.startswith('__'):
                setattr(native, name, guard_function(method, f"it uses Rogue's {native.__name__} object"))


def replace_links():
    guard_native_classes()
    for names, base in ((STREAM_LINKS, MockLink), (MEMORY_LINKS, MockMemory)):
        for name in names:
            module, _, class_name = f'rogue.{name}'.rpartition('.')
            replace_class(module, class_name, name, base)
    replace_class('pyrogue.interfaces', 'ZmqServer', 'interfaces.ZmqServer', MockLink)
    replace_class('pyrogue.protocols', 'UartMemory', 'protocols.UartMemory', MockMemory)
    replace_class('pyrogue.protocols.gpib', 'GpibController', 'protocols.GpibController', MockMemory)
    replace_class('pyrogue.interfaces.simulation', 'SideBandSim', 'interfaces.SideBandSim', MockLink)
    replace_class('serial', 'Serial', 'serial.Serial', MockLink)
    with contextlib.suppress(ImportError):
        # libzmq also bypasses the audit hook.
        zmq = importlib.import_module('zmq')
        zmq.Socket.bind = zmq.Socket.connect = lambda self, address: reject_io('socket.connect', (self, address))
    signal.signal(signal.SIGALRM, lambda *args: reject_effect(f'it does not return within {CALL_TIMEOUT_SECONDS} s'))
    # Some constructors call start(), which would run threads and access hardware.
    pyrogue.Root.start = lambda self, *args, **kwargs: None
    time.sleep = record_sleep
    logging.disable()
    sys.addaudithook(reject_io)


def encode_value(value):
    """Integers are {"int": DECIMAL} and non-finite floats {"float": TEXT}, so that JSON loses nothing."""
    if isinstance(value, (numpy.ndarray, numpy.generic)):
        value = value.tolist()
    if isinstance(value, (list, tuple, bytes, bytearray)):
        return [encode_value(item) for item in value]
    if isinstance(value, int) and not isinstance(value, bool):
        return {'int': str(value)}
    if isinstance(value, float) and not math.isfinite(value):
        return {'float': str(value)}
    return value if value is None or isinstance(value, (bool, float, str)) else {'object': type(value).__name__}


def decode_value(value):
    if isinstance(value, dict):
        return int(value['int']) if 'int' in value else float(value['float'])
    return [decode_value(item) for item in value] if isinstance(value, list) else value


def get_path(node):
    return node.path[len(top.path) + 1:]


def is_overridden(device, method):
    return next((base for base in type(device).__mro__ if method in vars(base)), pyrogue.Device) \
        .__module__.split('.')[0] not in ('pyrogue', 'rogue')


def find_memory_owner(memory):
    """Returns the path of the device that is `memory`, or that has it as an attribute, as a proxy does."""
    if memory is None or isinstance(memory, MockMemory):
        return None
    owners = [memory] if isinstance(memory, pyrogue.Device) else \
        [device for device in root.deviceList if vars(device).get('proxy') is memory]
    return get_path(owners[0]) if owners else None


def prepare_probes():
    """Enables every device, replaces each proxy with mock memory, and flushes default values, since Rogue does not read a stale block."""
    proxies = {}
    for device in [root, *root.deviceList]:
        device.enable._value = True
        device.enable._depDis = False
        for block in device._blocks:
            block.setEnable(True)
        slave = device if device is root else device._getSlave()
        if not isinstance(slave, (pyrogue.Device, MockMemory)):
            device._setSlave(proxies.get(slave) or proxies.setdefault(slave, MockMemory('proxy')))
    for variable in root.variableList:
        if isinstance(variable, pyrogue.RemoteVariable) and variable._default is not None:
            variable._block.setEnable(False)
            pyrogue.startTransaction(variable._block, type=rim.Write)
            variable._block.setEnable(variable.parent.enable.value() is True)


def describe_node(node):
    record = {'name': node.name, 'class': type(node).__name__, 'description': str(node.description), 'groups': node.groups}
    if isinstance(node, pyrogue.Device):
        memory = None if node is root or node._getSlave() is node.parent else node._getSlave()
        record.update(
            kind='device', offset=node.offset, isEnabled=node.enable._value is True,
            memory=memory and (memory.index if isinstance(memory, MockMemory) else type(memory).__name__),
            memoryOwner=find_memory_owner(memory),
            overrides=[name for name in ('_doTransaction', 'writeBlocks', 'readBlocks', 'initialize', 'hardReset', 'countReset')
                       if is_overridden(node, name)],
            nodes=[describe_node(child) for child in node.nodes.values()])
    if isinstance(node, pyrogue.BaseVariable):
        record.update(
            kind='local', mode=node.mode, disp=node._disp, units=node.units, typeStr=node.typeStr, isBulk=node._bulkOpEn,
            enum=node.enum and [[encode_value(code), str(label)] for code, label in node.enum.items()],
            minimum=encode_value(node.minimum), maximum=encode_value(node.maximum), default=encode_value(node._default),
            pollInterval=node.pollInterval, isCommand=isinstance(node, pyrogue.BaseCommand), hasArgument=getattr(node, 'arg', False))
    if isinstance(node, pyrogue.RemoteVariable):
        record.update(
            kind='remote', offset=node.offset, bitOffset=list(node.bitOffset), bitSize=list(node.bitSize),
            base=[base.__name__ for base in type(node._base).__mro__[:-2]], binPoint=node._base.binPoint,
            numValues=node._numValues(), valueBits=node._valueBits(), valueStride=node._valueStride(),
            isVerified=node.verifyEn, mayOverlap=node.overlapEn)
    elif isinstance(node, pyrogue.LinkVariable):
        record.update(kind='link', dependencies=[get_path(other) for other in node.dependencies], hasSetter=node._linkedSet is not None)
    elif isinstance(node, pyrogue.LocalVariable):
        record.update(hasGetter=node._block._localGet is not None, default=encode_value(node._block._value),
                      hasSetter=bool(node._block._localSet or node._BaseVariable__functions))
    return record


def load_object(module, name):
    """`module` is a module name or the path of a .py file or package directory. `name` may be dotted."""
    if module.endswith('.py') or os.sep in module or module == os.curdir:
        directory, module = os.path.split(os.path.abspath(module).removesuffix('.py').removesuffix(f'{os.sep}__init__'))
        while os.path.isfile(os.path.join(directory, '__init__.py')):
            directory, package = os.path.split(directory)
            module = f'{package}.{module}'
        sys.path.insert(0, directory)
    return operator.attrgetter(name)(importlib.import_module(module))


def parse_argument(text):
    """Parses a Python literal, MODULE:NAME, or MODULE:NAME(KEY=LITERAL, ...). Any other text is a string."""
    with contextlib.suppress(ValueError, SyntaxError):
        return ast.literal_eval(text)
    match = re.fullmatch(r'([A-Za-z_][\w.]*|.+\.py):([A-Za-z_][\w.]*)(\(.*\))?', text)
    if not match:
        return text
    value = load_object(match[1], match[2])
    if not match[3]:
        return value
    call = ast.parse(f'call{match[3]}', mode='eval').body
    return value(*map(ast.literal_eval, call.args), **{item.arg: ast.literal_eval(item.value) for item in call.keywords})


def reset_memory(fill='zero', seed=0, preset=()):
    """`fill` is 'zero', 'ones', 'random', 'ascii', or a list of words that repeats from address 0."""
    global fill_word
    generator = random.Random(seed)
    fill = [0] if fill == 'zero' else [0xFFFFFFFF] if fill == 'ones' else fill

    def fill_word(address):
        if isinstance(fill, list):
            return fill[address // 4 % len(fill)]
        return generator.getrandbits(32) & {'random': 0xFFFFFFFF, 'ascii': 0x7F7F7F7F}[fill]

    words.clear()
    words.update({(link, address): word for link, address, word in preset})
    operations.clear()


def build_class(module, className, args, directory='.'):
    """Builds a Root, or a Device under a new Root. `args` has the constructor's keyword arguments as text."""
    global root, top
    links.clear()
    reset_memory()
    sys.path[:0] = [os.path.abspath(directory)]
    root = top = load_object(module, className)(**{name: parse_argument(text) for name, text in args.items()})
    if not isinstance(top, pyrogue.Device):
        raise TypeError(f'{className} must be a pyrogue Device or Root; received {type(top).__name__}')
    if not isinstance(top, pyrogue.Root):
        root = pyrogue.Root(name='root')
        top._memBase = top._memBase or MockMemory('board')
        top._setSlave(top._memBase)
        root.add(top)
    root._rootAttached()
    root._finishInit()
    description = {'isRoot': top is root, 'node': describe_node(top),
                   'links': [{**link.record, 'args': encode_value(link.record['args'])} for link in links]}
    prepare_probes()
    return description


def find_node(path):
    return functools.reduce(lambda node, name: node.nodes[name], filter(None, path.split('.')), top)


def call_node(node, action, argument):
    """`action` is get, set, exec, or the name of a Device method. Files, processes and streams are blocked meanwhile."""
    global effects
    effects = []
    signal.alarm(CALL_TIMEOUT_SECONDS)
    try:
        value = node(argument) if action == 'exec' else node.set(argument) if action == 'set' else getattr(node, action)()
        if effects:
            raise UntraceableError(effects[0])
        return value
    finally:
        signal.alarm(0)
        effects = None


def refresh_blocks(variables, fill, is_write):
    """Loads Rogue's cached words from `fill`, and restores write-only variables, so that earlier probes have no effect."""
    global fill_word, pattern
    fill_word = None
    pattern = numpy.array(fill, '<u4')
    for block in {variable._block for variable in variables if isinstance(variable, pyrogue.RemoteVariable)}:
        # Rogue does not read a block that has unwritten changes.
        pyrogue.startTransaction(block, type=rim.Write, forceWr=True, wait=True)
        pyrogue.startTransaction(block, type=rim.Read, wait=True)
        for variable in block.variables if is_write else ():
            if variable.mode == 'WO' and not variable.numValues and variable._base.pytype in (int, bool):
                variable._set(variable._default or variable._base.pytype(), -1)
        pyrogue.startTransaction(block, type=rim.Write, wait=True)


def probe_node(path, action, argument=None, memory=None, refresh=()):
    """Calls a node on mock memory. Returns its result and operations, and the final value of each local variable in `refresh`."""
    node = find_node(path)
    variables = [find_node(other) for other in refresh]
    if variables:
        refresh_blocks(variables, memory['fill'], action != 'get')
    saved = {variable: variable._block._value for variable in variables if isinstance(variable, pyrogue.LocalVariable)}
    reset_memory(**memory or {})
    try:
        result = {'value': encode_value(call_node(node, action, decode_value(argument)))}
    except (Exception, UntraceableError) as error:
        result = {'exception': f'{type(error).__name__}: {error}'}
    result['locals'] = {get_path(variable): encode_value(variable._block._value) for variable in saved}
    for variable, value in saved.items():
        variable._block._value = value
    return {**result, 'operations': operations}


class Symbol:
    """A traced value. `term` is [OPERATOR, ...operands]."""

    def __init__(self, *term):
        self.term = list(term)

    def __bool__(self):
        branches = [event for event in events if event['op'] == 'branch']
        for branch in branches:
            if branch['term'] == self.term:
                return branch['isTaken']
        if len(branches) >= MAX_BRANCH_DEPTH:
            reject_effect(f'it loops on a value, or has more than {MAX_BRANCH_DEPTH} nested branches')
        if len(branches) == len(decisions):
            decisions.append(True)
        record_event('branch', term=self.term, isTaken=decisions[len(branches)])
        return decisions[len(branches)]

    def __format__(self, specification=''):
        """Python requires a str, so the term is embedded as hexadecimal JSON between two marker characters."""
        return f"\ue000{json.dumps(['format', self.term, encode_term(specification)]).encode().hex()}\ue000"

    __str__ = __repr__ = __format__

    def __getattr__(self, name):
        if name.startswith('__array'):
            raise AttributeError(name)
        return reject_effect(f'it calls the method {name} of a value')

    def __hash__(self, *args):
        return reject_effect('it uses a value as an index, a key or a sequence, or passes it to a library')

    __index__ = __float__ = __iter__ = __len__ = __getitem__ = __hash__


def encode_term(value):
    if isinstance(value, Symbol):
        return value.term
    if isinstance(value, str) and '\ue000' in value:
        parts = enumerate(value.split('\ue000'))
        return ['join', *(json.loads(bytes.fromhex(part)) if index % 2 else encode_term(part) for index, part in parts if part)]
    return ['constant', encode_value(value)]


def create_operator(name, step=1):
    return lambda *operands: Symbol(name, *map(encode_term, operands[::step]))


def overload_function(function):
    """Returns a replacement of a built-in function or type that also accepts symbols."""
    def call(*args, **kwargs):
        is_symbolic = any(isinstance(value, Symbol) for value in args)
        return create_operator(function.__name__)(*args) if is_symbolic else function(*args, **kwargs)

    if not isinstance(function, type):
        return call
    methods = {'__call__': staticmethod(call), '__getattr__': lambda _, name: getattr(function, name),
               '__instancecheck__': lambda _, value: isinstance(value, function)}
    return type('OverloadedType', (type,), methods)(function.__name__, (), {})


def record_event(op, **event):
    if len(events) >= MAX_OPERATIONS:
        reject_effect(f'it has more than {MAX_OPERATIONS} operations')
    events.append({'op': op, **event})


def trace_operation(op, seconds=None, **kwargs):
    if op == 'sleep':
        record_event(op, term=encode_term(seconds))
    else:
        effects.append('it accesses memory without a variable')


def trace_get(variable, *, index=-1, read=True, **kwargs):
    if isinstance(variable, pyrogue.LocalVariable) and variable._block._localGet:
        return variable._block.get(variable, index)
    key = (get_path(variable), operator.index(index))
    if not read and key in written:
        return written[key]
    record_event('read', path=key[0], index=key[1], isCached=not read)
    # A command may read different values from one register, but a getter or setter reads each input once.
    if is_tracing_command:
        return Symbol('variable', *key, len(events) - 1)
    if index < 0 and getattr(variable, 'numValues', 0):
        return [Symbol('variable', key[0], element, 0) for element in range(variable.numValues)]
    return Symbol('variable', *key, 0)


def create_write_tracer(op):
    def trace_write(variable, value=None, *, index=-1, write=True, **kwargs):
        record_event(op, path=get_path(variable), index=operator.index(index), term=encode_term(value))
        written[get_path(variable), index] = value
        # The device may override writeBlocks, for example to latch each write.
        if op == 'write' and write and isinstance(variable, pyrogue.RemoteVariable) and not variable.isCommand:
            variable.parent.writeBlocks(force=True, recurse=False, variable=variable, index=index)

    return trace_write


def list_patches():
    """Returns the (owner, attribute, replacement) triples that are in effect during a trace."""
    operators = {'add': '+', 'sub': '-', 'mul': '*', 'truediv': '/', 'floordiv': 'floorDiv', 'mod': '%', 'pow': '**', 'lshift': '<<',
                 'rshift': '>>', 'xor': '^', 'and': '&', 'or': '|', 'eq': '==', 'ne': '!=', 'lt': '<', 'le': '<=', 'gt': '>', 'ge': '>=',
                 'neg': '-', 'invert': '~', 'abs': 'abs', 'round': 'round'}
    for name, symbol in operators.items():
        setattr(Symbol, f'__{name}__', create_operator(symbol))
        setattr(Symbol, f'__r{name}__', create_operator(symbol, -1))
    functions = {builtins: 'int float bool hex min max', math: 'floor ceil sqrt exp log log2 log10 pow fabs isfinite',
                 numpy: 'sqrt exp log log2 log10'}
    variables = (pyrogue.RemoteVariable, pyrogue.RemoteCommand, pyrogue.LocalVariable)
    methods = {'get': trace_get, 'set': create_write_tracer('write'), 'post': create_write_tracer('post')}
    parse_display = pyrogue.BaseVariable.parseDisp
    return [
        *((owner, name, overload_function(getattr(owner, name))) for owner, names in functions.items() for name in names.split()),
        *((owner, name, method) for owner in variables for name, method in methods.items()),
        *((pyrogue.Device, f'{name}Blocks', lambda *args, **kwargs: None) for name in ('read', 'write', 'verify', 'wait', 'check')),
        *((time, name, guard_function(getattr(time, name), 'it reads the clock')) for name in ('time', 'monotonic', 'perf_counter')),
        (sys.modules[__name__], 'record_operation', trace_operation),
        (pyrogue.RemoteCommand, '__call__', lambda command, arg=None: create_write_tracer('exec')(command, arg)),
        (pyrogue.BaseVariable, 'parseDisp', lambda variable, text: text if isinstance(text, Symbol) else parse_display(variable, text)),
        (pyrogue.BaseVariable, '_queueUpdate', lambda variable: None),
        (pyrogue.Root, '_clearLog', lambda self: None),
        (pyrogue.Root, 'updateGroup', lambda *args, **kwargs: contextlib.nullcontext()),
        (pyrogue.EnableVariable, 'set', guard_function(pyrogue.EnableVariable.set, 'it enables or disables a device')),
        (pyrogue.Node, '__setattr__', lambda node, name, value: name == '_lastArg' or reject_effect(f'it sets the Python attribute {name}')),
    ]


@contextlib.contextmanager
def apply_patches():
    saved = [(owner, name, vars(owner).get(name)) for owner, name, _ in PATCHES]
    for patch in PATCHES:
        setattr(*patch)
    try:
        yield
    finally:
        for owner, name, original in saved:
            setattr(owner, name, original) if original else delattr(owner, name)


def trace_node(path, action):
    """Calls a node with symbolic values, once for each combination of branch outcomes. Returns the events of each path."""
    global is_tracing_command
    is_tracing_command = action not in ('get', 'set')
    node = find_node(path)
    argument = Symbol('argument') if action == 'set' or getattr(node, 'arg', False) else None
    paths = []
    decisions.clear()
    while decisions or not paths:
        events.clear()
        written.clear()
        try:
            with apply_patches(), contextlib.redirect_stdout(io.StringIO()) as output:
                value = call_node(node._doFunc if action == 'exec' else node, action, argument)
            record_event('return', term=encode_term(value), printsValue='\ue000' in output.getvalue())
        except UntraceableError as error:
            return {'reason': str(error)}
        except Exception as error:
            record_event('raise', exception=f'{type(error).__name__}: {error}')
        if len(paths) >= MAX_PATHS:
            return {'reason': f'it has more than {MAX_PATHS} code paths'}
        paths.append(events.copy())
        while decisions and not decisions[-1]:
            decisions.pop()
        if decisions:
            decisions[-1] = False
    return {'paths': paths}


def serve_requests():
    handlers = {'build': build_class, 'probe': probe_node, 'trace': trace_node}
    requests = os.fdopen(os.dup(0))
    sys.stdin = io.StringIO()
    with os.fdopen(3, 'w') as replies:
        for line in requests:
            request = json.loads(line)
            try:
                reply = json.dumps({'result': handlers[request.pop('op')](**request)})
            except (Exception, SystemExit) as error:
                reply = json.dumps({'error': f'{type(error).__name__}: {error}', 'exception': type(error).__name__,
                                    'frames': [[frame.filename, frame.lineno] for frame in traceback.extract_tb(error.__traceback__)]})
            print(reply, file=replies, flush=True)


del sys.path[0]
sys.dont_write_bytecode = True
replace_links()
PATCHES = list_patches()
if __name__ == '__main__':
    serve_requests()
    # The user's code may have started threads that never end.
    os._exit(0)
