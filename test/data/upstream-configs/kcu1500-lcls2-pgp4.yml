DevRoot:
  RunState: False
  DevPcie:
    AxiPcieCore:
      AxiVersion:
        GenSysmon: False
        MemMapVersion: 0x0
      Si570:
        Config[7]: 0x0
        N1_RAW: 0
        N1: 1
        HS_DIV: '4'
        HS_DIV_INT: 4
        RFREQ_RAW: 0x0
        RFREQ: 0.0
        FreezeM: 0x0
        FreezeDCO: 0x0
        fxtal: 0.0
        Frequency: 0.0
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
    Application:
      AppLane[0]:
        ClinkDecaMode: 0x0
        EventBuilder:
          ErrorAlignDet: 0x0
          VERSION_G: Version1
          EnableAlignCheck: False
    Hsio:
      PgpMon[0]:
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
      TimingRx:
        TimingFrameRx:
          VersionErr: 0x0
          MsgNoDelay: 0x0
          MsgDelayRst: 0x0
          FrameVersion: 0x0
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
            EvrV2ChannelReg[7]:
              EnableReg: False
              RateType: FixedRates
              RateSel: 0x0
              DestType: BeamRequest
              DestSel: 0x0
              Count: 0x0
          TriggerEventBuffer[7]:
            MasterEnable: False
            TriggerCount: 0
            Partition: 0
            TriggerSource: XPM
            PauseThreshold: 0
            TriggerDelay: 0
            XpmOverflow: False
            XpmPause: False
            FifoOverflow: False
            FifoPause: False
            FifoWrCnt: 0x0
            L0Count: 0
            L1AcceptCount: 0
            L1RejectCount: 0
            TransitionCount: 0
            XpmMessageCount: 0
            LastPartitionAddr: 0x0
            LastPartitionWord0: 0x0
            PauseToTrig: 0x0
            NotPauseToTrig: 0x0
