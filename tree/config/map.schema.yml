$schema: http://json-schema.org/draft-07/schema#
title: A scamp register map
type: object
required: [nodes]
additionalProperties: false
properties:
  name: { $ref: '#/$defs/name' }
  description: { type: string }
  reach:
    description: Over PCIe, the card's own registers or SRPv3 on a lane. By default, SRPv3 where the link names a lane.
    enum: [card, srp]
  safe: { $ref: '#/$defs/safe' }
  role: { $ref: '#/$defs/role' }
  stage: { $ref: '#/$defs/stage' }
  hooks: { $ref: '#/$defs/hooks' }
  hidden: { type: boolean }
  bulk: { type: boolean }
  config: { type: boolean }
  omitted: { $ref: '#/$defs/omitted' }
  blocks:
    type: object
    description: Device definitions that this file's `block` keys may name
    additionalProperties: { $ref: '#/$defs/node' }
  nodes: { $ref: '#/$defs/nodes' }
$defs:
  omitted:
    type: object
    description: The reason why the map lacks each of these children of Rogue's device
    additionalProperties: { type: string, minLength: 1 }
  name: { type: string, pattern: '^[A-Za-z]\w{0,127}$', description: 'a name: a letter, and then letters, digits or _' }
  nodeName:
    type: string
    pattern: '^(?=.{1,128}$)\w([\w+-]|\[[\w:]+\])*$'
    description: 'a name of at most 128 characters: a letter, a digit or _, and then those, +, -, or subscripts such as [7] and [3:0]'
  safe: { type: boolean, description: The regression may write any value to the field. A device's children inherit this. }
  role: { type: string, minLength: 1, description: "The device's function, which selects its devGui panels, such as pgp-link" }
  stage:
    description: The status stage of the alarms and error counters at and under the device
    enum: [Boards, Timing, XPM, Trigger buffer, Event builder, PGP link, DMA, Encoder, Run, Other]
  hooks:
    type: object
    description: The command of this device that each of the root's commands runs
    additionalProperties: false
    properties: { Initialize: { type: string }, HardReset: { type: string }, CountReset: { type: string } }
  nodes:
    type: object
    propertyNames: { $ref: '#/$defs/nodeName' }
    additionalProperties: { $ref: '#/$defs/node' }
  text: { type: [string, number, boolean], x-text: true }
  steps:
    type: array
    items:
      type: object
      description: A path or `sleep` with a value or an expression; or `exec`, `wait`, `read` or `when` with its parameters
      minProperties: 1
      additionalProperties:
        type: [string, number, boolean, object]
        x-text: true
        additionalProperties: false
        properties:
          expression: { $ref: '#/$defs/text', description: The value to set }
          path: { type: string, description: 'exec, read: the path of the node' }
          argument: { $ref: '#/$defs/text', description: 'exec: the expression for the argument' }
          until: { $ref: '#/$defs/text', description: 'wait: the expression to poll' }
          timeout: { type: number, minimum: 0, description: 'wait: the timeout in ms' }
          as: { type: string, description: 'read: the name of the value in later expressions' }
          condition: { $ref: '#/$defs/text', description: 'when: the expression that selects `steps` or `else`' }
          steps: { $ref: '#/$defs/steps' }
          else: { $ref: '#/$defs/steps' }
  node:
    type: object
    description: A device has `nodes`, a derived value `from` or `expression`, a local variable `initial`, and a command `steps`. Anything else is a field.
    additionalProperties: false
    properties:
      description: { type: string }
      hidden: { type: boolean }
      offset: { type: integer, minimum: 0, maximum: 0xfffffffc, multipleOf: 4, description: In bytes }
      count: { type: integer, minimum: 1, maximum: 65536, description: 'Creates Name[0], Name[1] and so on' }
      stride: { type: integer, minimum: 4, maximum: 0xfffffffc, multipleOf: 4, description: Bytes between array elements }
      nodes: { $ref: '#/$defs/nodes' }
      hooks: { $ref: '#/$defs/hooks' }
      role: { $ref: '#/$defs/role' }
      stage: { $ref: '#/$defs/stage' }
      block: { type: string, description: 'A block of this file, or else a registered block such as axi-version' }
      parameters:
        type: object
        description: The build parameters of a registered block
        additionalProperties: { type: [string, number, boolean], x-text: true }
      include: { type: string, minLength: 1, description: 'A map file, relative to this file' }
      omitted: { $ref: '#/$defs/omitted' }
      proxy:
        type: object
        description: The proxy that the device is behind. The device's `offset` is then an address on the proxy's bus.
        required: [type, offset]
        additionalProperties: false
        properties:
          type: { enum: [axi-lite] }
          offset: { type: integer, multipleOf: 4, description: "Of the proxy's registers, from the device's parent" }
      bank: { type: string, description: The sibling field that selects one of the `count` members of this device }
      link:
        description: The device's own address space, as a link URL or relative to the map's link
        type: [object, string]
        additionalProperties: false
        properties:
          lane: { type: integer, description: Another lane of the map's PCIe card }
          vc: { type: integer, description: Another virtual channel of the map's PCIe card }
          port: { type: integer, description: Another port of the map's host }
          dest: { type: integer, description: Another packetizer destination of a udp link }
      bit: { type: integer, minimum: 0, maximum: 65535 }
      bits: { type: integer, minimum: 1, maximum: 65536, description: '32, or 1 where `bit` is given' }
      ranges:
        type: array
        description: The bit ranges of a split field, least significant first, in place of `offset`, `bit` and `bits`
        minItems: 1
        items:
          type: object
          required: [offset]
          additionalProperties: false
          properties:
            offset: { type: integer, minimum: 0, maximum: 0xfffffffc, multipleOf: 4, description: In bytes from the device }
            bit: { type: integer, minimum: 0, maximum: 65535 }
            bits: { type: integer, minimum: 1, maximum: 65536, description: '32, or 1 where `bit` is given' }
      byteOrder: { enum: [little, big] }
      bitOrder: { enum: [normal, reversed] }
      encoding: { enum: [float16, bfloat16, tensorFloat32, float8, float6, float4], description: The format of a float }
      value: { type: integer, minimum: 0, maximum: 0xffffffff, description: 'The integer that a strobe, a pulse or a posted command writes' }
      bulk: { type: boolean, description: 'False excludes the node from wildcards, bulk reads, polls, snapshots and saved files' }
      type: { enum: [uint, int, bool, enum, fixed, float, string] }
      access: { enum: [rw, ro, wo] }
      kind:
        enum:
          [strobe, pulse, posted, counter, errorCounter, alarm, level, anyWrite, write1ToClear, write0ToClear, clearOnRead, fifo]
      saturates: { type: boolean }
      volatile: { type: boolean, description: 'The firmware also changes the value, so a write is not read back' }
      overlap: { type: boolean, description: The field intentionally shares bits with another field }
      safe: { $ref: '#/$defs/safe' }
      config: { type: boolean, description: Whether configuration files include the node }
      confirm: { type: string, description: The consequence of a write or a run. The user must confirm first. }
      losesHome: { type: boolean, description: A write or a run invalidates the home position }
      reset: { type: [string, number, boolean], x-text: true, description: The value at power-up }
      enum:
        type: object
        minProperties: 1
        additionalProperties: { type: string, minLength: 1 }
      fraction: { type: integer, minimum: 0, maximum: 53, description: Fractional bits of a fixed-point value }
      signed: { type: boolean }
      length: { type: integer, minimum: 1, maximum: 65536, description: Element count of a packed array }
      strideBits: { type: integer, minimum: 1, maximum: 65536, description: Bits between array elements }
      min: { type: number }
      max: { type: number }
      units: { type: string }
      format: { type: string, pattern: '^(d|x|0\d{1,3}x|\.\d{1,2}[fe])$', description: 'd, x, 08x, .3f or .3e' }
      from: { type: string, description: The path of the value that this value is derived from }
      scale: { type: number, description: The value is from * scale + add }
      add: { type: number }
      expression: { $ref: '#/$defs/text', description: 'A derived value, such as Low + (High >> 4) * 0.25' }
      write:
        type: object
        description: The expression to assign to each path when the derived value is set to `value`
        additionalProperties: { $ref: '#/$defs/text' }
      initial: { $ref: '#/$defs/text', description: The initial value of a local variable }
      argument:
        type: object
        description: The argument of a command, which its expressions name `argument`
        additionalProperties: false
        properties:
          description: { type: string }
          type: { enum: [uint, int, bool, enum, float, string] }
          bits: { type: integer, minimum: 1, maximum: 65536 }
          enum: { type: object, minProperties: 1, additionalProperties: { type: string, minLength: 1 } }
          min: { type: number }
          max: { type: number }
          units: { type: string }
          default: { $ref: '#/$defs/text' }
      steps: { $ref: '#/$defs/steps', type: array, minItems: 1 }
