// NVTX annotations for profilers. The calls behave as they do when no tool is attached: they record nothing.
#ifndef NVTX_VERSION
#define NVTX_VERSION 3

#include <stddef.h>
#include <stdint.h>

#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st* nvtxDomainHandle_t;
typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;
typedef enum nvtxMessageType_t {
  NVTX_MESSAGE_UNKNOWN,
  NVTX_MESSAGE_TYPE_ASCII,
  NVTX_MESSAGE_TYPE_UNICODE
} nvtxMessageType_t;
typedef enum nvtxPayloadType_t {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE
} nvtxPayloadType_t;

typedef struct nvtxEventAttributes_v2 {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
  } payload;
  int32_t messageType;
  union {
    const char* ascii;
    const wchar_t* unicode;
  } message;
} nvtxEventAttributes_t;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
static __inline__ void nvtxMarkA(const char* text) {}
static __inline__ void nvtxMarkEx(const nvtxEventAttributes_t* event) {}
static __inline__ int nvtxRangePushA(const char* text) { return NVTX_NO_PUSH_POP_TRACKING; }
static __inline__ int nvtxRangePushEx(const nvtxEventAttributes_t* event) {
  return NVTX_NO_PUSH_POP_TRACKING;
}
static __inline__ int nvtxRangePop(void) { return NVTX_NO_PUSH_POP_TRACKING; }
static __inline__ nvtxRangeId_t nvtxRangeStartA(const char* text) { return 0; }
static __inline__ nvtxRangeId_t nvtxRangeStartEx(const nvtxEventAttributes_t* event) { return 0; }
static __inline__ void nvtxRangeEnd(nvtxRangeId_t range) {}
static __inline__ void nvtxNameCategoryA(uint32_t category, const char* name) {}
static __inline__ void nvtxNameOsThreadA(uint32_t thread, const char* name) {}
static __inline__ nvtxDomainHandle_t nvtxDomainCreateA(const char* name) { return 0; }
static __inline__ void nvtxDomainDestroy(nvtxDomainHandle_t domain) {}
static __inline__ void nvtxDomainMarkEx(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event) {}
static __inline__ int nvtxDomainRangePushEx(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event) {
  return NVTX_NO_PUSH_POP_TRACKING;
}
static __inline__ int nvtxDomainRangePop(nvtxDomainHandle_t domain) { return NVTX_NO_PUSH_POP_TRACKING; }
#pragma GCC diagnostic pop

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA

#endif
