DrpTDet:
  PcieControl:
    DevKcu1500:
      AxiPcieCore:
        AxiVersion:
          GenSysmon: False
          MemMapVersion: 0x0
      TDetTiming:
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
            EvrV2ChannelReg[7]:
              EnableReg: False
              RateType: FixedRates
              RateSel: 0x0
              DestType: BeamRequest
              DestSel: 0x0
              Count: 0x0
