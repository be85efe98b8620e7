package difftest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"gpu2cpu/cpuify"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/interp"
	"gpu2cpu/validate/internal/random"
)

// Config is one way to compile and run a kernel.
type Config struct {
	Method  parallel.Method // empty for auto
	Machine target.Machine
	Lanes   int
	Shapes  Shapes
	Without string // an optimisation to leave out, or empty
	Order   interp.Order
	Native  bool // whether to run machine code and not the interpreter
}

// Shapes says what the compiler is told about the block's shape.
type Shapes string

// What the compiler may be told.
const (
	NoShape     Shapes = "none"
	OnlyShape   Shapes = "only"   // the one that is used, and that there is no other
	LikelyShape Shapes = "likely" // the one that is used, among others
	OtherShape  Shapes = "other"  // one that is not used, among others
)

func (c Config) String() string {
	method := string(c.Method)
	if method == "" {
		method = "auto"
	}
	runner := "interpreted " + string(c.Order)
	if c.Native {
		runner = "native"
	}
	if c.Without != "" {
		runner = "without " + c.Without + ", " + runner
	}
	return fmt.Sprintf("method=%s cpu=%s lanes=%d shapes=%s, %s", method, c.Machine.CPU(), c.Lanes, c.Shapes, runner)
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// ConfigFor returns the configuration that a seed stands for.
func ConfigFor(seed uint64, native bool) Config {
	r := rand.New(rand.NewPCG(seed, 2))
	c := Config{
		Method:  oneOf(r, "", "", "", "", "", "", "", parallel.Distribute, parallel.Distribute, parallel.Distribute),
		Machine: target.Machine{Arch: target.X86, Level: oneOf(r, 2, 3, 3, 4, 5)},
		Lanes:   oneOf(r, 0, 0, 0, 0, 4, 8, 16),
		Shapes:  oneOf(r, NoShape, NoShape, OnlyShape, OnlyShape, OnlyShape, LikelyShape, OtherShape),
		Order:   oneOf(r, interp.Forward, interp.Backward, interp.Random),
		Native:  native,
	}
	switch r.IntN(16) {
	case 0:
		c.Method = parallel.Fiber
	case 1:
		c.Method = parallel.OMP
	case 2, 3, 4:
		c.Machine = target.Machine{Arch: target.ARM64}
	case 5, 6, 7:
		c.Without = oneOf(r, cpuify.Optimisations()...).Name
	}
	if host := target.Host(); native && !c.Machine.Cross() {
		c.Machine.Level = min(c.Machine.Level, host.Level)
	} else if native && c.Machine.Arch == target.X86 {
		c.Machine = host
	}
	return c
}

func (c Config) launches(kernel *random.Case) parallel.Launches {
	switch c.Shapes {
	case OnlyShape, LikelyShape:
		return parallel.Launches{Shapes: [][3]int{kernel.Block}, Others: c.Shapes == LikelyShape}
	case OtherShape:
		return parallel.Launches{Shapes: [][3]int{{kernel.Block[0], kernel.Block[1] + 1, kernel.Block[2]}}, Others: true}
	}
	return parallel.Launches{}
}

// options says how to take a trial through the passes.
func (t Trial) options() cpuify.Options {
	return cpuify.Options{
		Method: t.Config.Method, Machine: t.Config.Machine, Lanes: t.Config.Lanes, FastMath: t.ExactSums,
		Disabled: strings.Fields(t.Config.Without), Launches: map[string]parallel.Launches{t.Name: t.Config.launches(t.Case)},
	}
}
