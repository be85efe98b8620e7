package prepare

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/lazy"
	"gpu2cpu/parallel"
)

// MayLackThunks reports whether a module, optimised or not, has a virtual table that RestoreThunks might change.
func MayLackThunks(f *llvm.File) bool { return slices.ContainsFunc(readTableGroups(f), hasNullSlot) }

// RestoreThunks mends the virtual tables in the LLVM text of either of clang's passes, before it is optimised.
//
// A virtual function that belongs to the other side gets a null slot. If that slot needed a thunk, clang 19 loses its
// place in the list of thunks, and fills all later slots with the bare functions, which then get the wrong this. It
// still defines the thunks. A slot gets one back if that leads from the slot's subobject to another slot of the same
// function, which is never so in a table that is right.
func RestoreThunks(e *llvm.Editor, f *llvm.File) {
	groups := readTableGroups(f)
	if !slices.ContainsFunc(groups, hasNullSlot) {
		return
	}
	thunks := findThunks(f)
	for _, group := range groups {
		if slices.ContainsFunc(group, func(t virtualTable) bool { return slices.ContainsFunc(t.entries, isNull) }) {
			for _, table := range group {
				table.mend(e, group, thunks)
			}
		}
	}
}

func isNull(entry *llvm.Value) bool { return entry.Kind == llvm.Zero }

// hasNullSlot reports whether a function comes after a null slot. Slots follow an offset and the type information,
// either of which may be null too.
func hasNullSlot(group []virtualTable) bool {
	found := false
	for _, t := range group {
		for i, entry := range t.entries {
			if found && entry.Kind == llvm.Symbol {
				return true
			}
			found = found || isNull(entry) && (i >= 1 && t.entries[i-1].Kind == llvm.Symbol || i >= 2 && isNull(t.entries[i-1]))
		}
	}
	return false
}

// thunk adds fixed to this, and then the number that it finds at virtual in that subobject's table, if that is not 0.
type thunk struct {
	name           string
	fixed, virtual int64
}

const callOffset = `[hv](n?\d+)_(?:(n?\d+)_)?`

// thunkSymbol has the fixed and virtual parts of the adjustment of this, and then the function's name without its _Z.
var thunkSymbol = lazy.Regexp(`^_ZT(?:` + callOffset + `|c` + callOffset + `[hv](?:n?\d+_){1,2})(N\w+)$`)

// findThunks returns the thunks of each function.
func findThunks(f *llvm.File) map[string][]thunk {
	number := func(mangled string) int64 {
		n, _ := strconv.ParseInt(strings.Replace(mangled, "n", "-", 1), 10, 64)
		return n
	}
	thunks := map[string][]thunk{}
	for _, d := range f.Symbols {
		if match := thunkSymbol().FindStringSubmatch(d.Name); match != nil && d.Func {
			function := "_Z" + match[5]
			thunks[function] = append(thunks[function], thunk{d.Name, number(match[1] + match[3]), number(match[2] + match[4])})
		}
	}
	return thunks
}

// virtualTable is the part of a class's table that one subobject points to.
type virtualTable struct {
	entries   []*llvm.Value
	numbers   []int64  // of the entries that are offsets
	functions []string // of those that are symbols
	subobject int64    // its offset in the object
	first     int      // the entry that the subobject points to, if it is not the primary one
}

// readTableGroups returns the tables of each class, and those that serve while a class is constructed.
func readTableGroups(f *llvm.File) (groups [][]virtualTable) {
	for _, d := range f.Symbols {
		if d.Func || d.External || !strings.HasPrefix(d.Name, "_ZTV") && !strings.HasPrefix(d.Name, "_ZTC") {
			continue
		}
		if g := f.Global(d); g != nil {
			groups = append(groups, appendTables(nil, g.Init))
		}
	}
	return groups
}

// appendTables finds the arrays of pointers in a constant, which instrumentation may have wrapped in another.
func appendTables(group []virtualTable, v *llvm.Value) []virtualTable {
	if v.Kind == llvm.Aggregate && v.Type.Kind == llvm.Array && v.Type.Elem.Kind == llvm.Pointer {
		return append(group, readVirtualTable(v.Elems, len(group) == 0))
	}
	for _, member := range v.Elems {
		group = appendTables(group, member)
	}
	return group
}

func readVirtualTable(entries []*llvm.Value, primary bool) virtualTable {
	t := virtualTable{entries: entries, numbers: make([]int64, len(entries)), functions: make([]string, len(entries))}
	for i, entry := range entries {
		t.functions[i], t.numbers[i], _ = entry.Address()
		if t.numbers[i] != 0 && !primary { // the last is the offset to the top, which the type information follows
			t.subobject, t.first = -t.numbers[i], i+2
		}
	}
	return t
}

func (t virtualTable) mend(e *llvm.Editor, group []virtualTable, thunks map[string][]thunk) {
	for slot, function := range t.functions {
		fitting := slices.DeleteFunc(slices.Clone(thunks[function]), func(th thunk) bool {
			target, ok := th.follow(group, t.subobject)
			if target.subobject == t.subobject { // only the result is adjusted, and the function's own slot comes later
				return !ok || th.fixed != 0 || !slices.Contains(t.functions[slot+1:], function)
			}
			return !ok || !slices.Contains(target.functions, function)
		})
		if len(fitting) > 1 && slices.ContainsFunc(fitting, func(th thunk) bool { return strings.HasPrefix(th.name, "_ZTc") }) {
			panic(unclearEntry(function))
		}
		if len(fitting) == 0 {
			continue
		}
		if target, _ := fitting[0].follow(group, t.subobject); fitting[0].virtual != 0 && target.subobject != t.subobject {
			if back, ok := fitting[0].follow(group, target.subobject); ok && back.subobject == t.subobject {
				panic(unclearEntry(function)) // either of two virtual bases may be the overrider
			}
		}
		e.Replace(t.entries[slot].Span, "@"+fitting[0].name)
	}
}

func unclearEntry(function string) *diag.Diagnostic {
	return diag.Errorf(parallel.Pos{}, "this clang gets the virtual table entry of '%s' wrong; clang 22 does not", demangle.Filter(function))
}

// follow returns the table of the subobject that th makes of another.
func (th thunk) follow(group []virtualTable, subobject int64) (virtualTable, bool) {
	tableAt := func(subobject int64) (virtualTable, bool) {
		if i := slices.IndexFunc(group, func(t virtualTable) bool { return t.subobject == subobject }); i >= 0 {
			return group[i], true
		}
		return virtualTable{}, false
	}
	t, ok := tableAt(subobject + th.fixed)
	if !ok || th.virtual == 0 {
		return t, ok
	}
	isVirtualBase := slices.Contains(group[0].numbers, t.subobject)
	if at := t.first + int(th.virtual/8); isVirtualBase && 0 <= at && at < t.first {
		return tableAt(t.subobject + t.numbers[at])
	}
	return t, false
}
