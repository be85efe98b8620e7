// Package structure turns any control-flow graph into nested if and while ops, without copying a block.
//
// It follows the threads through the graph. At each point of the output they are on their way to some blocks: these
// are the pending jumps, each with an i1 flag that says which threads take it. A block is placed as soon as all of its
// incoming edges are pending in one region: inline if no other jump is pending, else under its flag. So threads meet
// again at the first block that they all pass through.
//
// Each strongly connected component becomes one while, which carries a flag for each entry if it has several.
// Values are used wherever they are needed, and a last step passes them out of the regions that define them.
package structure

import (
	"slices"

	"gpu2cpu/parallel"
)

// Block is a node of the graph. Its edges pass values to its parameters, which stand for phis.
type Block struct {
	// Succs lists distinct blocks, or Return. A block without any must end in a trap.
	Succs  []int
	Params []parallel.Type
	// Synchronises says that the block may wait for other threads.
	Synchronises bool
}

// Return is the successor that leaves the function. Its parameters are the results.
const Return = -1

// Edge is what a block does about one successor.
type Edge struct {
	Taken *parallel.Value // an i1 that is true for exactly one of the block's edges
	Args  []*parallel.Value
}

// Graph is a function's control flow. It starts at block 0, which has no predecessors.
type Graph struct {
	Blocks  []Block
	Results []parallel.Type
	// Fill creates the ops of a block and returns an edge for each successor, leaving b.Pos at the branch. It is called
	// once for each reachable block, after those that dominate it, and may use their values.
	Fill func(b *parallel.Builder, block int, params []*parallel.Value) []Edge
}

// Build fills the region that b appends to, up to and including the yield of the graph's results.
// Pure ops that nothing uses are left out.
func Build(b *parallel.Builder, g *Graph) {
	s := &structuriser{graph: g, forest: findLoops(g.Blocks)}
	results := undefs(g.Results)
	if left := s.drain(b, scope{}, jumps{start(s.entering[0], b.Pos)}); len(left) > 0 {
		results = left[0].args
	}
	b.Yield(results...)
	prune(b.Region())
	passOutward(b.Region())
}

type structuriser struct {
	graph *Graph
	*forest
}

// scope says which nodes may be placed in a region.
type scope struct {
	loop   *node // only its own members
	except *node
}

// drain places every node that it can, and returns the jumps that are left.
func (s *structuriser) drain(b *parallel.Builder, within scope, pending jumps) jumps {
	for {
		pending = pending.settled()
		n := pending.nextReady(within)
		if n == nil {
			return pending
		}
		if arriving, others := pending.into(n); len(others) == 0 {
			pending = s.place(b, n, arriving)
		} else {
			pending = s.branch(b, within, n, arriving, others)
		}
	}
}

// branch places n in an if. The other arm takes what the other jumps lead to.
func (s *structuriser) branch(b *parallel.Builder, within scope, n *node, arriving, others jumps) jumps {
	b.Pos = arriving[0].pos
	op := b.Op(parallel.OpIf, parallel.Attrs{}, nil, arriving.anyTaken(b))
	then, otherwise := parallel.AtEnd(op.AddRegion(), b.Pos), parallel.AtEnd(op.AddRegion(), b.Pos)

	// A path that only traps is no reason to nest the rest of the function.
	fromThen, fromElse := s.place(then, n, arriving.settled()), others
	switch {
	case n.noReturn:
		op.Flags = parallel.Unlikely
		fromThen = s.drain(then, within, fromThen)
	case !others.allNoReturn():
		fromThen = s.drain(then, within, fromThen)
		fromElse = s.drain(otherwise, within, others)
	}
	then.Yield()
	otherwise.Yield()
	return join(op, fromThen.settled(), fromElse.settled(), others)
}

// place creates the ops of one block or loop, and returns the jumps out of it.
func (s *structuriser) place(b *parallel.Builder, n *node, arriving jumps) jumps {
	if n.isLoop() {
		return s.placeLoop(b, n, arriving)
	}
	b.Pos = arriving[0].pos
	var leaving jumps
	for i, edge := range s.graph.Fill(b, n.block, arriving[0].args) {
		to := s.target(n.block, s.graph.Blocks[n.block].Succs[i])
		leaving = append(leaving, jump{to: to, edges: 1, taken: edge.Taken, args: edge.Args, pos: b.Pos})
	}
	return leaving
}

func (s *structuriser) placeLoop(b *parallel.Builder, loop *node, arriving jumps) jumps {
	op := b.Op(parallel.OpWhile, parallel.Attrs{}, nil, s.carried(loop, arriving)...)
	types := parallel.TypesOf(op.Args())
	body := parallel.AtEnd(op.AddRegion(types...), arriving[0].pos)
	pending := s.drain(body, scope{loop, loop.tail}, s.dispatch(loop, op.Carried(), body.Pos))

	if loop.tail != nil {
		staying, leaving := pending.into(loop.tail)
		op.Pos, body.Pos = staying[0].pos, staying[0].pos
		body.Condition(staying.anyTaken(body))
		tail := parallel.AtEnd(op.AddRegion(), op.Pos)
		tail.Yield(s.carried(loop, s.drain(tail, scope{loop: loop}, staying))...)
		return leaving
	}
	repeating, leaving := pending.partition(func(j jump) bool { return j.to.repeats == loop })
	op.Pos, body.Pos = repeating[0].pos, repeating[0].pos
	body.Condition(repeating.anyTaken(body), s.carried(loop, repeating)...)
	for _, t := range types {
		op.AddResult(t)
	}
	return leaving
}

// carried returns what a trip of the loop starts with, given the jumps to its entries.
func (s *structuriser) carried(loop *node, toEntries jumps) []*parallel.Value {
	var values []*parallel.Value
	for _, entry := range loop.entries {
		j := jump{taken: parallel.Bool(false), args: undefs(s.graph.Blocks[entry].Params)}
		if at := slices.IndexFunc(toEntries, func(j jump) bool { return j.to.block == entry }); at >= 0 {
			j = toEntries[at]
		}
		if len(loop.entries) > 1 {
			values = append(values, j.taken)
		}
		values = append(values, j.args...)
	}
	return values
}

// dispatch turns what carried returned back into jumps.
func (s *structuriser) dispatch(loop *node, carried []*parallel.Value, pos parallel.Pos) jumps {
	var pending jumps
	for _, entry := range loop.entries {
		j := start(s.starting[entry], pos)
		if len(loop.entries) > 1 {
			j.taken, carried = carried[0], carried[1:]
		}
		count := len(s.graph.Blocks[entry].Params)
		j.args, carried = slices.Clone(carried[:count]), carried[count:]
		pending = append(pending, j)
	}
	return pending
}

func undefs(types []parallel.Type) []*parallel.Value {
	values := make([]*parallel.Value, len(types))
	for i, t := range types {
		values[i] = parallel.Undef(t)
	}
	return values
}
