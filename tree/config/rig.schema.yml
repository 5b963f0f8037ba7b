$schema: http://json-schema.org/draft-07/schema#
title: A scamp rig
type: object
additionalProperties: false
properties:
  plugins:
    type: array
    description: Modules that register boards, blocks, links, suites, health checks and panels. Opening the rig runs them
    maxItems: 256
    items: { type: string, minLength: 1 }
  boards:
    type: object
    maxProperties: 256
    propertyNames: { $ref: '#/$defs/name' }
    additionalProperties:
      type: object
      required: [board]
      additionalProperties: false
      properties:
        board: { type: string, description: 'A registered type, or the file of a map or a module' }
        link: { type: string }
        links:
          type: object
          description: URLs that replace the `link` keys of the map, by the path of the first device on each link
          additionalProperties: { type: string }
        exclusive: { type: boolean, description: 'No other program accesses the registers, so banks may be selected' }
        readOnly: { type: boolean }
        timeoutMs: { type: number, minimum: 1, maximum: 600000 }
  exclusive: { type: boolean, description: The default for every board }
  servers:
    type: object
    description: Trees that `scamp serve` or a Rogue application (rogue://HOST:PORT) shares, each under a name
    maxProperties: 256
    propertyNames: { $ref: '#/$defs/name' }
    additionalProperties:
      type: object
      required: [url]
      additionalProperties: false
      properties:
        url: { type: string }
        key: { type: string }
        serverKey: { type: string }
        serverUser: { type: string }
  groups:
    type: object
    description: The readout groups of this experiment, by number
    propertyNames: { type: string, pattern: '^[0-7]$', description: a group from 0 to 7 }
    additionalProperties:
      type: object
      required: [rate]
      additionalProperties: false
      properties:
        rate: { type: string, description: '929kHz, 100Hz, AC60Hz@1+4 or code272' }
        l0Delay: { type: integer, minimum: 0, maximum: 99 }
  receivers:
    type: object
    description: The boards that participate in a run. By default, every detector board, in the first group.
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        group: { $ref: '#/$defs/group' }
        detector: { $ref: '#/$defs/name' }
        segment: { type: integer, minimum: 0, maximum: 65535, description: The segment number in XTC2 }
        lane: { type: integer, minimum: 0, maximum: 3, description: TDet's DMA lane }
        triggerDelayNs: { type: number, minimum: 0, maximum: 20000000000 }
        pauseThreshold: { type: integer, minimum: 1, maximum: 31 }
        length: { type: integer, minimum: 0, maximum: 4096, description: TDet's words of simulated data }
        maxSpeed: { type: number, exclusiveMinimum: 0, description: "The maximum speed of an encoder's axis, in urad/s" }
        absoluteTolerance:
          type: number
          exclusiveMinimum: 0
          description: The maximum difference between a homed angle and the absolute encoder's, in urad
  runControl:
    type: object
    additionalProperties: false
    properties:
      slowUpdate: { type: [string, number], description: 'A rate such as 1Hz, or off' }
      collision: { enum: [auto, merge, preempt, yield] }
      transitionTimeout: { type: string, description: 'A duration such as 30s. On a simulator it is simulated time' }
      slowValues: { type: array, items: { type: string }, description: Paths to record with each SlowUpdate }
      onAlarm: { enum: [stop, continue], description: The action on an alarm of the read head during a run }
      scan:
        type: object
        description: The default parameters of a scan
        additionalProperties: false
        properties:
          steps: { type: integer, minimum: 1, maximum: 1000000 }
          events: { type: integer, minimum: 1, maximum: 549755813888, description: Events per step }
          node: { type: string, description: The path of the scanned node }
          from: { type: number }
          to: { type: number }
          settleMs: { type: number, minimum: 0 }
  recorder:
    type: object
    description: The default output settings of a run
    additionalProperties: false
    properties:
      outputDirectory:
        type: string
        pattern: '^[^~]'
        description: 'a directory, absolute or relative to the rig file; ~ is not expanded'
      experiment: { type: string, pattern: '^\w{1,64}$', description: '1 to 64 letters, digits or _' }
      format: { enum: [xtc2, dat, both] }
      chunkBytes: { type: integer, minimum: 65536, maximum: 9007199254740991, description: The size at which a new chunk begins }
      exposures: { type: boolean, description: Also write the shot count of each exposure of the slow group }
  absoluteEncoder:
    type: object
    required: [listen, group]
    additionalProperties: false
    properties:
      listen: { type: string, description: HOST:PORT }
      from: { type: string, description: The address of the PLC }
      receiver: { type: string, description: The board whose events are paired with the packets }
      group: { $ref: '#/$defs/group' }
      detector: { $ref: '#/$defs/name' }
      cycleTime: { type: string, description: "The PLC's task cycle; the default is 1ms" }
      order: { type: integer, minimum: 0, maximum: 5 }
      points: { type: integer, minimum: 1, maximum: 16 }
      min: { type: number }
      max: { type: number }
  bench:
    type: object
    description: The bench capabilities that the regression may use
    additionalProperties: false
    properties:
      timing: { enum: [fibre, stand-alone, none] }
      stimulus: { type: string, description: 'sim, or the file of a module that moves the encoder' }
      loopback: { type: array, items: { type: string }, description: PGP lanes that may be looped back }
      firmware: { type: object, additionalProperties: { type: integer, minimum: 0 } }
      absent:
        type: array
        maxItems: 256
        items: { type: string }
        description: Paths of the blocks that the bench does not implement
      speed: { type: number, exclusiveMinimum: 0, maximum: 1, description: Simulated seconds in one second of host time }
      maxTestSeconds: { type: number, exclusiveMinimum: 0, description: A test that would exceed this host time is skipped }
$defs:
  name: { type: string, pattern: '^[A-Za-z]\w{0,63}$', description: 'a name: a letter, and then letters, digits or _' }
  group: { type: integer, minimum: 0, maximum: 7 }
