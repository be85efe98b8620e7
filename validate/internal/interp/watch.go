package interp

import "gpu2cpu/parallel"

// Write says who stored to a byte.
type Write struct {
	Pos           parallel.Pos
	Block, Thread [3]int
}

type watch struct {
	address uint64
	tell    func(Write)
}

// Watch has each write to a byte told, in code that is not yet vectorised.
func (m *Machine) Watch(address uint64, tell func(Write)) {
	m.watches = append(m.watches, watch{address, tell})
}

func (t *thread) wrote(address, size uint64) {
	for _, w := range t.watches {
		if w.address-address < size {
			w.tell(Write{t.current.Pos, t.blockIdx, t.index})
		}
	}
}
