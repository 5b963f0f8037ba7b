PgpMonitor:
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
