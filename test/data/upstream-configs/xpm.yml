DevRoot:
  RunState: False
  XPM:
    CuTiming:
      sofCount: 0
      eofCount: 0
      FidCount: 0
      CrcErrCount: 0
      RxClkCount: 0
      RxRstCount: 0
      RxDecErrCount: 0
      RxDspErrCount: 0
      BypassResetCount: 0
      BypassDoneCount: 0
      TxClkCount: 0
      RxLinkUp: 0
      RxReset: 0
      RxPllReset: 0
      RxCountReset: 0
    CuGenerator:
      pulseId: 0
      cuFiducialIntv: 0
      cuFiducialIntvErr: 0
      cuDelay: 0
      cuBeamCode: 0
    MmcmPL119:
      delaySet: 0
      bypassLock: 0
      status: 0
      delayValue: 0
      externalLock: 0
      nready: 0
      internalLock: 0
      sumPeriod: 0
      ramData: 0
      rescan: 0
      ramData1: 0
      ramAddr: 0
      delayEnd: 32
    MmcmPL70:
      delaySet: 0
      bypassLock: 0
      status: 0
      delayValue: 0
      externalLock: 0
      nready: 0
      internalLock: 0
      sumPeriod: 0
      ramData: 0
      rescan: 0
      ramData1: 0
      ramAddr: 0
      delayEnd: 32
    MmcmPL130:
      delaySet: 0
      bypassLock: 0
      status: 0
      delayValue: 0
      externalLock: 0
      nready: 0
      internalLock: 0
      sumPeriod: 0
      ramData: 0
      rescan: 0
      ramData1: 0
      ramAddr: 0
      delayEnd: 32
    MmcmPL186:
      delaySet: 0
      bypassLock: 0
      status: 0
      delayValue: 0
      externalLock: 0
      nready: 0
      internalLock: 0
      sumPeriod: 0
      ramData: 0
      rescan: 0
      ramData1: 0
      ramAddr: 0
      delayEnd: 32
    AxiSy56040:
      OutputConfig[0]: 0
    CuToScPhase:
      block: 0
    UsGthRx:
      PhaseCount[39]: 0x0
    CuGthRx:
      PhaseCount: 0
      ResetLen: 0
      LastPhase: 0
      TxClkFreq: 0
      RxClkFreq: 0
      sumPeriod: 0
      PhaseTarget: 0
      PhaseTargetMask: 0
      Drp: '[0]'
