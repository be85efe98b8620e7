package parallel

import "iter"

// Region is a sequence of ops that ends in a terminator. Its ops may use any value defined before them in it or in
// an enclosing region.
type Region struct {
	args        []*Value
	owner       *Op
	first, last *Op
}

// Args returns the values that the region is entered with.
func (r *Region) Args() []*Value { return r.args }

// AddArg appends an argument.
func (r *Region) AddArg(t Type) *Value {
	v := &Value{Type: t, region: r, index: len(r.args)}
	r.args = append(r.args, v)
	return v
}

// removeArg deletes an argument that has no uses.
func (r *Region) removeArg(index int) { r.args = removeValue(r.args, index) }

// Owner returns the op that r belongs to, or nil for a function's body.
func (r *Region) Owner() *Op { return r.owner }

// First returns the first op, or nil.
func (r *Region) First() *Op { return r.first }

// Terminator returns the last op.
func (r *Region) Terminator() *Op { return r.last }

// IsEmpty reports whether r holds nothing but its terminator.
func (r *Region) IsEmpty() bool { return r.first == r.last }

// Ops visits r's own ops in order. The loop may erase or move the current op; what it inserts next to that op is
// not visited.
func (r *Region) Ops() iter.Seq[*Op] {
	return func(yield func(*Op) bool) {
		for op := r.first; op != nil; {
			next := op.next
			if !yield(op) {
				return
			}
			op = next
		}
	}
}

// Walk visits every op in r at any depth, each before those nested in it. The loop may edit as under Ops.
func (r *Region) Walk() iter.Seq[*Op] {
	return func(yield func(*Op) bool) { r.walk(yield) }
}

// Walk visits op and then every op nested in it.
func (op *Op) Walk() iter.Seq[*Op] {
	return func(yield func(*Op) bool) { op.walk(yield) }
}

func (r *Region) walk(yield func(*Op) bool) bool {
	for op := range r.Ops() {
		if !op.walk(yield) {
			return false
		}
	}
	return true
}

func (op *Op) walk(yield func(*Op) bool) bool {
	if !yield(op) {
		return false
	}
	for _, r := range op.regions {
		if op.parent != nil && !r.walk(yield) {
			return false
		}
	}
	return true
}

// Find returns the first op in r, at any depth, that satisfies match, or nil.
func (r *Region) Find(match func(*Op) bool) *Op {
	for op := range r.Walk() {
		if match(op) {
			return op
		}
	}
	return nil
}

// Collect returns the ops in r, at any depth, that satisfy match, so that they can be rewritten at leisure.
func (r *Region) Collect(match func(*Op) bool) []*Op {
	var ops []*Op
	for op := range r.Walk() {
		if match(op) {
			ops = append(ops, op)
		}
	}
	return ops
}

// Is returns a test for an opcode.
func Is(code Opcode) func(*Op) bool {
	return func(op *Op) bool { return op.Code == code }
}

// Size counts the ops in r, at any depth.
func (r *Region) Size() int {
	n := 0
	for range r.Walk() {
		n++
	}
	return n
}

// insert puts op before the given op of r, or at the end if that is nil.
func (r *Region) insert(op, before *Op) {
	op.parent, op.next = r, before
	if before != nil {
		op.prev, before.prev = before.prev, op
	} else {
		op.prev, r.last = r.last, op
	}
	if op.prev != nil {
		op.prev.next = op
	} else {
		r.first = op
	}
}
