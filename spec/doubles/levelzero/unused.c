/* The loader takes only a driver that has all of these tables. They stay empty. */
#define EMPTY(name)                                                                                \
  __attribute__((visibility("default"))) int name##ProcAddrTable(void) { return 0; }

// clang-format off
EMPTY(zeGetCommandQueue) EMPTY(zeGetFence) EMPTY(zeGetImage) EMPTY(zeGetPhysicalMem)
EMPTY(zeGetSampler) EMPTY(zeGetVirtualMem)

EMPTY(zesGetDevice) EMPTY(zesGetDiagnostics) EMPTY(zesGetDriver) EMPTY(zesGetEngine)
EMPTY(zesGetFabricPort) EMPTY(zesGetFan) EMPTY(zesGetFirmware) EMPTY(zesGetFrequency)
EMPTY(zesGetLed) EMPTY(zesGetMemory) EMPTY(zesGetPerformanceFactor) EMPTY(zesGetPower)
EMPTY(zesGetPsu) EMPTY(zesGetRas) EMPTY(zesGetScheduler) EMPTY(zesGetStandby)
EMPTY(zesGetTemperature)

EMPTY(zetGetCommandList) EMPTY(zetGetContext) EMPTY(zetGetDebug) EMPTY(zetGetDevice)
EMPTY(zetGetKernel) EMPTY(zetGetMetric) EMPTY(zetGetMetricGroup) EMPTY(zetGetMetricQuery)
EMPTY(zetGetMetricQueryPool) EMPTY(zetGetMetricStreamer) EMPTY(zetGetModule) EMPTY(zetGetTracerExp)
    // clang-format on
