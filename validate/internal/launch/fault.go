package launch

import "fmt"

// Fault is the CUDA error with which a kernel ended.
type Fault int

// Faults holds those that device code can cause, by their names in case files.
var Faults = map[string]Fault{
	"illegal address": 700, "assert": 710, "illegal instruction": 715, "misaligned address": 716, "trap": 719,
}

// Name returns the fault's key in Faults, or "".
func (f Fault) Name() string {
	for name, fault := range Faults {
		if fault == f {
			return name
		}
	}
	return ""
}

func (f Fault) Error() string {
	const invalidConfiguration = 9
	text := fmt.Sprintf("the launch failed with CUDA error %d", int(f))
	switch {
	case f.Name() != "":
		return text + " (" + f.Name() + ")"
	case f == invalidConfiguration:
		return text + " (invalid configuration)"
	}
	return text
}
