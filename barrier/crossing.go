package barrier

import "gpu2cpu/parallel"

// maxRecomputed bounds the ops that go into recomputing one value.
const maxRecomputed = 32

// Crossing plans for the values that one segment of a thread loop computes and another uses.
type Crossing struct {
	Segments Segments
	// Available reports whether a value can be used in any segment as it is.
	Available func(*parallel.Value) bool
	// Reloadable reports whether a load may be repeated later; it must prove that nothing writes the memory.
	Reloadable func(load *parallel.Op) bool

	weight map[*parallel.Value]int
}

// Stored returns the values to keep in memory, in the order of the text. Every other value that crosses can be
// recomputed from those and from available values.
//
// The choice is a minimum cut, by bytes, between the values that cannot be recomputed and the uses that cross
// (Moses et al., PPoPP 2023). Among equal cuts it takes the one that recomputes least.
func (c *Crossing) Stored() []*parallel.Value {
	c.weight = map[*parallel.Value]int{}
	var defined []*parallel.Value
	for _, segment := range c.Segments.All {
		for _, op := range segment.Ops {
			for _, v := range op.Results() {
				c.weigh(v)
				defined = append(defined, v)
			}
		}
	}
	// The flow runs backwards, from the uses, so that the cut found is the one nearest to them.
	graph := newNetwork()
	nodes := map[*parallel.Value]int{}
	var node func(v *parallel.Value) int
	node = func(v *parallel.Value) int {
		if in, ok := nodes[v]; ok {
			return in
		}
		in, out := graph.addNode(), graph.addNode()
		nodes[v] = in
		graph.addEdge(in, out, max(v.Type.Bits/8, 1))
		if _, recomputable := c.weight[v]; !recomputable {
			graph.addEdge(out, sink, unlimited)
			return in
		}
		for _, arg := range v.Def().Args() {
			if c.needsPlan(arg) {
				graph.addEdge(out, node(arg), unlimited)
			}
		}
		return in
	}
	for _, v := range defined {
		if c.needsPlan(v) && c.crosses(v) {
			graph.addEdge(source, node(v), unlimited)
		}
	}
	reached := graph.minCut()
	var stored []*parallel.Value
	for _, v := range defined {
		if in, ok := nodes[v]; ok && reached[in] && !reached[in+1] {
			stored = append(stored, v)
		}
	}
	return stored
}

func (c *Crossing) needsPlan(v *parallel.Value) bool {
	return c.Segments.Home(v) != nil && !c.Available(v)
}

func (c *Crossing) crosses(v *parallel.Value) bool {
	for _, use := range v.Uses() {
		if c.Segments.Of[use.Op] != c.Segments.Home(v) {
			return true
		}
	}
	return false
}

// weigh records how many ops it takes to recompute v, if that is allowed and cheap.
func (c *Crossing) weigh(v *parallel.Value) {
	op := v.Def()
	switch op.Code {
	case parallel.OpMath, parallel.OpFDiv:
		return
	case parallel.OpLoad:
		if !c.Reloadable(op) {
			return
		}
	default:
		if !op.IsPure() {
			return
		}
	}
	weight := 1
	for _, arg := range op.Args() {
		weight += c.weight[arg]
	}
	if weight <= maxRecomputed {
		c.weight[v] = weight
	}
}
