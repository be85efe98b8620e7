package emit_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gpu2cpu/driver"
	"gpu2cpu/emit"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
)

// cases builds one kernel for each lowering. Its symbol tells testdata/execute what to compare it with: the op,
// the types of its operands and result, its lanes, and for some a further number.
type cases struct {
	text  strings.Builder
	count int
}

// add writes a kernel in which each block applies body to the next elements of the arrays, named %x, %y and %z.
func (c *cases) add(name string, from, to parallel.Type, number int, body string) {
	c.count++
	lanes := int64(max(to.Lanes, 1))
	fmt.Fprintf(&c.text, `kernel @"%s %s %s %d %d"(%%out: ptr, %%a: ptr, %%b: ptr, %%c: ptr) method=distribute {
		parallel blocks {
		%%block = block_idx x : i32
		%%i = zext %%block : i64
		%%po = offset %%out, %%i scale=%d : ptr`+"\n", name, from.Elem(), to.Elem(), lanes, number, lanes*to.ElemSize())
	for _, operand := range [][2]string{{"a", "x"}, {"b", "y"}, {"c", "z"}} {
		fmt.Fprintf(&c.text, "%%p%[1]s = offset %%%[1]s, %%i scale=%[3]d : ptr\n%%%[2]s = load %%p%[1]s : %[4]s\n",
			operand[0], operand[1], lanes*from.ElemSize(), from)
	}
	fmt.Fprintf(&c.text, "%s : %s\nstore %%po, %%r\n} }\n", body, to)
}

func (c *cases) addArithmetic(lanes int) {
	for _, bits := range []int{8, 16, 32, 64} {
		t := parallel.Int(bits).Vector(lanes)
		for _, op := range []string{"sdiv", "udiv", "srem", "urem", "shl", "lshr", "ashr"} {
			c.add(op, t, t, 0, "%r = "+op+" %x, %y")
		}
		for _, float := range []parallel.Type{parallel.F32, parallel.F64} {
			c.add("fptosi", float.Vector(lanes), t, 0, "%r = fptosi %x")
			c.add("fptoui", float.Vector(lanes), t, 0, "%r = fptoui %x")
		}
	}
	c.add("half_to_float", parallel.I16.Vector(lanes), parallel.F32.Vector(lanes), 0, "%r = math half_to_float %x")
	c.add("float_to_half", parallel.F32.Vector(lanes), parallel.I16.Vector(lanes), 0, "%r = math float_to_half %x")
}

func (c *cases) addMath(lanes int) {
	for _, kind := range parallel.MathKinds() {
		operands, types := "%x", []parallel.Type{parallel.F32, parallel.F64}
		switch kind {
		case parallel.HalfToFloat, parallel.FloatToHalf:
			continue
		case parallel.PopCount, parallel.CLZ, parallel.CTZ, "bitreverse", "bswap":
			types = []parallel.Type{parallel.I8, parallel.I32}
		case parallel.FMin, parallel.FMax, "copysign", "pow", "atan2", "hypot", "fmod", "remainder":
			operands = "%x, %y"
		case parallel.FMA, parallel.MulAdd:
			operands = "%x, %y, %z"
		case parallel.Dot:
			operands, types = "%x, %y, %z", []parallel.Type{parallel.I32}
		}
		for _, t := range types {
			c.add(string(kind), t.Vector(lanes), t.Vector(lanes), 0, fmt.Sprintf("%%r = math %s %s", kind, operands))
			if t := t.Vector(lanes); kind == parallel.FMin || kind == parallel.FMax { // of numbers that cannot be signalling NaNs
				c.add("squares_"+string(kind), t, t, 0, fmt.Sprintf("%%u = fmul %%x, %%x : %[1]s\n%%v = fmul %%y, %%y : %[1]s\n%%r = math %s %%u, %%v", t, kind))
			}
		}
	}
}

// addAtomics applies each atomic twice. The second starts from what the first returned, so both have to be right.
func (c *cases) addAtomics() {
	for variant, flag := range []string{"", "unshared"} {
		for _, kind := range strings.Fields("add mul smin smax umin umax and or xor exchange inc dec fadd fmul fmin fmax cas") {
			types := []parallel.Type{parallel.I32, parallel.I64}
			if kind[0] == 'f' {
				types = []parallel.Type{parallel.F32, parallel.F64}
			}
			op := fmt.Sprintf("atomic %s %s %%po, %%y", kind, flag)
			if kind == "cas" {
				op = fmt.Sprintf("cas %s %%po, %%y, %%z", flag)
			}
			for _, t := range types {
				body := "store %po, %x\n%old = " + op + " : " + t.String() + "\nstore %po, %old\n%again = " + op + " : " + t.String()
				c.add(kind, t, t, 1+variant, body+"\n%r = load %po")
			}
		}
	}
}

func (c *cases) addPermutes() {
	for _, bits := range []int{8, 32, 64} {
		for _, shape := range [][2]int{{2, 3}, {8, 8}, {16, 16}, {32, 32}, {64, 4}} {
			length, t := shape[0], parallel.Int(bits).Vector(shape[1])
			index := map[int]string{8: "sext %y", 32: "bitcast %y", 64: "trunc %y"}[bits]
			c.add("permute", t, t, length, fmt.Sprintf("%%from = %s : %s\n%%table = load %%c : %s\n%%r = permute %%table, %%from",
				index, parallel.I32.Vector(t.Lanes), t.Vector(length)))
		}
	}
}

func (c *cases) addCompressions() {
	for _, lanes := range []int{3, 8, 16, 32} {
		t := parallel.I32.Vector(lanes)
		c.add("compress", t, t, 0, fmt.Sprintf("%%on = icmp ult %%y, %%z : %s\n%%r = compress %%x, %%on", parallel.I1.Vector(lanes)))
	}
}

// addReductions puts the result in every lane.
func (c *cases) addReductions() {
	t := parallel.I32.Vector(12)
	for _, kind := range strings.Fields("add mul smin smax umin umax and or xor") {
		c.add("reduce_"+kind, t, t, 0, "%one = reduce "+kind+" %x : i32\n%r = splat %one")
	}
	for _, kind := range []string{"fmin", "fmax"} {
		float := parallel.F32.Vector(t.Lanes)
		c.add("reduce_"+kind, float, float, 0, "%one = reduce "+kind+" %x : f32\n%r = splat %one")
	}
}

func TestLoweringsRun(t *testing.T) {
	var c cases
	for _, lanes := range []int{0, 12} {
		c.addArithmetic(lanes)
		c.addMath(lanes)
	}
	c.addAtomics()
	c.addPermutes()
	c.addCompressions()
	c.addReductions()
	m := parse(t, c.text.String()+read(t, "testdata/execute/entries.pir"))
	entries := slices.DeleteFunc(emit.DefaultEntries(m), func(e emit.Entry) bool { return strings.Contains(e.Kernel, " ") })

	dir := t.TempDir()
	write(t, filepath.Join(dir, "entries.h"), emit.Header(m, entries, "ENTRIES_H"))
	hostLevel := hostLevel(t)
	for _, arch := range []target.Arch{target.X86, target.ARM64} {
		run(t, nil, "clang++-19", "--target="+target.Machine{Arch: arch}.Triple(), "-std=c++17", "-Wall", "-Werror", "-ffp-contract=off",
			"-I../cudart/core", "-I"+dir, "-c", "testdata/execute/execute.cpp", "-o", filepath.Join(dir, string(arch)+".o"))
	}
	for _, machine := range machines {
		t.Run(nameOf(machine), func(t *testing.T) {
			t.Parallel()
			text := lower(t, m, emit.Options{Machine: machine, Entries: entries})
			verify(t, text)
			if machine.Level > hostLevel {
				return
			}
			program := filepath.Join(dir, nameOf(machine))
			run(t, text, slices.Concat([]string{"clang++-19", "-o", program, filepath.Join(dir, string(machine.Arch)+".o"), "-xir", "-"},
				emit.CompileArgs(machine), driver.SystemLibraries(machine))...)
			command := []string{program, fmt.Sprint(machine.HasFMA())}
			if machine.Arch == target.ARM64 {
				command = append([]string{"qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"}, command...)
			}
			if got, want := run(t, nil, command...), fmt.Sprintf("%d lowerings checked\n", c.count); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

// hostLevel returns the highest x86-64 level that this machine can run.
func hostLevel(t *testing.T) int {
	flags := strings.Fields(read(t, "/proc/cpuinfo"))
	switch {
	case slices.Contains(flags, "avx512vl"):
		return 4
	case slices.Contains(flags, "avx2"):
		return 3
	}
	return 2
}
