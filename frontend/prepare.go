package frontend

import (
	"bytes"
	"regexp"
	"strings"

	"gpu2cpu/frontend/internal/llvm"
)

// prepare edits the text that clang's parser produced, so that its optimiser treats it as CUDA means it:
//
//   - All extern __shared__ arrays get one name. They are one buffer, and LLVM takes two names never to alias.
//   - Parameters lose noalias, with which LLVM would move accesses through a __restrict__ pointer across barriers.
//   - Every function is inlined wherever that is possible, __noinline__ or not.
//   - #pragma unroll unrolls a loop fully or not at all.
func prepare(text []byte, cfg Config) (prepared []byte, err error) {
	source, err := parse(text)
	if err != nil {
		return nil, err
	}
	defer recoverDiagnostic(&err)
	checkInlinedSize(source, newLocator(source, cfg))

	shared := newSharedMerger(source)
	var out bytes.Buffer
	out.Grow(len(text))
	for line := range strings.Lines(string(text)) {
		switch {
		case strings.HasPrefix(line, "define "):
			line = forceInline(strings.ReplaceAll(line, " noalias ", " "))
		case strings.HasPrefix(line, "attributes "):
			line = inliningObstacles.Replace(line)
		case strings.HasPrefix(line, "!"):
			line = unrollHints.Replace(line)
		default:
			line = shared.rewrite(line)
		}
		out.WriteString(line)
	}
	return out.Bytes(), nil
}

var (
	inliningObstacles = strings.NewReplacer(" noinline", "", " optnone", "")
	unrollHints       = strings.NewReplacer(
		`!{!"llvm.loop.unroll.enable"`, `!{!"llvm.loop.unroll.full"`,
		`!{!"llvm.loop.unroll.count"`, `!{!"ignored.unroll.count"`)
	attributeGroup = regexp.MustCompile(` #\d+ `)
	symbolOrString = regexp.MustCompile(`@[-\w$.]+|@?"[^"]*"`)
)

func forceInline(definition string) string {
	groups := attributeGroup.FindAllStringIndex(definition, -1)
	if groups == nil {
		return definition
	}
	at := groups[len(groups)-1][0]
	return definition[:at] + " alwaysinline" + definition[at:]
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
	return line[:1] + symbolOrString.ReplaceAllStringFunc(line[1:], func(token string) string {
		if name, ok := strings.CutPrefix(token, "@"); ok && m.others[llvm.Unescape(strings.Trim(name, `"`))] {
			return `@"` + m.kept.Name + `"`
		}
		return token
	})
}
