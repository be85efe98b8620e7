package parallel

import (
	"maps"
	"slices"
	"strconv"
)

// DebugInfo describes a module's source to a debugger. No pass reads or changes it.
type DebugInfo struct {
	// Nodes holds LLVM's debug metadata as clang prints it: types, scopes, variables and locations. They refer to each
	// other as !1 for the first, and so on. !0 is the compile unit, which emit supplies.
	Nodes []string
	// Symbols holds the node of a variable, or that of a function followed by the types of a kernel's parameters.
	Symbols map[string][]int
}

// The kinds of debug op. The first of an op's Nodes is its location.
const (
	// Line marks where a line of the source starts or goes on. The code up to the next such mark belongs to it.
	Line Kind = "line"
	// Enter marks the start of a function, inlined or not, which is its second node.
	Enter Kind = "enter"
	// Declare says that its operand is where a variable is. Its other nodes are the variable, and the expression that
	// leads from the operand to it.
	Declare Kind = "declare"
)

// IsSteppable reports whether a debugger can follow one thread through f.
func (f *Func) IsSteppable() bool { return f.Body.Find(Is(OpDebug)) != nil }

func checkDebug(c *checker) {
	if c.op.Kind == Declare {
		statement(Ptr)(c)
	} else {
		statement()(c)
	}
	want := map[Kind]int{Line: 1, Enter: 2, Declare: 3}[c.op.Kind]
	c.require(len(c.op.Nodes) == want && c.module.Debug.has(c.op.Nodes), "want %d of the module's debug nodes", want)
}

func (d *DebugInfo) has(nodes []int) bool {
	return d != nil && len(nodes) > 0 && slices.Min(nodes) >= 1 && slices.Max(nodes) <= len(d.Nodes)
}

// debugInfo prints the nodes, and then the symbols:
//
//	debug {
//	  1 "!DIBasicType(name: \"int\", size: 32, encoding: DW_ATE_signed)"
//	  @scale [2 1]
//	}
func (p *printer) debugInfo(d *DebugInfo) {
	p.printf("\ndebug {\n")
	for i, node := range d.Nodes {
		p.printf("  %d %s\n", i+1, strconv.Quote(node))
	}
	for _, name := range slices.Sorted(maps.Keys(d.Symbols)) {
		p.printf("  %s %v\n", symbol(name), d.Symbols[name])
	}
	p.printf("}\n")
}

func (p *parser) debugInfo() *DebugInfo {
	d := &DebugInfo{Symbols: map[string][]int{}}
	p.expect("debug")
	p.expect("{")
	for p.skipBlankLines(); !p.accept("}"); p.skipBlankLines() {
		if p.token != "@" {
			p.expect(strconv.Itoa(len(d.Nodes) + 1))
			d.Nodes = append(d.Nodes, p.quoted())
			continue
		}
		name := p.symbol()
		if d.Symbols[name] = p.integers(); !d.has(d.Symbols[name]) {
			p.fail("%s needs one or more of the nodes above it", symbol(name))
		}
	}
	return d
}
