//go:build !amd64

package target

func featureWord(uint32) uint32 { return 0 }
