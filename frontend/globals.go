package frontend

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// dynamicSharedAlign is what programs may assume of dynamic shared memory, whatever type they declare it with.
const dynamicSharedAlign = 16

func (m *moduleImporter) importGlobal(g *llvm.Global, user parallel.Pos) *parallel.Global {
	if imported := m.importedGlobals[g.Name]; imported != nil {
		return imported
	}
	imported := &parallel.Global{
		Name: g.Name, Space: spaceOf(g), Size: g.Type.Size, Align: cmp.Or(g.Align, g.Type.Align),
		Internal: !g.ExternallyInitialized, Managed: m.managed[g.Name],
	}
	switch {
	case g.IsDynamicShared() && m.dynamicShared != nil:
		m.dynamicShared.Align = max(m.dynamicShared.Align, imported.Align)
		return m.dynamicShared
	case g.IsDynamicShared():
		imported.Dynamic, imported.Size, imported.Align = true, 0, max(imported.Align, dynamicSharedAlign)
		m.dynamicShared = imported
	case g.Init == nil:
		panic(undefined(user, "variable", g.Name))
	}
	m.importedGlobals[g.Name] = imported
	if !imported.Internal {
		imported.Source = m.types.describeVariable(g)
	}
	if imported.Space != parallel.SharedSpace {
		m.initialise(imported, 0, g.Init, user)
	}
	return imported
}

func spaceOf(g *llvm.Global) parallel.Space {
	switch {
	case g.AddrSpace == llvm.SharedAddrSpace:
		return parallel.SharedSpace
	case g.AddrSpace == llvm.ConstantAddrSpace, g.Constant && !g.ExternallyInitialized:
		return parallel.ConstantSpace
	}
	return parallel.GlobalSpace
}

// initialise puts a constant into a variable's initial value. Offsets rise from call to call.
func (m *moduleImporter) initialise(g *parallel.Global, offset int64, v *llvm.Value, user parallel.Pos) {
	switch v.Kind {
	case llvm.Zero, llvm.Undef:
	case llvm.Bytes:
		setInit(g, offset, []byte(v.Name))
	case llvm.Number:
		data := v.Bits.Bytes()
		slices.Reverse(data)
		setInit(g, offset, data)
	case llvm.Aggregate, llvm.Splat:
		for i := range max(v.Type.Len, int64(len(v.Elems))) {
			_, at := v.Type.Member(i)
			m.initialise(g, offset+at, v.Elems[i%int64(len(v.Elems))], user)
		}
	default:
		symbol, addend, ok := v.Address()
		if target := m.globals[symbol]; !ok || v.Type.Size != 8 || target != nil && target.AddrSpace == llvm.SharedAddrSpace {
			panic(diag.Errorf(user, "the initial value of %s is not supported", readable(g.Name)))
		}
		if symbol == "" {
			setInit(g, offset, binary.LittleEndian.AppendUint64(nil, uint64(addend)))
		} else {
			g.Relocs = append(g.Relocs, parallel.Reloc{Offset: offset, Symbol: m.refer(symbol, user), Addend: addend})
		}
	}
}

func setInit(g *parallel.Global, offset int64, data []byte) {
	if data = bytes.TrimRight(data, "\x00"); len(data) > 0 {
		g.Init = append(append(g.Init, make([]byte, offset-int64(len(g.Init)))...), data...)
	}
}

// constantString returns the C string that a constant points to.
func (m *moduleImporter) constantString(v *llvm.Value) (string, bool) {
	symbol, addend, ok := v.Address()
	g := m.globals[symbol]
	if !ok || addend != 0 || g == nil || g.Init == nil || g.Init.Kind != llvm.Bytes {
		return "", false
	}
	return strings.TrimSuffix(g.Init.Name, "\x00"), true
}

// annotated returns the symbols that were declared with __attribute__((annotate(text))).
func (m *moduleImporter) annotated(text string) map[string]bool {
	symbols := map[string]bool{}
	if table := m.globals["llvm.global.annotations"]; table != nil {
		for _, row := range table.Init.Elems {
			if annotation, _ := m.constantString(row.Elems[1]); annotation == text {
				symbol, _, _ := row.Elems[0].Address()
				symbols[symbol] = true
			}
		}
	}
	return symbols
}
