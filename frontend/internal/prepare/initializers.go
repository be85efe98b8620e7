package prepare

import (
	"fmt"
	"strings"

	"gpu2cpu/frontend/internal/llvm"
)

// Clang fills a local struct or array by copying a constant. The address of a shared or managed variable cannot be part
// of one here, so the addresses of all variables are stored after the copy.

type addressAt struct {
	offset int64
	value  *llvm.Value
}

func storeAddressesAfterCopies(e *llvm.Editor, m *llvm.Module) {
	variables := map[string]bool{}
	for _, g := range m.Globals {
		variables[g.Name] = g.AddrSpace == llvm.SharedAddrSpace || g.ExternallyInitialized
	}
	addresses := map[string][]addressAt{}
	for _, g := range m.Globals {
		if strings.HasPrefix(g.Name, "__const.") && g.Init != nil {
			addresses[g.Name] = addressesIn(g.Init, 0, variables)
			for _, address := range addresses[g.Name] {
				e.Replace(address.value.Span, "zeroinitializer")
			}
		}
	}
	for _, f := range m.Funcs {
		for in := range f.Instrs() {
			if !strings.HasPrefix(in.CalleeName(), "llvm.memcpy.") {
				continue
			}
			constant, _, _ := in.Args[1].Address()
			for _, address := range addresses[constant] {
				member := fmt.Sprintf("%%address.%d.%d", in.Span.Start, address.offset)
				e.InsertAfter(in, "%s = getelementptr i8, ptr %s, i64 %d", member, m.Text(in.Args[0].Span), address.offset)
				e.InsertAfter(in, "store %s %s, ptr %s, align %d%s", address.value.Type, m.Text(address.value.Span), member,
					alignmentAt(max(in.Args[0].Align, 1), address.offset), in.DebugSuffix())
			}
		}
	}
}

func addressesIn(v *llvm.Value, offset int64, variables map[string]bool) (found []addressAt) {
	if symbol, _, ok := v.Address(); ok && variables[symbol] {
		return []addressAt{{offset, v}}
	}
	if v.Kind == llvm.Aggregate {
		for i, element := range v.Elems {
			_, at := v.Type.Member(int64(i))
			found = append(found, addressesIn(element, offset+at, variables)...)
		}
	}
	return found
}

func alignmentAt(base, offset int64) int64 { return (base | offset) & -(base | offset) }
