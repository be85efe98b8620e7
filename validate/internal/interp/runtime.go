package interp

import (
	"encoding/binary"
	"slices"
	"strings"

	"gpu2cpu/parallel"
)

// maxMalloc is CUDA's default size for the device heap.
const maxMalloc = 8 << 20

// callRuntime stands in for the C functions that device code may call.
func (t *thread) callRuntime(in *instruction) {
	var result uint64
	switch in.Service() {
	case parallel.Malloc:
		if size := t.get(in.args[0]); size <= maxMalloc {
			result = t.memory.add("a block from malloc", t.junk(make([]byte, size)))
		}
	case parallel.Free:
		if address := t.get(in.args[0]); address != 0 {
			t.bytesAt(address, 0, 1)
			t.memory.remove(address)
		}
	case parallel.Clock:
		result = uint64(t.steps)
	case parallel.Processors:
		result = 1
	case parallel.DynamicShared:
		result = uint64(t.launch.SharedBytes)
	case parallel.Deadlock:
		t.fail(Deadlock, "all threads wait at named barriers")
	case parallel.Printf:
		format := strings.ReplaceAll(t.stringAt(t.get(in.args[0])), "%%", "")
		result = uint64(strings.Count(format, "%"))
	case parallel.PartialSums:
		result = t.startPartialSums(t.get(in.args[0]), t.get(in.args[1]))
	case parallel.CountQueue:
		t.countQueue(t.get(in.args[0]), t.get(in.args[1]), t.get(in.args[2]), uint32(t.get(in.args[3])))
	case parallel.ReportAssert:
	case parallel.GridSync:
		t.requireOneBlock()
		t.wait(atBarrier, in)
	case parallel.WaitForBlocks:
		t.requireOneBlock()
	default:
		t.fail(NotModelled, "a call of %s", in.Symbol)
	}
	if len(in.results) > 0 {
		t.set(in.results[0], result&ones(in.results[0].Bits))
	}
}

func (m *Machine) countQueue(bins, queue uint64, length uint64, step uint32) {
	const overwritten = 16
	entries := m.bytesAt(queue, 4*(length+overwritten), 4)
	for entry := range slices.Chunk(entries[:4*length], 4) {
		bin := m.bytesAt(bins+4*uint64(int32(binary.LittleEndian.Uint32(entry))), 4, 4)
		binary.LittleEndian.PutUint32(bin, binary.LittleEndian.Uint32(bin)+step)
	}
	m.junk(entries)
}

func (m *Machine) requireOneBlock() {
	if !m.options.Cooperative || volume(m.launch.Grid) > 1 {
		m.fail(NotModelled, "a grid-wide barrier")
	}
}

func (m *Machine) stringAt(address uint64) string {
	var text []byte
	for ; m.bytesAt(address, 1, 1)[0] != 0; address++ {
		text = append(text, m.bytesAt(address, 1, 1)...)
	}
	return string(text)
}
