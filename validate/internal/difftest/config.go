package difftest

import (
	"cmp"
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
	// These are for machine code only.
	FastMath bool `json:",omitempty"`
	Workers  int  `json:",omitempty"`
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

// program keeps only what the kernels that are compiled together must share.
func (c Config) program() Config {
	if !c.Native {
		return Config{}
	}
	c.Shapes, c.Order, c.Workers = "", "", 0
	return c
}

// Build describes the compiler's flags.
func (c Config) Build() string {
	text := fmt.Sprintf("method=%s cpu=%s lanes=%d", cmp.Or(c.Method, "auto"), c.Machine.CPU(), c.Lanes)
	if c.FastMath {
		text += " with fast math"
	}
	if c.Without != "" {
		text += " without " + c.Without
	}
	return text
}

func (c Config) String() string {
	if c.Native {
		return fmt.Sprintf("%s, shapes=%s, native on %d workers", c.Build(), c.Shapes, max(c.Workers, 1))
	}
	return fmt.Sprintf("%s, shapes=%s, interpreted %s", c.Build(), c.Shapes, c.Order)
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// Interpreted returns any configuration for the interpreter, which each seed picks for itself.
func Interpreted(seed, _ uint64) Config { return anyConfig(seed, false) }

// AnyNative returns any configuration for machine code. A batch shares the compiler's flags.
func AnyNative(seed, batch uint64) Config { return anyConfig(batch, true).launchedAs(seed) }

// AsUsersRun returns default flags, for machine code. The rounds go through the CPU levels that this machine has, and
// every third asks for fast math.
func AsUsersRun(seed, round uint64) Config {
	host := target.Host()
	machines := []target.Machine{host}
	for _, level := range []int{3, 4, 3, 2, 4, 3, 3, 4, 3, 1} { // no multiple of three with AVX2 or AVX-512
		if level <= host.Level {
			machines = append(machines, target.Machine{Arch: host.Arch, Level: level, SLEEF: host.SLEEF})
		}
	}
	return Config{Machine: machines[round%uint64(len(machines))], FastMath: round%3 == 2, Order: interp.Random, Native: true}.launchedAs(seed)
}

// launchedAs picks what may differ between the kernels of one program.
func (c Config) launchedAs(seed uint64) Config {
	r := rand.New(rand.NewPCG(seed, 3))
	c.Shapes = oneOf(r, NoShape, NoShape, NoShape, OnlyShape, OnlyShape, OnlyShape, OnlyShape, OnlyShape, LikelyShape, OtherShape)
	c.Workers = oneOf(r, 1, 1, 2, 2, 8)
	return c
}

func anyConfig(seed uint64, native bool) Config {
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
	case 8, 9:
		c.FastMath = native
	}
	if host := target.Host(); native && !c.Machine.Cross() {
		c.Machine.Level = min(c.Machine.Level, host.Level)
	} else if native && c.Machine.Arch == target.X86 {
		c.Machine = host
	}
	return c
}

func otherShape(block [3]int) [3]int { return [3]int{block[0], block[1] + 1, block[2]} }

func (c Config) launches(kernel *random.Case) parallel.Launches {
	switch c.Shapes {
	case OnlyShape, LikelyShape:
		return parallel.Launches{Shapes: [][3]int{kernel.Block}, Others: c.Shapes == LikelyShape}
	case OtherShape:
		return parallel.Launches{Shapes: [][3]int{otherShape(kernel.Block)}, Others: true}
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
