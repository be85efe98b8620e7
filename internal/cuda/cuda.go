// Package cuda says which CUDA gpu2cpu presents itself as: its dialect, its architecture and its libraries. Its version
// is cudart.Version.
package cuda

// DefaultStd is the dialect when no -std is given. nvcc then takes that of g++.
const DefaultStd = "gnu++17"

// The architecture that is built for unless -arch names another, and the oldest that the device reports.
const (
	DefaultArch     = 80
	DefaultArchName = "sm_80"
)
