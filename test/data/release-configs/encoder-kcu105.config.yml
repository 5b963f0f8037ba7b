Root:
  Core:
    AxiVersion:
      ScratchPad: 0xf6c0860e
      FpgaReloadHalt: 0x1
      FpgaReloadAddress: 0x338cabed
      UserReset: 0x0
    AxiSysMonUltraScale:
      GIER: 0x9cf94ddc
      IPIER: 0x99b68236
      SequenceReg8: 0x3b62380b
      SequenceReg9: 0x910f3e12
      SequenceReg_7_0[0]: 0xe620dcf5
      SequenceReg_7_0[1]: 0x1be18308
      SequenceReg_7_0[2]: 0x147eb887
      SequenceReg_7_0[3]: 0x77b9e9bd
      SequenceReg_7_0[4]: 0xf52559aa
      SequenceReg_7_0[5]: 0x78352005
      SequenceReg_7_0[6]: 0x34e4497a
      SequenceReg_7_0[7]: 0xd29585b5
      OTThresholdDisable: 0x0
      OTAutomaticShutdown: 0xa
      OTUpperThresholdRaw: 0x33b
      OTLowerThresholdRaw: 0x898
      AlarmThresholdReg12: 0xb33c71a
      AlarmThresholdReg_25_16[0]: 0xecfe41b9
      AlarmThresholdReg_25_16[1]: 0xadbb8ca1
      AlarmThresholdReg_25_16[2]: 0x7c2e3614
      AlarmThresholdReg_25_16[3]: 0x3194b5e6
      AlarmThresholdReg_25_16[4]: 0x44bc0bca
      AlarmThresholdReg_25_16[5]: 0x710df887
      AlarmThresholdReg_25_16[6]: 0x8761e996
      AlarmThresholdReg_25_16[7]: 0x3119c6ee
  App:
    Fmc:
      Polarity: True
      AutoPosRst: False
      CountsPerMicroradian: 150.0
      AngleSign: 1
      AngleOffset: 0.0
    TimingRx:
      GthRxAlignCheck[0]:
        PhaseTarget: 0x21
        ResetLen: 0x5
      GthRxAlignCheck[1]:
        PhaseTarget: 0x29
        ResetLen: 0x9
      TimingFrameRx:
        RxPolarity: 0x0
        ClkSel: LCLS-I Clock
        BypassRst: 0x0
        RxPllReset: 0x0
        ModeSel: Lcls1Protocol
        ModeSelEn: UseClkSel
        MsgDelay: 0x39911
      XpmMiniWrapper:
        TPGMiniCore:
          TxPolarity: 0x1
          TxLoopback: 0x2
          TxInhibit: 0x0
          BaseControl: 0x99d9
          FixedRateDiv[0]: 0xe8501
          FixedRateDiv[1]: 0xb17bd
          FixedRateDiv[2]: 0xa2768
          FixedRateDiv[3]: 0x75c3
          FixedRateDiv[4]: 0x84948
          FixedRateDiv[5]: 0x19da7
          FixedRateDiv[6]: 0x9c36e
          FixedRateDiv[7]: 0xe8dac
          FixedRateDiv[8]: 0x8e758
          FixedRateDiv[9]: 0x867c5
          CountInterval: 0xaad2c285
          Lcls1BsaNumSamples: 0x16f
          Lcls1BsaRate: "0.5Hz"
          Lcls1BsaTimeSlot: TS4
          Lcls1BsaSeverity: MAJOR
          Lcls1BsaEdefSlot: 0x0
          Lcls1BsaNumAvgs: 0x7f
          BsaActive[0]: 0x1
          BsaRateSelMode[0]: Sequencer
          BsaFixedRate[0]: "1kHz"
          BsaACRate[0]: "60Hz"
          BsaACTSMask[0]: 0x12
          BsaSequenceSelect[0]: 0x1e
          BsaSequenceBitSelect[0]: 0xc
          BsaDestMode[0]: Dont_Care
          BsaDestInclusiveMask[0]: 0xeb93
          BsaDestExclusiveMask[0]: 0xa969
          BsaNtoAvg[0]: 0x1500
          BsaAvgToWr[0]: 0xb620
          BsaMaxSeverity[0]: NoAlarm
        XpmMini:
          AxilRdEn: False
          TxPllRst: False
          RxPllRst: True
          Loopback: False
          TxRst: True
          RxRst: True
          HwEnable: False
          Config_L0Select_Enabled: True
          Config_L0Select_RateSel: "929 kHz"
          Config_L0Select_DestSel: 0xf439
          Pipeline_Depth_Clks: 42706
          Pipeline_Depth_Fids: 107
          # Link: 12
      TriggerEventManager:
        XpmMessageAligner:
          TxId: 0xc7f7edf8
        TriggerEventBuffer[0]:
          MasterEnable: False
          Partition: 3
          TriggerSource: XPM
          PauseThreshold: 25
          TriggerDelay: 8244276
      TimingPhyMonitor:
        Loopback: Near-end PCS
        UseMiniTpg: False
    EventBuilder:
      Bypass: 0x0
      Timeout: 0x7a62ea6b
      Blowoff: False
