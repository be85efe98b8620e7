// Package cudart holds gpu2cpu's CUDA headers and the C++ sources of the runtime that programs link with.
package cudart

import "embed"

// Files has the headers under include/ and the runtime under runtime/. Each runtime/*.cpp is one member of a
// static archive: build it with -std=c++17 -O2 -fPIC -I include, and link with -pthread -ldl -lstdc++.
//
//go:embed all:include all:runtime
var Files embed.FS
