package interp

import "gpu2cpu/parallel"

// function is a Func whose values have been given registers.
type function struct {
	body      *region
	registers []uint64 // as a call starts: constants, and junk for undef
	scratch   []*parallel.Op
}

type region struct {
	args    []operand
	ops     []instruction // without the terminator
	end     *parallel.Op
	cond    operand // of a condition
	yielded []operand
	// waits says that something in the region, at any depth, may have to wait for another thread.
	waits bool
	// observes says the same of seeing another thread's writes.
	observes bool
}

type instruction struct {
	*parallel.Op
	args, results []operand
	regions       []*region
	order         int      // rises in program order
	lanewise      laneFunc // set for an op that works lane by lane on at most 64 bits
}

// operand is where a value lives: one register for each lane, or two, low half first, above 64 bits.
// The bits above the type's width are zero.
type operand struct {
	Bits, Lanes int // as in its type
	first, end  int
}

func (o operand) lanes() int     { return max(o.Lanes, 1) }
func (o operand) isVector() bool { return o.Lanes > 0 }
func (o operand) isWide() bool   { return o.Bits > 64 }

// lane returns one lane of a vector. A scalar is the same in every lane.
func (o operand) lane(i int) operand {
	if !o.isVector() {
		return o
	}
	words := 1 + int(bit(o.isWide()))
	return operand{o.Bits, 0, o.first + i*words, o.first + (i+1)*words}
}

type decoder struct {
	*Machine
	f      *function
	places map[*parallel.Value]operand
}

func (m *Machine) decode(f *parallel.Func) *function {
	if m.decoded[f] == nil {
		d := decoder{m, &function{}, map[*parallel.Value]operand{}}
		d.f.body = d.region(f.Body)
		m.decoded[f] = d.f
	}
	return m.decoded[f]
}

func (d *decoder) region(source *parallel.Region) *region {
	count := 0
	for range source.Ops() {
		count++
	}
	r := &region{args: d.operands(source.Args()), ops: make([]instruction, 0, count), end: source.Terminator()}
	for op := source.First(); op != r.end; op = op.Next() {
		in := instruction{Op: op, args: d.operands(op.Args()), results: d.operands(op.Results())}
		d.opCount++
		in.order, in.lanewise = d.opCount, d.laneFunc(op)
		for _, source := range op.Regions() {
			nested := d.region(source)
			in.regions = append(in.regions, nested)
			r.waits, r.observes = r.waits || nested.waits || op.IsLoop() && nested.observes, r.observes || nested.observes
		}
		if op.Code == parallel.OpScratch {
			d.f.scratch = append(d.f.scratch, op)
		}
		r.waits, r.observes = r.waits || mayWait(op), r.observes || observes(op)
		r.ops = append(r.ops, in)
	}
	r.yielded = d.operands(source.Yielded())
	if r.end.Code == parallel.OpCondition {
		r.cond = d.operand(r.end.Cond())
	}
	return r
}

func mayWait(op *parallel.Op) bool {
	switch op.Code {
	case parallel.OpBarrier, parallel.OpWarp, parallel.OpCall, parallel.OpCallIndirect, parallel.OpRuntime:
		return true
	}
	return op.Flags.Has(parallel.Volatile | parallel.Polls)
}

func (d *decoder) operands(values []*parallel.Value) []operand {
	operands := make([]operand, len(values))
	for i, v := range values {
		operands[i] = d.operand(v)
	}
	return operands
}

func (d *decoder) operand(v *parallel.Value) operand {
	if place, ok := d.places[v]; ok {
		return place
	}
	place := operand{Bits: v.Type.Bits, Lanes: v.Type.Lanes, first: len(d.f.registers)}
	for range place.lanes() {
		low, high := v.Bits(), uint64(int64(v.Bits())>>63)
		if v.IsUndef() {
			low, high = d.random.Uint64(), d.random.Uint64()
		}
		d.f.registers = append(d.f.registers, low&ones(place.Bits))
		if place.isWide() {
			d.f.registers = append(d.f.registers, high&ones(place.Bits-64))
		}
	}
	place.end = len(d.f.registers)
	if !v.IsLiteral() {
		d.places[v] = place
	}
	return place
}
