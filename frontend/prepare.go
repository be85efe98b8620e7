package frontend

import (
	"bytes"
	"slices"
	"strings"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/internal/lazy"
)

// prepare edits the text that clang's parser produced, so that its optimiser treats it as CUDA means it:
//
//   - All extern __shared__ arrays get one name. They are one buffer, and LLVM takes two names never to alias.
//   - Parameters lose noalias, with which LLVM would move accesses through a __restrict__ pointer across barriers.
//   - Every function is inlined wherever that is possible, __noinline__ or not.
//   - Pure primitives stop being convergent, as clang makes every device function, so that calls of them can merge.
//   - What C++ leaves undefined and a GPU does not, such as a large shift or a division by zero, is defined.
//   - Only floats are divided by way of a reciprocal.
//   - threadIdx and its kin are read from their registers.
//   - Virtual tables get the thunks that clang left out.
//   - #pragma unroll unrolls a loop fully or not at all.
//   - Large structs are returned through memory.
func prepare(text []byte, cfg Config) (prepared []byte, err error) {
	source, err := parse(text)
	if err != nil {
		return nil, err
	}
	defer recoverDiagnostic(&err)
	positions := newLocator(source, cfg)
	if edited := keepLargeValuesInMemory(text, source, positions); edited != nil {
		text = edited
		if source, err = parse(text); err != nil {
			return nil, err
		}
	}
	checkValueSizes(source, positions)
	checkInlinedSize(source, positions)

	shared := newSharedMerger(source)
	bodies := slices.DeleteFunc(slices.Clone(source.Funcs), func(f *llvm.Func) bool { return f.Blocks == nil })
	var out bytes.Buffer
	out.Grow(len(text))
	for line := range strings.Lines(string(text)) {
		switch {
		case strings.HasPrefix(line, "define "):
			line, bodies = prepareDefinition(line, bodies[0]), bodies[1:]
		case strings.HasPrefix(line, "declare "):
			line = threadIDFacts.Replace(line)
		case strings.HasPrefix(line, "attributes "):
			line = prepareAttributes(line)
		case strings.HasPrefix(line, "!"):
			line = unrollHints.Replace(line)
		default:
			line = defineUndefined(divideDoublesExactly(shared.rewrite(line)), out.Len())
		}
		out.WriteString(line)
	}
	prepared = readIndexRegisters(out.Bytes(), cfg)
	if prepared, err = RestoreThunks(prepared); err != nil || !cfg.Sanitize {
		return prepared, err
	}
	return pinAccesses(string(prepared), positions), nil
}

// divideDoublesExactly takes back what clang's -freciprocal-math says of doubles, which fast math leaves alone.
func divideDoublesExactly(line string) string {
	if strings.Contains(line, " arcp ") && strings.Contains(line, " double ") {
		return strings.Replace(line, " arcp ", " ", 1)
	}
	return line
}

var (
	inliningObstacles = strings.NewReplacer(" noinline", "", " optnone", "")
	unrollHints       = strings.NewReplacer(
		`!{!"llvm.loop.unroll.enable"`, `!{!"llvm.loop.unroll.full"`,
		`!{!"llvm.loop.unroll.count"`, `!{!"ignored.unroll.count"`)
	threadIDFacts = strings.NewReplacer(
		"i32 @__gpu2cpu_thread_id()", "range(i32 0, 1024) i32 @__gpu2cpu_thread_id() speculatable")
	attributeGroup = lazy.Regexp(` #\d+ `)
	symbolOrString = lazy.Regexp(`@[-\w$.]+|@?"[^"]*"`)
)

func prepareDefinition(line string, f *llvm.Func) string {
	line = strings.ReplaceAll(line, " noalias ", " ")
	if f.Kernel {
		return line
	}
	if rest, ok := strings.CutPrefix(line, "define dso_local "); ok {
		line = "define internal " + rest // so that it goes once it is inlined
	}
	if groups := attributeGroup().FindAllStringIndex(line, -1); groups != nil {
		at := groups[len(groups)-1][0]
		line = line[:at] + " alwaysinline" + line[at:]
	}
	return line
}

func prepareAttributes(line string) string {
	if strings.Contains(line, " memory(none)") {
		line = strings.Replace(line, " convergent", "", 1)
	}
	if line = inliningObstacles.Replace(line); strings.HasSuffix(line, "{ }\n") {
		return strings.Replace(line, "{ }", "{ nounwind }", 1) // a group cannot be empty
	}
	return line
}

// sharedMerger renames the extern __shared__ arrays to the one with the strictest alignment.
type sharedMerger struct {
	others map[string]bool
	kept   *llvm.Global
}

func newSharedMerger(source *llvm.Module) sharedMerger {
	m := sharedMerger{others: map[string]bool{}}
	for _, g := range source.Globals {
		if !isDynamicShared(g) {
			continue
		}
		if m.kept == nil || g.Align > m.kept.Align {
			m.kept, g = g, m.kept
		}
		if g != nil {
			m.others[g.Name] = true
		}
	}
	return m
}

// rewrite renames the uses in one line. The declarations stay, unused.
func (m sharedMerger) rewrite(line string) string {
	if len(m.others) == 0 || !strings.Contains(line, "addrspace(3) @") {
		return line
	}
	return line[:1] + symbolOrString().ReplaceAllStringFunc(line[1:], func(token string) string {
		if name, ok := strings.CutPrefix(token, "@"); ok && m.others[llvm.Unescape(strings.Trim(name, `"`))] {
			return `@"` + m.kept.Name + `"`
		}
		return token
	})
}
