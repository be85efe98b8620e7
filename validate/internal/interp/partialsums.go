package interp

import (
	"encoding/binary"
	"slices"

	"gpu2cpu/internal/abi"
	"gpu2cpu/parallel"
)

// partialSums is a copy of an array, which is added to it when the launch ends.
type partialSums struct {
	array, sums []byte
	kind        parallel.Kind
	typ         parallel.Type
}

// startPartialSums returns the address of a gpu2cpu_partial_sums. As the runtime may, it sometimes declines.
func (m *Machine) startPartialSums(argument, sumType uint64) uint64 {
	var start, sums uint64
	p := partialSums{kind: parallel.Add, typ: abi.SumTypes[sumType]}
	if p.typ.Class == parallel.Float {
		p.kind = parallel.FAdd
	}
	if size, at := int(p.typ.ElemSize()), window(argument); 0 <= at && at < len(m.memory.objects) && m.random.IntN(4) > 0 {
		p.array = m.memory.objects[at].data
		p.sums = make([]byte, len(p.array)/size*size)
		for cell := range slices.Chunk(p.sums, size) {
			write(cell, []uint64{parallel.Identity(p.kind, p.typ).Bits()})
		}
		start, sums = argument&^ones(windowBits)+windowMiddle, m.memory.add("partial sums", p.sums)
		m.partialSums = append(m.partialSums, p)
	}
	answer := make([]byte, abi.PartialSumsSize)
	binary.LittleEndian.PutUint64(answer[abi.PartialSumsStart:], start)
	binary.LittleEndian.PutUint64(answer[abi.PartialSumsBytes:], uint64(len(p.sums)))
	binary.LittleEndian.PutUint64(answer[abi.PartialSumsSums:], sums)
	return m.memory.add("the runtime's answer", answer)
}

func (m *Machine) combinePartialSums() {
	for _, p := range m.partialSums {
		size := int(p.typ.ElemSize())
		for at := 0; at < len(p.sums); at += size {
			var cell, sum [1]uint64
			read(cell[:], p.array[at:at+size])
			read(sum[:], p.sums[at:at+size])
			write(p.array[at:at+size], []uint64{combine(p.kind, p.typ.Bits, cell[0], sum[0])})
		}
	}
	m.partialSums = nil
}
