// Package cuda says which CUDA gpu2cpu presents itself as: its version, its architecture and its libraries.
package cuda

// Version is the toolkit's. A test holds the headers to it.
const Version = "12.0"

// The architecture that is built for unless -arch names another, and the oldest that the device reports.
const (
	DefaultArch     = 80
	DefaultArchName = "sm_80"
)
