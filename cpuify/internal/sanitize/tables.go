package sanitize

import (
	"encoding/binary"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"gpu2cpu/internal/abi"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

const none = -1

// tables builds the structs of cudart/sanitizer/abi.h in one variable, and their strings in another. Each is known by its offset.
type tables struct {
	data, text *parallel.Global
	globals    map[string]*parallel.Global
	module     int64
	strings    map[string]int64
	objects    map[any]int64
	sources    diag.Sources
}

func newTables(m *parallel.Module) *tables {
	t := &tables{
		data:    &parallel.Global{Name: "gpu2cpu.checks", Space: parallel.GlobalSpace, Align: 8, Internal: true},
		text:    &parallel.Global{Name: "gpu2cpu.checks.text", Space: parallel.ConstantSpace, Align: 1, Internal: true},
		globals: map[string]*parallel.Global{}, strings: map[string]int64{}, objects: map[any]int64{}, sources: diag.Sources{},
	}
	var variables, waits int64
	for _, g := range m.Globals {
		if t.globals[g.Name] = g; hasConstantAddress(g) {
			t.globalObject(g)
			variables++
		}
	}
	firstWait := t.data.Size
	for _, f := range m.Funcs {
		for op := range f.Body.Walk() {
			if op.Code == parallel.OpBarrier || op.Code == parallel.OpWarp {
				t.place(op.Pos)
				waits++
			}
		}
	}
	t.module = t.data.Size
	t.pointer(t.data.Name, 0)
	t.pointer(t.data.Name, firstWait)
	t.pair(variables, waits)
	t.word(0)
	return t
}

func hasConstantAddress(g *parallel.Global) bool {
	return g.Space != parallel.SharedSpace && !g.Managed
}

// at returns the address of a struct in the tables.
func (t *tables) at(b *parallel.Builder, offset int64) *parallel.Value {
	return b.Offset(addressOf(b, t.data.Name), parallel.ConstInt(parallel.I64, offset), 1)
}

func (t *tables) word(n int64) {
	t.data.Init = binary.LittleEndian.AppendUint64(t.data.Init, uint64(n))
	t.data.Size += 8
}

func (t *tables) pair(first, second int64) { t.word(first | second<<32) }

// pointer adds an address, which is null if the offset is none.
func (t *tables) pointer(symbol string, offset int64) {
	if offset != none {
		t.data.Relocs = append(t.data.Relocs, parallel.Reloc{Offset: t.data.Size, Symbol: symbol, Addend: offset})
	}
	t.word(0)
}

func (t *tables) string(s string) {
	if _, ok := t.strings[s]; !ok {
		t.strings[s] = t.text.Size
		t.text.Init = append(append(t.text.Init, s...), 0)
		t.text.Size = int64(len(t.text.Init))
	}
	t.pointer(t.text.Name, t.strings[s])
}

func (t *tables) place(pos parallel.Pos) int64 {
	offset := t.data.Size
	t.string(pos.File)
	t.string(t.sources.Line(pos))
	t.pair(int64(pos.Line), int64(pos.Col))
	return offset
}

// site is an access in the source.
type site struct {
	role
	pos    parallel.Pos
	align  int64
	action byte
}

func (t *tables) site(s site, object int64) int64 {
	offset := t.place(s.pos)
	t.pointer(t.data.Name, object)
	t.pair(s.align, int64(s.action)|int64(s.strength)<<8|int64(s.flags)<<16)
	for t.data.Size < offset+abi.CheckSiteSize {
		t.word(0)
	}
	return offset
}

// object describes a variable once. The symbol is empty unless its address is a constant.
func (t *tables) object(key any, name, symbol string, size, space int64) int64 {
	if _, ok := t.objects[key]; !ok {
		t.objects[key] = t.data.Size
		t.string(name)
		if symbol != "" {
			t.pointer(symbol, 0)
		} else {
			t.word(0)
		}
		t.word(size)
		t.word(space)
	}
	return t.objects[key]
}

func (t *tables) globalObject(g *parallel.Global) int64 {
	symbol, space := "", int64(abi.SpaceGlobal)
	switch {
	case g.Dynamic:
		space = abi.SpaceDynamicShared
	case g.Space == parallel.SharedSpace:
		space = abi.SpaceShared
	case g.Space == parallel.ConstantSpace:
		space = abi.SpaceConstant
	}
	if hasConstantAddress(g) {
		symbol = g.Name
	}
	return t.object(g, variableName(g.Name), symbol, g.Size, space)
}

// variableName leaves out the function that a static or shared variable is declared in.
func variableName(symbol string) string {
	name := demangle.Filter(symbol)
	if end := strings.LastIndex(name, ")::"); end >= 0 {
		return name[end+len(")::"):]
	}
	return name
}

func (t *tables) privateObject(op *parallel.Op) int64 {
	return t.object(op, op.Symbol, "", op.Size, abi.SpacePrivate)
}

func (t *tables) argumentObject(v *parallel.Value, p parallel.Param) int64 {
	return t.object(v, p.Name, "", p.Size, abi.SpaceArgument)
}
