package facts

import "gpu2cpu/parallel"

// BaseOf splits an address into a base and a constant number of bytes.
func BaseOf(addr *parallel.Value) (base *parallel.Value, bytes int64) {
	for op := addr.DefinedBy(parallel.OpOffset); op != nil; op = addr.DefinedBy(parallel.OpOffset) {
		n, constant := op.Arg(1).Int()
		if !constant {
			break
		}
		addr, bytes = op.Arg(0), bytes+n*op.Scale
	}
	return addr, bytes
}

// RootOf returns the pointer that an address is offset from.
func RootOf(addr *parallel.Value) *parallel.Value {
	for addr.DefinedBy(parallel.OpOffset) != nil {
		addr = addr.Def().Arg(0)
	}
	return addr
}

// Uses lists what is done with the memory at an allocation.
type Uses struct {
	Offsets  []*parallel.Op // each before those that use it
	Accesses []*parallel.Op
	// Escapes says that a pointer into it is used in some other way, so that the lists are not complete.
	Escapes bool
}

// UsesOf traces an allocation's pointer through offsets to the accesses that use it.
func UsesOf(pointer *parallel.Value) Uses {
	var uses Uses
	for queue := []*parallel.Value{pointer}; len(queue) > 0; queue = queue[1:] {
		for _, use := range queue[0].Uses() {
			switch op := use.Op; {
			case op.Code == parallel.OpOffset:
				uses.Offsets = append(uses.Offsets, op)
				queue = append(queue, op.Result())
			case op.Code == parallel.OpCopy, use.Slot == 0 && takesAddress(op.Code):
				uses.Accesses = append(uses.Accesses, op)
			default:
				uses.Escapes = true
			}
		}
	}
	return uses
}

func takesAddress(code parallel.Opcode) bool {
	return code == parallel.OpLoad || code == parallel.OpStore || code == parallel.OpFill ||
		code == parallel.OpReadTile || code == parallel.OpWriteTile || code == parallel.OpAtomic || code == parallel.OpCAS
}
