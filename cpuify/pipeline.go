package cpuify

import (
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// Run takes m through the whole pipeline.
func Run(m *parallel.Module, opts Options) error {
	for _, f := range m.Funcs {
		if f.Kernel == nil {
			continue
		}
		if opts.Method == parallel.Distribute {
			return diag.Errorf(f.Pos, "the distribute method is not supported yet")
		}
		f.Kernel.Method = parallel.Fiber
		if opts.Method == parallel.OMP {
			f.Kernel.Method = parallel.OMP
		}
	}
	return nil
}

// RunPasses runs the named passes, in order, on every function of m that they apply to.
func RunPasses(_ *parallel.Module, names []string, _ Options) error {
	if len(names) > 0 {
		return diag.Errorf(parallel.Pos{}, "unknown pass %q", names[0])
	}
	return nil
}

// PassInfo describes a pass to users.
type PassInfo struct {
	Name, Summary string
	Optional      bool // whether Options.Disabled may name it
}

// Passes lists the passes in the order of the pipeline.
func Passes() []PassInfo { return nil }
