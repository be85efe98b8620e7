package frontend

import (
	"slices"
	"strings"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// Host is what a file's host code says about its kernels.
type Host struct {
	Kernels []string // the symbols that it registers, in order
	// Launches holds the block shapes at the launch sites of each kernel that has any. It is only a hint: a kernel may
	// also be launched from another file or through a pointer.
	Launches map[string]parallel.Launches
}

const (
	registerFunction  = "__cudaRegisterFunction"
	registerVariable  = "__cudaRegisterVar"
	pushConfiguration = "__cudaPushCallConfiguration"
)

// HasLaunches reports whether the code has a <<<...>>>, whose block is a constant only once the code is optimised.
func (h *HostCode) HasLaunches() bool {
	return slices.ContainsFunc(h.file.Symbols, func(d *llvm.Definition) bool { return pushesConfiguration(d.Name) })
}

// pushesConfiguration also knows the twin that a default stream for each thread calls.
func pushesConfiguration(name string) bool { return strings.HasPrefix(name, pushConfiguration) }

// Scan finds the kernels and their launches.
func (h *HostCode) Scan() (Host, error) {
	host := Host{Launches: map[string]parallel.Launches{}}
	kernels := map[string]string{} // by the names of their stubs
	var launchers []*llvm.Definition
	for _, d := range h.file.Symbols {
		if !d.Func {
			continue
		}
		launches := false
		for use := range h.file.Uses(d) {
			launches = launches || pushesConfiguration(use.Name) || strings.HasPrefix(use.Name, "cudaLaunch")
			if use.Name != registerFunction {
				continue
			}
			stub, kernel := h.registered(use)
			if kernel == "" {
				return Host{}, diag.Errorf(parallel.Pos{}, "cannot read clang's output: a call of %s names no kernel", use.Name)
			}
			host.Kernels, kernels[stub] = append(host.Kernels, kernel), kernel
		}
		if launches {
			launchers = append(launchers, d)
		}
	}
	for _, d := range launchers {
		if kernels[d.Name] == "" {
			h.findLaunches(&host, d, kernels)
		}
	}
	return host, nil
}

// registered reads a call of __cudaRegisterFunction.
func (h *HostCode) registered(callee llvm.Token) (stub, kernel string) {
	call := h.file.Call(callee)
	if call == nil || len(call.Args) < 3 {
		return "", ""
	}
	stub, _, _ = call.Args[1].Address()
	variable, _, _ := call.Args[2].Address()
	if d := h.file.Lookup(variable); d != nil {
		literal, _ := h.file.Literal(d)
		kernel = strings.TrimRight(literal.Name, "\x00")
	}
	return stub, kernel
}

// findLaunches pairs each mention of a kernel's stub in a function with the configuration that was pushed last.
func (h *HostCode) findLaunches(host *Host, launcher *llvm.Definition, kernels map[string]string) {
	var shape [3]int
	for use := range h.file.Uses(launcher) {
		if pushesConfiguration(use.Name) {
			shape = blockShape(h.file.Call(use))
		} else if kernel := kernels[use.Name]; kernel != "" {
			host.addLaunch(kernel, shape)
			shape = [3]int{}
		}
	}
}

func (h *Host) addLaunch(kernel string, shape [3]int) {
	launches := h.Launches[kernel]
	if shape == [3]int{} {
		launches.Others = true
	} else if !slices.Contains(launches.Shapes, shape) {
		launches.Shapes = append(launches.Shapes, shape)
	}
	h.Launches[kernel] = launches
}

// blockShape returns the block of a call of __cudaPushCallConfiguration, or zeros if it is not a valid constant.
// Each dim3 is passed as x and y in one word and z in another: two arguments on x86-64, and an array on AArch64.
func blockShape(push *llvm.Instr) [3]int {
	if push == nil || len(push.Args) < 4 {
		return [3]int{}
	}
	words := push.Args[2:4]
	if block := push.Args[1]; block.Type.Kind == llvm.Array {
		words = block.Elems
	}
	if len(words) != 2 {
		return [3]int{}
	}
	xy, _ := words[0].Int()
	z, _ := words[1].Int()
	shape := [3]int{int(uint32(xy)), int(xy >> 32), int(uint32(z))}
	if slices.Min(shape[:]) < 1 || slices.Max(shape[:]) > parallel.MaxBlockThreads ||
		shape[0]*shape[1]*shape[2] > parallel.MaxBlockThreads {
		return [3]int{}
	}
	return shape
}
