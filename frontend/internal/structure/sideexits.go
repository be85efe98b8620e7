package structure

import "slices"

// exitPolicy decides which of the blocks that only one loop leads to are placed inside it.
//
// They are not part of its cycle, and mostly belong after it, where all threads run them at once. But a path to a trap
// would cost the loop an exit. And in
//
//	for (...) { if (done) { out[i] = x; return; } __syncthreads(); }
//
// the store has to happen before the other threads pass their next barrier.
type exitPolicy struct {
	synchronises bool
	mainExit     int // the block that the loop leads to when it runs its course
}

func (f *forest) newExitPolicy(loop *node, cycle []int) *exitPolicy {
	policy := &exitPolicy{synchronises: f.anySynchronises(cycle), mainExit: Return}
	isLatch := func(block int) bool {
		return slices.ContainsFunc(f.blocks[block].Succs, func(succ int) bool { return slices.Contains(loop.entries, succ) })
	}
	found := false
	for _, block := range cycle {
		for _, succ := range f.blocks[block].Succs {
			exits := succ == Return || f.inside[succ] != loop && !f.noReturn[succ]
			if exits && (!found || isLatch(block)) {
				policy.mainExit, found = succ, true
			}
		}
	}
	return policy
}

func (p *exitPolicy) adopts(f *forest, component []int) bool {
	return f.noReturn[component[0]] ||
		p.synchronises && !slices.Contains(component, p.mainExit) && !f.anySynchronises(component)
}

func (f *forest) anySynchronises(blocks []int) bool {
	return slices.ContainsFunc(blocks, func(block int) bool { return f.blocks[block].Synchronises })
}

// soleSource returns the loop directly in parent that all edges into a component come from, or nil.
func (f *forest) soleSource(parent *node, component []int) *node {
	members := make(map[int]bool, len(component))
	for _, block := range component {
		members[block] = true
	}
	var source *node
	for _, block := range component {
		if f.repeating[block] != nil {
			return nil
		}
		for _, pred := range f.preds[block] {
			if members[pred] {
				continue
			}
			if f.inside[pred] == parent || source != nil && f.inside[pred] != source {
				return nil
			}
			source = f.inside[pred]
		}
	}
	return source
}
