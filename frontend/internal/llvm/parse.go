package llvm

import (
	"slices"
	"strconv"
	"strings"
)

type parser struct {
	scanner
	module         *Module
	builtin, named map[string]*Type
	definitions    map[string][]token // of the named types that have not been used yet
	groupUsers     map[string][]*Func // by attribute group
}

// Parse reads a module. The error is a *SyntaxError.
func Parse(text []byte) (m *Module, err error) {
	defer recoverSyntaxError(&err)
	p := &parser{
		scanner: scanner{rest: string(text)},
		module:  &Module{metadata: map[string]string{}},
		builtin: builtinTypes(), named: map[string]*Type{},
		definitions: map[string][]token{}, groupUsers: map[string][]*Func{},
	}
	for p.rest != "" {
		p.parseTopLevel()
	}
	p.module.applyAnnotations()
	return p.module, nil
}

func recoverSyntaxError(err *error) {
	switch fault := recover().(type) {
	case nil:
	case *SyntaxError:
		*err = fault
	default:
		panic(fault)
	}
}

func (p *parser) parseTopLevel() {
	if strings.HasPrefix(p.rest, "!") {
		name, body, _ := strings.Cut(p.nextLine()[1:], " = ")
		p.module.metadata[name] = body
		return
	}
	p.scanStatement()
	if p.atEnd() {
		return
	}
	switch t := p.next(); {
	case t.kind == localToken:
		p.expect("=")
		p.expect("type")
		p.definitions[t.text] = slices.Clone(p.tokens)
	case t.kind == symbolToken:
		p.parseGlobal(t.text)
	case t.is("declare"):
		p.parseSignature()
	case t.is("define"):
		p.parseBody(p.parseSignature())
	case t.is("attributes"):
		p.parseAttributeGroup()
	case t.is("source_filename"):
		p.expect("=")
		p.module.Source = p.take(stringToken)
	case t.is("target"), t.is("module"), t.kind == wordToken && t.text[0] == '$':
	default:
		panic(p.errorf("unexpected %q", t.text))
	}
}

func (p *parser) parseGlobal(name string) {
	g := &Global{Name: name}
	declared := false
	p.expect("=")
	for !g.Constant && !p.accept("global") {
		switch p.take(wordToken) {
		case "alias", "ifunc":
			return
		case "constant":
			g.Constant = true
		case "external", "extern_weak":
			declared = true
		case "externally_initialized":
			g.ExternallyInitialized = true
		case "addrspace":
			p.expect("(")
			g.AddrSpace = int(p.parseCount())
			p.expect(")")
		default:
			p.skipGroup()
		}
	}
	g.Type = p.parseType()
	if !declared {
		g.Init = p.parseValue(g.Type)
	}
	for !p.atEnd() {
		if p.next().is("align") {
			g.Align = p.parseCount()
		}
	}
	p.module.Globals = append(p.module.Globals, g)
}

func (p *parser) parseSignature() *Func {
	f := &Func{Line: p.line}
	for p.peek().kind == metadataToken {
		p.next()
	}
	f.Kernel = slices.Contains(p.parseWords(), "ptx_kernel")
	f.Result = p.parseType()
	f.Name = p.take(symbolToken)
	p.expect("(")
	p.list(")", func() {
		if p.accept("...") {
			f.Variadic = true
			return
		}
		param := &Value{Kind: Local, Type: p.parseType()}
		p.parseAttributes(param)
		if p.peek().kind == localToken {
			param.Name = p.next().text
		}
		f.Params = append(f.Params, param)
	})
	f.Debug = p.debugNode()
	for _, t := range p.tokens {
		if t.kind == groupToken {
			p.groupUsers[t.text] = append(p.groupUsers[t.text], f)
		}
	}
	p.module.Funcs = append(p.module.Funcs, f)
	return f
}

func (p *parser) parseBody(f *Func) {
	var block *Block
	for {
		if p.rest == "" {
			panic(p.errorf("the body of @%s does not end", f.Name))
		}
		p.scanStatement()
		switch {
		case p.atEnd() || p.peek().kind == groupToken: // a blank line or a debug record
		case p.at("}") || p.ahead(1).is(":"):
			if block != nil && len(block.Instrs) == 0 || block == nil && p.at("}") {
				panic(p.errorf("a block is empty"))
			}
			if p.at("}") {
				return
			}
			block = &Block{Name: p.next().text}
			f.Blocks = append(f.Blocks, block)
		default:
			if block == nil {
				block = &Block{Name: implicitEntryName(f)}
				f.Blocks = append(f.Blocks, block)
			}
			block.Instrs = append(block.Instrs, p.parseInstr())
		}
	}
}

// implicitEntryName returns the number after those of the unnamed parameters.
func implicitEntryName(f *Func) string {
	next := 0
	for _, param := range f.Params {
		if n, err := strconv.Atoi(param.Name); err == nil {
			next = n + 1
		}
	}
	return strconv.Itoa(next)
}

func (p *parser) parseAttributeGroup() {
	users := p.groupUsers[p.take(groupToken)]
	for !p.atEnd() {
		key := p.next()
		if key.kind != stringToken || !p.accept("=") {
			continue
		}
		value := p.take(stringToken)
		for _, f := range users {
			f.setAttribute(key.text, value)
		}
	}
}

func (f *Func) setAttribute(key, value string) {
	switch key {
	case "nvvm.maxntid":
		for extent := range strings.SplitSeq(value, ",") {
			f.boundThreads(extent)
		}
	case "denormal-fp-math-f32":
		f.FTZ = strings.HasPrefix(value, "preserve-sign")
	}
}

// boundThreads takes in the launch bound along one axis.
func (f *Func) boundThreads(extent string) {
	if n, err := strconv.Atoi(extent); err == nil {
		f.MaxThreads = max(f.MaxThreads, 1) * n
	}
}

// parseWords reads the keywords before a type, skipping their arguments.
func (p *parser) parseWords() []string {
	var words []string
	for p.peek().kind == wordToken && !p.atType() {
		words = append(words, p.next().text)
		p.skipGroup()
	}
	return words
}

// parseAttributes reads what stands between the type of a parameter or argument and its name or value.
func (p *parser) parseAttributes(v *Value) {
	for p.peek().kind == stringToken || p.peek().kind == wordToken && !p.atConstant() {
		switch t := p.next(); {
		case t.is("align"):
			v.Align = p.parseCount()
		case t.is("byval"):
			p.expect("(")
			v.ByVal = p.parseType()
			p.expect(")")
		case t.is("readonly"), t.is("readnone"):
			v.ReadOnly = true
		case t.kind == stringToken:
			p.accept("=")
		default:
			p.skipGroup()
		}
	}
}

// debugNode returns the !dbg attachment in the rest of the statement, or "".
func (p *parser) debugNode() string {
	if at := slices.Index(p.tokens, token{metadataToken, "dbg"}); at >= 0 {
		return p.ahead(at + 1).text
	}
	return ""
}
