Root:
  Core:
    AxiSysMonUltraScale:
      Alm0: False
      Alm1: False
      Alm2: False
      Ot: False
      Alm3: False
      Alm4: False
      Alm5: False
      Alm6: False
      Ref: True
      Jtgr: False
      Jtgd: False
      FlagRegister1: 0x0
      Alm8: False
      Alm9: False
      Alm10: False
      Alm11: False
      AlarmThresholdReg_25_22[0]: 0x0
      RawVuser[0]: 0x0
      RawMaxVuser[0]: 0x0
      RawMinVuser[0]: 0x0
    Pgp4AxiL:
      Ctrl:
        PGP_FEC_ENABLE_G: False
        BypassFec: False
        TxPolarity: False
        RxPolarity: False
        UpTimeCnt: 0
        UpTime: 0:00:00
      RxStatus:
        phyRxFecLockCnt: 0
        phyRxFecCorIncCnt: 0
        phyRxFecUnCorIncCnt: 0
        phyRxFecLock: False
        BitErrorRate: .nan
  App:
    TimingRx:
      GtRxAlignCheck[0]:
        PhaseTarget: 0x10
        Mask: 0x7e
        ResetLen: 0x3
        LastPhase: 0x0
        TxClkFreqRaw: 0x0
        TxClkFreq: 0.0
        RxClkFreqRaw: 0x0
        RxClkFreq: 0.0
        Locked: False
        Override: False
        RetryCnt: 0x0
        RefClkFreqRaw: 0x0
        RefClkFreq: 0.0
        PhaseHistRaw: '[0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0]'
        PhaseHist[0]: 0
        PhaseHist[7]: 0
        PhaseHist[39]: 0
      TimingFrameRx:
        VersionErr: 0x0
        MsgNoDelay: 0x0
        MsgDelayRst: 0x0
        FrameVersion: 0x1
        TsEventCountGray: 0x0
      TriggerEventManager:
        EvrV2CoreChannels:
          EvrV2ChannelReg[0]:
            EnableReg: False
            RateType: FixedRates
            RateSel: 0x0
            DestType: BeamRequest
            DestSel: 0x0
            Count: 0x0
    EventBuilder:
      ErrorAlignDet: 0x0
      VERSION_G: Version1
      EnableAlignCheck: False
