package frontend

import (
	"crypto/md5"
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/internal/coverage"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// Clang places the counters as it parses, and says what each stands for in variables that no code refers to.

// CoverageArgs returns what the device pass over a source needs in order to count. The path keeps static functions
// apart when files of one name are linked.
func CoverageArgs(source string) []string {
	return []string{
		"-Xclang", "-fprofile-instrument=clang", "-Xclang", "-fcoverage-mapping",
		"-Xclang", "-main-file-name", "-Xclang", coverage.Canonical(source),
	}
}

// UsersFiles returns the dependencies of a source, which come after it, without those of the system.
func UsersFiles(dependencies []string) []string {
	return append(slices.DeleteFunc(slices.Clone(dependencies[1:]), Config{}.isLibrary), dependencies[0])
}

// countMark is what a count is while LLVM optimises. It stays where it is and touches none of the program's memory,
// and it costs nothing, so that the same loops are unrolled. Unlike an annotation in the source, it has no text.
const countMark = "call i64 @llvm.annotation.i64.p0(i64 %s, ptr null, ptr null, i32 %d) nomerge"

// importCount imports a countMark, and reports whether a call is one.
func (f *funcImporter) importCount(in *llvm.Instr) bool {
	if !strings.HasPrefix(in.CalleeName(), "llvm.annotation.") || in.Args[1].Kind != llvm.Zero {
		return false
	}
	counter, _ := in.Args[3].Int()
	f.Count(counter, f.Convert(parallel.OpTrunc, frozen(f.operand(in.Args[0]))[0], parallel.I32))
	return true
}

// profileKey identifies a function in clang's tables, by the hashes of its name and of its shape.
type profileKey struct{ name, shape int64 }

// markCounts numbers the counters of the functions that have a mapping, and adds those functions to it.
func markCounts(text []byte, mapping *coverage.Mapping) []byte {
	m := llvm.Parse(text)
	tables := readCoverageTables(m)
	e, firstCounters := m.Edit(), map[profileKey]int{}
	for _, f := range m.Funcs {
		for in := range f.Instrs() {
			if !strings.HasPrefix(in.CalleeName(), "llvm.instrprof.increment") {
				continue
			}
			name, _, _ := in.Args[0].Address()
			key := profileKey{tables.hashes[name], integer(in.Args[1])}
			if e.Delete(in.Span); tables.used[key.name] == nil { // it is in a system header
				continue
			}
			if firstCounters[key] == 0 {
				firstCounters[key] = mapping.Allocate(int(integer(in.Args[2])))
			}
			counter, step := firstCounters[key]+int(integer(in.Args[3])), "1"
			if len(in.Args) > 4 { // 0 or 1, for a ?: that needs no branch
				step = m.Text(in.Args[4].Span)
			}
			e.InsertBefore(in, "%%count.%d = "+countMark+"%s", in.Span.Start, step, counter, in.DebugSuffix())
		}
	}
	if m.Func("llvm.annotation.i64.p0") == nil {
		e.Append("declare i64 @llvm.annotation.i64.p0(i64, ptr, ptr, i32)")
	}
	for _, r := range tables.records {
		if used := tables.used[r.name]; used != nil && used != r { // another file of the link calls it
			continue
		}
		filenames, err := tables.filenames[r.files]()
		if err == nil {
			err = mapping.Add(tables.symbols[r.name], firstCounters[r.profileKey], filenames, r.regions)
		}
		if err != nil {
			panic(diag.Errorf(parallel.Pos{}, "cannot read clang's output: %v", err))
		}
	}
	return e.Bytes()
}

type coverageRecord struct {
	profileKey
	files   int64
	regions []byte
}

type coverageTables struct {
	records   []*coverageRecord
	used      map[int64]*coverageRecord // by name, those of the functions that have code
	hashes    map[string]int64          // of the name that each variable holds
	symbols   map[int64]string
	filenames map[int64]func() ([]string, error)
}

func readCoverageTables(m *llvm.Module) coverageTables {
	t := coverageTables{
		used: map[int64]*coverageRecord{}, hashes: map[string]int64{}, symbols: map[int64]string{},
		filenames: map[int64]func() ([]string, error){},
	}
	for _, g := range m.Globals {
		switch {
		case strings.HasPrefix(g.Name, "__profn_"): // the symbol, behind its file and a colon if it is static
			name := g.Init.Name
			t.hashes[g.Name], t.symbols[hashOf(name)] = hashOf(name), name[strings.LastIndexAny(name, ":;")+1:]
		case strings.HasPrefix(g.Name, "__llvm_coverage_mapping"):
			encoded := g.Init.Elems[1].Name
			t.filenames[hashOf(encoded)] = sync.OnceValues(func() ([]string, error) { return coverage.Filenames([]byte(encoded)) })
		case strings.HasPrefix(g.Name, "__covrec_"):
			fields := g.Init.Elems
			r := &coverageRecord{profileKey{integer(fields[0]), integer(fields[2])}, integer(fields[3]), []byte(fields[4].Name)}
			if t.records = append(t.records, r); strings.HasSuffix(g.Name, "u") {
				t.used[r.name] = r
			}
		}
	}
	return t
}

func hashOf(text string) int64 {
	sum := md5.Sum([]byte(text))
	return int64(binary.LittleEndian.Uint64(sum[:]))
}

func integer(v *llvm.Value) int64 {
	n, _ := v.Int()
	return n
}
