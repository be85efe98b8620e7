package target

// featureWord returns ECX of a leaf of CPUID. It has four features that x/sys/cpu lacks.
func featureWord(leaf uint32) uint32
