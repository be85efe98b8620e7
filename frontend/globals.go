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

// The address spaces of NVPTX that are not global memory.
const (
	sharedAddrSpace   = 3
	constantAddrSpace = 4
)

// dynamicSharedAlign is what programs may assume of dynamic shared memory, whatever type they declare it with.
const dynamicSharedAlign = 16

func isDynamicShared(g *llvm.Global) bool { return g.AddrSpace == sharedAddrSpace && g.Init == nil }

func (m *moduleImporter) importGlobal(g *llvm.Global, user parallel.Pos) *parallel.Global {
	if imported := m.importedGlobals[g.Name]; imported != nil {
		return imported
	}
	imported := &parallel.Global{
		Name: g.Name, Space: spaceOf(g), Size: g.Type.Size, Align: cmp.Or(g.Align, g.Type.Align),
		Internal: !g.ExternallyInitialized, Managed: m.managed[g.Name],
	}
	switch {
	case isDynamicShared(g) && m.dynamicShared != nil:
		m.dynamicShared.Align = max(m.dynamicShared.Align, imported.Align)
		return m.dynamicShared
	case isDynamicShared(g):
		imported.Dynamic, imported.Size, imported.Align = true, 0, max(imported.Align, dynamicSharedAlign)
		m.dynamicShared = imported
	case g.Init == nil:
		panic(undefined(user, "variable", g.Name))
	}
	m.importedGlobals[g.Name] = imported
	if imported.Space != parallel.SharedSpace {
		m.initialise(imported, 0, g.Init, user)
	}
	return imported
}

func spaceOf(g *llvm.Global) parallel.Space {
	switch {
	case g.AddrSpace == sharedAddrSpace:
		return parallel.SharedSpace
	case g.AddrSpace == constantAddrSpace, g.Constant && !g.ExternallyInitialized:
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
		symbol, addend, ok := constantAddress(v)
		if target := m.globals[symbol]; !ok || v.Type.Size != 8 || target != nil && target.AddrSpace == sharedAddrSpace {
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

// constantAddress evaluates a constant of the form symbol + addend. The symbol is empty if it is a plain number.
func constantAddress(v *llvm.Value) (symbol string, addend int64, ok bool) {
	switch v.Kind {
	case llvm.Symbol:
		return v.Name, 0, true
	case llvm.Zero, llvm.Number:
		addend, ok = constantInt(v)
		return "", addend, ok
	case llvm.Expr:
		symbol, addend, ok = constantAddress(v.Expr.Args[0])
		extra, known := constantDisplacement(v.Expr)
		return symbol, addend + extra, ok && known
	}
	return "", 0, false
}

// constantDisplacement returns what a constant expression adds to its first operand.
func constantDisplacement(expr *llvm.Instr) (int64, bool) {
	switch expr.Op {
	case "addrspacecast", "bitcast", "ptrtoint", "inttoptr":
		return 0, true
	case "add":
		return constantInt(expr.Args[1])
	case "getelementptr":
		steps, offset := addressSteps(expr)
		return offset, len(steps) == 0
	}
	return 0, false
}

// constantInt returns the sign-extended value of an integer constant of at most 64 bits.
func constantInt(v *llvm.Value) (int64, bool) {
	if v.Kind != llvm.Number || v.Type.Bits > 64 {
		return 0, v.Kind == llvm.Zero
	}
	return parallel.Const(parallel.Int(v.Type.Bits), v.Bits.Uint64()).Int()
}

// constantString returns the C string that a constant points to.
func (m *moduleImporter) constantString(v *llvm.Value) (string, bool) {
	symbol, addend, ok := constantAddress(v)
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
				symbol, _, _ := constantAddress(row.Elems[0])
				symbols[symbol] = true
			}
		}
	}
	return symbols
}
