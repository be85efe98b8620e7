package casefile

import (
	"maps"
	"math"
	"slices"

	"gpu2cpu/parallel"
)

const (
	// MaxLaunches is the most that one case makes.
	MaxLaunches = 10_000
	// maxSharedBytes is far above what a launch accepts, and keeps a slip from exhausting memory.
	maxSharedBytes = 16 << 20
)

// Launch is one launch of a kernel.
type Launch struct {
	Pos         parallel.Pos
	Kernel      string
	KernelPos   parallel.Pos
	Grid, Block [3]int
	SharedBytes int
	// Args holds those that it gives itself, which all have to be parameters. Arg finds the others too.
	Args []*Value

	scope *scope
}

// Arg returns what the launch gives for a parameter, or else what its case knows by that name, or else nil.
func (l *Launch) Arg(name string) (value *Value, err error) {
	for _, own := range l.Args {
		if own.Name == name {
			return own, nil
		}
	}
	if d := l.scope.find(name); d != nil {
		d.mentioned = true
		err = d.try(func() { value = d.evaluate() })
	}
	return value, err
}

var launchKeys = []string{"kernel", "grid", "block", "shared"}

func parseLaunch(n node) *Launch {
	l := &Launch{Pos: n.pos(), Kernel: n.require("kernel").word(), KernelPos: n.get("kernel").pos(), scope: n.scope}
	l.Grid = parseShape(n.require("grid"), [3]int{math.MaxInt32, math.MaxUint16, math.MaxUint16})
	l.Block = parseShape(n.require("block"), [3]int{parallel.MaxBlockThreads, parallel.MaxBlockThreads, 64})
	if threads := l.Block[0] * l.Block[1] * l.Block[2]; threads > parallel.MaxBlockThreads {
		n.get("block").fail("a block has at most %d threads, not %d", parallel.MaxBlockThreads, threads)
	}
	if v := n.get("shared"); v.exists() {
		l.SharedBytes = v.integer(0, maxSharedBytes)
	}
	return l
}

// parseShape takes one size, or a list of one to three.
func parseShape(n node, limits [3]int) [3]int {
	shape, sizes := [3]int{1, 1, 1}, n.computed().oneOrMore()
	if len(sizes) < 1 || len(sizes) > len(shape) {
		n.fail("%s takes 1 to 3 sizes, not %d", n.key, len(sizes))
		return shape
	}
	for axis, size := range sizes {
		shape[axis] = size.integer(1, limits[axis])
	}
	return shape
}

// addSteps unrolls a list of launches and of groups of them.
func (c *Case) addSteps(list node) {
	if len(list.tables()) == 0 {
		list.fail("%s is empty", list.key)
	}
	for _, step := range list.tables() {
		step.allow(append([]string{"args", "launch", "each", "repeat"}, launchKeys...)...)
		times := 1
		if v := step.get("repeat"); v.exists() {
			times = v.integer(0, MaxLaunches)
		}
		first, loops := len(c.Launches), c.loops
		var rounds []*scope
		for i, round := range parseSweep(step.get("each")) {
			rounds = append(rounds, round.scope(list.scope))
			c.addStep(step.in(rounds[i]))
		}
		if c.loops = append(c.loops, rounds); times == 0 {
			c.loops = loops
		}
		once := c.Launches[first:]
		if first+len(once)*max(times, 1) > MaxLaunches {
			step.fail("the case makes more than %d launches", MaxLaunches)
		}
		if c.Launches = c.Launches[:first:first]; list.err != nil {
			return
		}
		for range times {
			c.Launches = append(c.Launches, once...)
		}
		list.spend(len(c.Launches) - first)
	}
}

func (c *Case) addStep(n node) {
	switch {
	case n.err != nil || len(c.Launches) > MaxLaunches:
	case n.get("launch").exists():
		n.exclude("launch", append([]string{"args"}, launchKeys...)...)
		c.addSteps(n.get("launch"))
	default:
		l := parseLaunch(n)
		for _, name := range n.get("args").keys() {
			l.Args = append(l.Args, n.get("args").get(name).parseValue(name))
		}
		c.Launches = append(c.Launches, l)
	}
}

// checkEachIsUsed catches a misspelt name, in whose place a launch would take the case's value.
func checkEachIsUsed(rounds []*scope, parameters []string) {
	used := map[string]bool{}
	for _, round := range rounds {
		for name, d := range round.names {
			used[name] = used[name] || d.mentioned
		}
	}
	for _, round := range rounds {
		for _, name := range slices.Sorted(maps.Keys(round.names)) {
			if !used[name] {
				round.names[name].fail("nothing uses %s%s", name, Suggest(name, parameters))
			}
		}
	}
}
