package structure

import (
	"slices"

	"gpu2cpu/parallel"
)

// jump stands for the threads that are on their way to one target.
type jump struct {
	to    *target
	edges int             // how many edges of the graph it unites
	taken *parallel.Value // whether this thread is one of them
	args  []*parallel.Value
	pos   parallel.Pos
}

// jumps have distinct targets, and each thread takes exactly one. The slices are never changed in place.
type jumps []jump

// start returns a jump that every thread takes and that no edge of the graph stands behind.
func start(to *target, pos parallel.Pos) jump {
	return jump{to: to, taken: parallel.Bool(true), pos: pos}
}

// settled makes use of the fact that a lone jump is taken.
func (js jumps) settled() jumps {
	if len(js) != 1 {
		return js
	}
	only := js[0]
	only.taken = parallel.Bool(true)
	return jumps{only}
}

// nextReady returns a node whose incoming edges are all pending, or nil. Nodes that lead to a trap come first.
func (js jumps) nextReady(within scope) *node {
	var first *node
	for _, j := range js {
		n := j.to.node
		if n == nil || n.parent != within.loop || n == within.except || first != nil && !n.noReturn {
			continue
		}
		arrived := j.edges
		if len(n.entries) > 1 {
			arrived = js.edgesInto(n)
		}
		if arrived == n.edges && n.noReturn {
			return n
		} else if arrived == n.edges {
			first = n
		}
	}
	return first
}

func (js jumps) edgesInto(n *node) (count int) {
	for _, j := range js {
		if j.to.node == n {
			count += j.edges
		}
	}
	return count
}

func (js jumps) allNoReturn() bool {
	return !slices.ContainsFunc(js, func(j jump) bool { return j.to.node == nil || !j.to.node.noReturn })
}

func (js jumps) partition(match func(jump) bool) (matching, others jumps) {
	for _, j := range js {
		if match(j) {
			matching = append(matching, j)
		} else {
			others = append(others, j)
		}
	}
	return matching, others
}

// into tells the jumps to a node from the rest.
func (js jumps) into(n *node) (arriving, others jumps) {
	return js.partition(func(j jump) bool { return j.to.node == n })
}

func (js jumps) anyTaken(b *parallel.Builder) *parallel.Value {
	taken := js[0].taken
	for _, j := range js[1:] {
		taken = b.Binary(parallel.OpOr, taken, j.taken)
	}
	return taken
}

func (js jumps) byTarget() map[*target]jump {
	index := make(map[*target]jump, len(js))
	for _, j := range js {
		index[j.to] = j
	}
	return index
}

// join returns the jumps that are pending after an if, given those at the end of each arm and those that the else arm
// began with.
func join(op *parallel.Op, fromThen, fromElse, beforeElse jumps) jumps {
	var joined jumps
	never := parallel.Bool(false)
	onlyElse, before := fromElse.byTarget(), beforeElse.byTarget()
	for _, j := range fromThen {
		other, both := onlyElse[j.to]
		if !both {
			j.taken = choose(op, j.taken, never)
			joined = append(joined, j)
			continue
		}
		delete(onlyElse, j.to)
		j.edges += other.edges
		j.taken = choose(op, j.taken, other.taken)
		j.args = slices.Clone(j.args)
		for i, arg := range j.args {
			j.args[i] = choose(op, arg, other.args[i])
		}
		joined = append(joined, j)
	}
	for _, j := range fromElse {
		if _, ok := onlyElse[j.to]; !ok {
			continue
		}
		if old, ok := before[j.to]; ok && old.edges == j.edges {
			j.taken = old.taken // the if has no bearing on it
		} else {
			j.taken = choose(op, never, j.taken)
		}
		joined = append(joined, j)
	}
	return joined
}

// choose returns a value that is x after the then arm of an if, and y after its else arm.
func choose(op *parallel.Op, x, y *parallel.Value) *parallel.Value {
	switch {
	case x.Same(y) || y.IsUndef():
		return x
	case x.IsUndef():
		return y
	case x.Type == parallel.I1 && x.IsInt(-1) && y.IsInt(0):
		return op.Cond()
	case x.Type == parallel.I1 && x.IsInt(0) && y.IsInt(-1):
		return Negate(parallel.Before(op), op.Cond())
	}
	op.Then().Terminator().AddArg(x)
	op.Else().Terminator().AddArg(y)
	return op.AddResult(x.Type)
}

var opposites = map[parallel.Kind]parallel.Kind{
	parallel.EQ: parallel.NE, parallel.NE: parallel.EQ,
	parallel.SLT: parallel.SGE, parallel.SGE: parallel.SLT, parallel.SLE: parallel.SGT, parallel.SGT: parallel.SLE,
	parallel.ULT: parallel.UGE, parallel.UGE: parallel.ULT, parallel.ULE: parallel.UGT, parallel.UGT: parallel.ULE,
}

// Negate returns the opposite of an i1, as a comparison if it is one, so that later passes see bounds.
func Negate(b *parallel.Builder, cond *parallel.Value) *parallel.Value {
	if compare := cond.DefinedBy(parallel.OpICmp); compare != nil && compare.Parent() == b.Region() {
		return b.ICmp(opposites[compare.Kind], compare.Arg(0), compare.Arg(1))
	}
	if not := cond.DefinedBy(parallel.OpXor); not != nil && not.Arg(1).IsInt(-1) {
		return not.Arg(0)
	}
	return b.Not(cond)
}
