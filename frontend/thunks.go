package frontend

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/lazy"
	"gpu2cpu/parallel"
)

var (
	tableGroup = lazy.Regexp(`(?m)^@_ZT[VC]\w+ = .*ptr null.*$`)
	oneTable   = lazy.Regexp(`\[ptr [^\]]*\]`)
	tableEntry = lazy.Regexp(`^ptr (?:inttoptr \(i64 (-?\d+) to ptr\)|@(_Z\w+))`)
	// thunkName has the fixed and virtual parts of the adjustment of this, and then the function's name without its _Z.
	thunkName = lazy.Regexp(`(?m)^(?:define|declare) [^@\n]*@(_ZT(?:` + callOffset + `|c` + callOffset + `[hv](?:n?\d+_){1,2})(N\w+))\(`)
)

const callOffset = `[hv](n?\d+)_(?:(n?\d+)_)?`

// nullSlot matches a virtual table with a null among its functions, which follow an offset and the type information.
var nullSlot = lazy.Regexp(`(?m)^@_ZT[VC]\w+ = .*(?:@\w+|ptr null, ptr null|to ptr\), ptr null), ptr null.*@`)

// MayLackThunks reports whether LLVM text, optimised or not, has a virtual table that RestoreThunks might change.
func MayLackThunks(text []byte) bool {
	return bytes.Contains(text, []byte("\n@_ZTV")) && nullSlot().Match(text)
}

// RestoreThunks mends the virtual tables in the LLVM text of either of clang's passes, before it is optimised.
//
// A virtual function that belongs to the other side gets a null slot. If that slot needed a thunk, clang 19 loses its
// place in the list of thunks, and fills all later slots with the bare functions, which then get the wrong this. It
// still defines the thunks. A slot gets one back if that leads from the slot's subobject to another slot of the same
// function, which is never so in a table that is right.
func RestoreThunks(text []byte) (mended []byte, err error) {
	if !MayLackThunks(text) {
		return text, nil
	}
	thunks := findThunks(text)
	defer recoverDiagnostic(&err)
	return tableGroup().ReplaceAllFunc(text, func(line []byte) []byte {
		var group []virtualTable
		for _, table := range oneTable().FindAll(line, -1) {
			group = append(group, readVirtualTable(string(table), len(group) == 0))
		}
		next := 0
		return oneTable().ReplaceAllFunc(line, func([]byte) []byte {
			next++
			return []byte("[" + strings.Join(group[next-1].mended(group, thunks), ", ") + "]")
		})
	}), nil
}

// thunk adds fixed to this, and then the number that it finds at virtual in that subobject's table, if that is not 0.
type thunk struct {
	name           string
	fixed, virtual int64
}

// findThunks returns the thunks of each function.
func findThunks(text []byte) map[string][]thunk {
	thunks := map[string][]thunk{}
	for _, match := range thunkName().FindAllSubmatch(text, -1) {
		number := func(plain, covariant []byte) int64 {
			n, _ := strconv.ParseInt(strings.Replace(string(plain)+string(covariant), "n", "-", 1), 10, 64)
			return n
		}
		function := "_Z" + string(match[6])
		thunks[function] = append(thunks[function], thunk{string(match[1]), number(match[2], match[4]), number(match[3], match[5])})
	}
	return thunks
}

// virtualTable is the part of a class's table that one subobject points to.
type virtualTable struct {
	entries   []string
	numbers   []int64  // of the entries that are offsets
	functions []string // of those that are symbols
	subobject int64    // its offset in the object
	first     int      // the entry that the subobject points to, if it is not the primary one
}

func readVirtualTable(text string, primary bool) virtualTable {
	t := virtualTable{entries: strings.Split(strings.Trim(text, "[]"), ", ")}
	t.numbers, t.functions = make([]int64, len(t.entries)), make([]string, len(t.entries))
	for i, entry := range t.entries {
		if match := tableEntry().FindStringSubmatch(entry); match != nil {
			t.numbers[i], _ = strconv.ParseInt(match[1], 10, 64)
			t.functions[i] = match[2]
		}
		if t.numbers[i] != 0 && !primary { // the last is the offset to the top, which the type information follows
			t.subobject, t.first = -t.numbers[i], i+2
		}
	}
	return t
}

func (t virtualTable) mended(group []virtualTable, thunks map[string][]thunk) []string {
	entries := slices.Clone(t.entries)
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
		entries[slot] = "ptr @" + fitting[0].name
	}
	return entries
}

func unclearEntry(function string) *diag.Error {
	return diag.Errorf(parallel.Pos{}, "this clang gets the virtual table entry of %s wrong; clang 22 does not", readable(function))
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
