#ifndef GPU2CPU_ERROR_RECORD_H
#define GPU2CPU_ERROR_RECORD_H

#ifdef __cplusplus
extern "C" {
#endif

/* Why a call failed. No string is null, and each lasts while the kernel's code is loaded. */
typedef struct gpu2cpu_error {
  int code;           /* the CUDA error */
  const char* kind;   /* its name, such as "cudaErrorAssert" */
  const char* kernel; /* or empty */
  unsigned block[3];  /* the block that failed, or zeros */
  const char* file;   /* of the assertion, trap or wait, or else of the kernel */
  unsigned line;
  char message[160];
} gpu2cpu_error;

/* Returns the calling thread's latest failure, or null if it has had none. */
const gpu2cpu_error* gpu2cpu_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
