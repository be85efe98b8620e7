// What the constructor and destructor of a host object call. Clang emits the calls, so no public header
// declares them.
#pragma once
#include <stddef.h>

extern "C" {

void** __cudaRegisterFatBinary(const void* binary);
void __cudaRegisterFatBinaryEnd(void** handle);
void __cudaUnregisterFatBinary(void** handle);

// Each joins an address in host code to a symbol of the module. The unnamed parameters say nothing new.
int __cudaRegisterFunction(void** handle, const void* stub, const char*, const char* symbol, int, void*,
                           void*, void*, void*, int*);
void __cudaRegisterVar(void** handle, void* host, const char*, const char* symbol, int, size_t, int, int);
void __cudaRegisterTexture(void** handle, void* host, const char*, const char* symbol, int, int, int);
void __cudaRegisterSurface(void** handle, void* host, const char*, const char* symbol, int, int);
}
