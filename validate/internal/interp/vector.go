package interp

import "gpu2cpu/parallel"

// compute runs a pure op that moves values between lanes, or works on more than 64 bits.
func (t *thread) compute(in *instruction) {
	result := in.results[0]
	switch in.Code {
	case parallel.OpBitcast:
		t.bitcast(result, in.args[0])
	case parallel.OpExtract:
		t.assign(result, t.namedLane(in.args[0], in.args[1]))
	case parallel.OpInsert:
		t.assign(result, in.args[0])
		t.assign(t.namedLane(result, in.args[2]), in.args[1])
	case parallel.OpCompress:
		t.compress(result, in.args[0], in.args[1])
	case parallel.OpReduce:
		t.reduce(in)
	default:
		for i := range result.lanes() {
			t.computeLane(in, result.lane(i), i)
		}
	}
}

func (t *thread) computeLane(in *instruction, result operand, i int) {
	switch in.Code {
	case parallel.OpIota:
		t.set(result, uint64(i)&ones(result.Bits))
	case parallel.OpSplat:
		t.assign(result, in.args[0])
	case parallel.OpSelect:
		t.assign(result, in.args[2-t.get(in.args[0].lane(i))].lane(i))
	case parallel.OpShuffle:
		from, length := in.Lanes[i], in.args[0].Lanes
		t.assign(result, in.args[from/length].lane(from%length))
	case parallel.OpPermute:
		t.assign(result, in.args[0].lane(int(t.get(in.args[1].lane(i)))%in.args[0].Lanes))
	default:
		t.setWide(result, t.computeWide(in, in.args[0].lane(i), in.args[len(in.args)-1].lane(i)))
	}
}

func (t *thread) namedLane(vector, index operand) operand {
	if t.get(index) >= uint64(vector.Lanes) {
		t.fail(Undefined, "a vector of %d has no lane %d", vector.Lanes, t.signed(index))
	}
	return vector.lane(int(t.get(index)))
}

func (t *thread) bitcast(to, from operand) {
	if to.Bits == from.Bits {
		t.assign(to, from)
		return
	}
	clear(t.words(to))
	for i := range to.Bits * to.lanes() {
		source, target := i%from.Bits, i%to.Bits
		b := t.words(from.lane(i / from.Bits))[source/64] >> (source % 64) & 1
		t.words(to.lane(i / to.Bits))[target/64] |= b << (target % 64)
	}
}

func (t *thread) compress(to, from, mask operand) {
	clear(t.words(to))
	kept := 0
	for i := range from.Lanes {
		if t.get(mask.lane(i)) != 0 {
			t.assign(to.lane(kept), from.lane(i))
			kept++
		}
	}
}

func (t *thread) reduce(in *instruction) {
	vector, result := in.args[0], in.results[0]
	if vector.isWide() {
		t.fail(NotModelled, "a reduce of %s", in.Arg(0).Type)
	}
	total := t.get(vector.lane(0))
	for i := 1; i < vector.Lanes; i++ {
		total = combine(in.Kind, result.Bits, total, t.get(vector.lane(i)))
	}
	t.set(result, total)
}
