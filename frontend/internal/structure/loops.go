package structure

import "slices"

// node is a block or a loop: something that is placed as a whole.
type node struct {
	parent   *node // the innermost loop around it, or nil
	edges    int   // how many edges lead into it from outside
	noReturn bool  // whether every path from it soon ends in a trap
	block    int   // of a node that is no loop

	entries []int // the blocks of a loop that are reached from outside it
	// tail, if set, is the member that starts the part of a loop that has no exits, and that every trip ends with.
	tail *node
}

func (n *node) isLoop() bool { return len(n.entries) > 0 }

// target is where a jump goes: into a node, back to an entry of a loop, or out of the function.
type target struct {
	block   int
	node    *node
	repeats *node
}

// forest is the nesting of a graph's loops. Its slices have an element for each block.
type forest struct {
	blocks   []Block
	preds    [][]int
	noReturn []bool
	inside   []*node // the innermost loop around the block

	// The target for an edge to the block. An entry of a loop has two more: one for edges from inside the loop, and one
	// for the start of a trip.
	entering, repeating, starting []*target
	returning                     *target
}

func findLoops(blocks []Block) *forest {
	count := len(blocks)
	f := &forest{
		blocks: blocks, preds: make([][]int, count), noReturn: make([]bool, count), inside: make([]*node, count),
		entering: make([]*target, count), repeating: make([]*target, count), starting: make([]*target, count),
		returning: &target{block: Return},
	}
	components := f.components(nil, []int{0})
	for _, component := range slices.Backward(components) {
		for _, block := range component {
			for _, succ := range blocks[block].Succs {
				if succ != Return {
					f.preds[succ] = append(f.preds[succ], block)
				}
			}
			f.noReturn[block] = !slices.ContainsFunc(blocks[block].Succs, func(succ int) bool {
				return succ == Return || !f.noReturn[succ]
			})
		}
	}
	f.nest(nil, components)
	return f
}

func (f *forest) target(from, to int) *target {
	switch {
	case to == Return:
		return f.returning
	case f.repeating[to] != nil && f.contains(f.repeating[to].repeats, from):
		return f.repeating[to]
	}
	return f.entering[to]
}

func (f *forest) contains(loop *node, block int) bool {
	around := f.inside[block]
	for around != nil && around != loop {
		around = around.parent
	}
	return around == loop
}

// stays reports whether an edge to the block goes on within the same trip of a loop whose members are not nested yet.
func (f *forest) stays(loop *node, block int) bool {
	return block != Return && f.inside[block] == loop && f.repeating[block] == nil
}

// components returns the strongly connected components of a loop's body without its back edges, in topological order.
// It is Tarjan's algorithm.
func (f *forest) components(loop *node, roots []int) [][]int {
	const finished = int(^uint(0) >> 1)
	var found [][]int
	var stack []int
	position := map[int]int{}
	var visit func(block int) int
	visit = func(block int) int {
		if at, seen := position[block]; seen {
			return at
		}
		own := len(stack)
		position[block], stack = own, append(stack, block)
		lowest := own
		for _, succ := range f.blocks[block].Succs {
			if f.stays(loop, succ) {
				lowest = min(lowest, visit(succ))
			}
		}
		if lowest < own {
			return lowest
		}
		for _, member := range stack[own:] {
			position[member] = finished
		}
		found, stack = append(found, slices.Clone(stack[own:])), stack[:own]
		return finished
	}
	for _, root := range roots {
		visit(root)
	}
	slices.Reverse(found)
	return found
}

func (f *forest) isCycle(loop *node, component []int) bool {
	first := component[0]
	return len(component) > 1 || f.stays(loop, first) && slices.Contains(f.blocks[first].Succs, first)
}

// nest makes the nodes of one loop's body, or of the function, and then those of the loops in it.
func (f *forest) nest(parent *node, components [][]int) {
	var loops []*node
	sideExits := map[*node]*exitPolicy{}
	for _, component := range components {
		if adopter := f.soleSource(parent, component); adopter != nil && sideExits[adopter].adopts(f, component) {
			for _, block := range component {
				f.inside[block] = adopter
			}
		} else if f.isCycle(parent, component) {
			loop := f.newLoop(parent, component)
			loops, sideExits[loop] = append(loops, loop), f.newExitPolicy(loop, component)
		} else {
			f.newBlockNode(parent, component[0])
		}
	}
	for _, loop := range loops {
		body := f.components(loop, loop.entries)
		tail := f.findTail(loop, body)
		f.nest(loop, body)
		if tail != Return && f.entering[tail].node.parent == loop {
			loop.tail = f.entering[tail].node
		}
	}
}

func (f *forest) newBlockNode(parent *node, block int) {
	to := &target{block: block, node: &node{parent: parent, block: block, noReturn: f.noReturn[block]}}
	if f.repeating[block] != nil {
		f.starting[block] = to
		return
	}
	to.node.edges = len(f.preds[block])
	f.entering[block] = to
}

func (f *forest) newLoop(parent *node, component []int) *node {
	loop := &node{parent: parent}
	for _, block := range component {
		f.inside[block] = loop
	}
	for _, block := range component {
		before := loop.edges
		for _, pred := range f.preds[block] {
			if f.inside[pred] != loop {
				loop.edges++
			}
		}
		if loop.edges > before {
			loop.entries = append(loop.entries, block)
			f.entering[block] = &target{block: block, node: loop}
			f.repeating[block] = &target{block: block, repeats: loop}
		}
	}
	return loop
}

// findTail returns the block that starts a loop's tail, or Return if it has none.
func (f *forest) findTail(loop *node, body [][]int) int {
	inHead := f.blocksBeforeExits(loop, body)
	tail := Return
	for block := range inHead {
		for _, succ := range f.blocks[block].Succs {
			switch {
			case succ == Return || f.inside[succ] != loop:
			case f.repeating[succ] != nil:
				return Return
			case inHead[succ]:
			case tail != Return && tail != succ:
				return Return
			default:
				tail = succ
			}
		}
	}
	if slices.ContainsFunc(loop.entries, func(entry int) bool { return !inHead[entry] }) {
		return Return
	}
	return tail
}

// blocksBeforeExits returns the blocks from which the same trip can leave the loop, with the traps that only they reach.
func (f *forest) blocksBeforeExits(loop *node, body [][]int) map[int]bool {
	found := map[int]bool{}
	leaves := func(block int) bool {
		return slices.ContainsFunc(f.blocks[block].Succs, func(succ int) bool {
			return succ == Return || f.inside[succ] != loop || found[succ] && f.repeating[succ] == nil
		})
	}
	for _, component := range slices.Backward(body) {
		if slices.ContainsFunc(component, leaves) {
			for _, block := range component {
				found[block] = true
			}
		}
	}
	for _, component := range body {
		block := component[0]
		if f.noReturn[block] && !slices.ContainsFunc(f.preds[block], func(pred int) bool { return !found[pred] }) {
			found[block] = true
		}
	}
	return found
}
