package parallel

import (
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

// Bounds that keep malformed text from exhausting the stack or memory.
const (
	maxNesting = 10000
	maxLanes   = 4096
)

// Parse reads the text form, as Module.String prints it. Names of values are free, a semicolon starts a comment,
// and a final yield with no operands may be left out. The error is a *SyntaxError, located in the named file.
// The module is not verified.
func Parse(file, text string) (m *Module, err error) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case *SyntaxError:
			m, err = nil, fault
		default:
			panic(fault)
		}
	}()
	p := parser{scanner: scanner{text: strings.TrimPrefix(text, "\ufeff"), pos: Pos{File: file, Line: 1}}}
	p.next()
	return p.module(), nil
}

type parser struct {
	scanner
	values map[string]*Value
	file   string // of the current function
	depth  int
}

func (p *parser) module() *Module {
	p.skipBlankLines()
	version := int64(textVersion)
	if p.accept("pir") {
		if version = p.integer(); version < 1 || version > textVersion {
			p.fail("this is version %d of the text form; the newest that can be read is %d", version, textVersion)
		}
	}
	m, kernels, variables := &Module{}, map[string][]*Func{}, map[string]*Global{}
	var fusedTwins []*Func
	for p.skipBlankLines(); p.token != endOfText; p.skipBlankLines() {
		p.file = ""
		switch p.token {
		case "kernel", "func":
			f := p.function()
			if f.Kernel != nil && f.Kernel.fusesAsInVersion1() {
				fusedTwins = append(fusedTwins, f)
				continue
			}
			if version == 1 {
				upgradeFromVersion1(f)
			}
			if m.Funcs = append(m.Funcs, f); f.Kernel != nil {
				kernels[f.Kernel.Symbol] = append(kernels[f.Kernel.Symbol], f)
			}
		case "debug":
			m.Debug = p.debugInfo()
		case "signature":
			p.signature(kernels)
		case string(GlobalSpace), string(SharedSpace), string(ConstantSpace):
			g := p.global()
			m.Globals, variables[g.Name] = append(m.Globals, g), g
		case "declaration":
			p.declaration(variables)
		default:
			p.unexpected("kernel, func, signature, declaration, global, shared or constant")
		}
	}
	for _, twin := range fusedTwins {
		if !slices.ContainsFunc(kernels[twin.Kernel.Symbol], func(f *Func) bool { return f.Kernel.Accepts(twin.Kernel.Block) }) {
			p.fail("@%s has both block= and fuses=, so it needs a plain version for that shape", twin.Name)
		}
	}
	return m
}

func (p *parser) global() *Global {
	g := &Global{Space: Space(p.next()), Name: p.symbol()}
	g.Dynamic, g.Managed, g.Internal = p.accept("dynamic"), p.accept("managed"), p.accept("internal")
	g.Size, g.Align = p.setting("size"), p.setting("align")
	if p.acceptKey("init") {
		var err error
		if g.Init, err = hex.DecodeString(p.quoted()); err != nil {
			p.fail("the initial value is not pairs of hexadecimal digits")
		}
	}
	for p.acceptKey("reloc") {
		p.expect("[")
		g.Relocs = append(g.Relocs, Reloc{Offset: p.integer(), Symbol: p.symbol(), Addend: p.integer()})
		p.expect("]")
	}
	g.Pos = p.position()
	return g
}

func (p *parser) function() *Func {
	isKernel := p.next() == "kernel"
	f := NewFunc(p.symbol())
	p.values = map[string]*Value{}
	p.expect("(")
	p.declarations(func(name string, t Type) *Value {
		if isDigit(name[0]) {
			name = ""
		}
		if p.acceptKey("name") {
			name = p.quoted()
		}
		return f.AddParam(t, Param{Name: name, Size: p.setting("size"), Align: p.setting("align")})
	})
	f.Results = p.types()
	if isKernel {
		f.Kernel = p.kernel(f)
	}
	f.Pos = p.position()
	p.file = f.Pos.File
	p.body(f.Body)
	return f
}

func (p *parser) kernel(f *Func) *Kernel {
	k := &Kernel{Symbol: f.Name}
	if p.acceptKey("symbol") {
		k.Symbol = p.symbol()
	}
	k.MaxThreads = p.threadCount(p.setting("max_threads"))
	k.FTZ = p.accept("ftz")
	k.Block = p.blockShape("block")
	k.XMultiple = p.threadCount(p.setting("x_multiple"))
	k.IntGrid = p.setting("int_grid") != 0
	if p.acceptKey("axes") {
		axes := p.integers()
		if len(axes) != 2 || slices.Min(axes) < 0 || slices.Max(axes) > 2 {
			p.fail("the axes are two numbers from 0 to 2")
		}
		k.ThreadAxis, k.BlockAxis = axes[0], axes[1]
	}
	for p.acceptKey("pitch") {
		k.Pitches = append(k.Pitches, p.pitch(f))
	}
	k.Ordered = AxisSet(p.setting("ordered")) & AlongAll
	k.Fuses, k.Parts = p.threadCount(p.setting("fuses")), p.blockShape("parts")
	if k.Parts != [3]int{} {
		if fewest, _ := k.Fusing(k.Parts[0]); fewest == 0 {
			p.fail("these parts cannot be fused into a block of at most %d threads along x", k.Fuses)
		}
	}
	if p.acceptKey("method") {
		if !slices.Contains([]Method{Distribute, Fiber, OMP}, Method(p.token)) {
			p.unexpected("distribute, fiber or omp")
		}
		k.Method = Method(p.next())
	}
	return k
}

func (p *parser) pitch(f *Func) Pitch {
	n := p.integers()
	if len(n) != 5 || n[0] < 0 || n[0] >= len(f.Params) || n[2] != 32 && n[2] != 64 || n[3] < 0 || n[4] < 0 || n[4] > int(GridDims|GridDims>>3) {
		p.fail("a pitch is a parameter's number, an offset, 32 or 64 bits, a least value and a set of dimensions")
	}
	pitch := Pitch{Param: n[0], Offset: int64(n[1]), Bits: n[2], Least: int64(n[3]), Per: Dims(n[4]), ForOrder: p.accept("for_order")}
	if size := max(f.Params[pitch.Param].Size, f.Body.args[pitch.Param].Type.ElemSize()); n[1] < 0 || pitch.Offset > size-int64(pitch.Bits/8) {
		p.fail("this pitch is not within its parameter")
	}
	return pitch
}

// blockShape reads a setting that may be left out.
func (p *parser) blockShape(key string) [3]int {
	if !p.acceptKey(key) {
		return [3]int{}
	}
	shape := p.integers()
	if len(shape) != 3 || slices.Min(shape) < 1 || slices.Max(shape) > MaxBlockThreads {
		p.fail("a block shape is three sizes from 1 to %d", MaxBlockThreads)
	}
	p.threadCount(int64(shape[0] * shape[1] * shape[2]))
	return [3]int(shape)
}

func (p *parser) threadCount(n int64) int {
	if n < 0 || n > MaxBlockThreads {
		p.fail("a block cannot have %d threads", n)
	}
	return int(n)
}

// declarations reads `%name: type, ...)` and binds each name to what declare returns.
func (p *parser) declarations(declare func(name string, t Type) *Value) {
	for first := true; !p.accept(")"); first = false {
		if !first {
			p.expect(",")
		}
		name := p.valueName()
		p.expect(":")
		p.values[name] = declare(name, p.typ())
	}
}

func (p *parser) body(r *Region) {
	if p.depth++; p.depth > maxNesting {
		p.fail("regions are nested more than %d deep", maxNesting)
	}
	p.expect("{")
	b := AtEnd(r, Pos{})
	for p.skipBlankLines(); !p.accept("}"); p.skipBlankLines() {
		p.op(b)
		if p.token != "}" {
			p.expect("\n")
		}
	}
	if r.last == nil || !r.last.IsTerminator() {
		AtEnd(r, Pos{}).Yield()
	}
	p.depth--
}

func (p *parser) op(b *Builder) {
	var names []string
	if p.token == "%" {
		for more := true; more; more = p.accept(",") {
			names = append(names, p.valueName())
		}
		p.expect("=")
	}
	code := p.opcode()
	attrs := p.leadingAttrs(code)
	var args []*Value
	if _, isLiteral := parseType(p.token); isLiteral || p.token == "%" {
		for more := true; more; more = p.accept(",") {
			args = append(args, p.operand())
		}
	}
	p.trailingAttrs(code, &attrs)
	types := p.types()
	if len(types) != len(names) {
		p.fail("%d results are named and %d types given", len(names), len(types))
	}
	b.Pos = p.position()
	op := b.Op(code, attrs, types, args...)
	p.regions(op)
	for i, name := range names {
		p.values[name] = op.results[i]
	}
}

func (p *parser) opcode() Opcode {
	for code := Opcode(1); code < opcodeCount; code++ {
		if p.accept(opcodes[code].name) {
			return code
		}
	}
	p.unexpected("an op")
	return 0
}

func (p *parser) leadingAttrs(code Opcode) Attrs {
	var attrs Attrs
	kinds := opcodes[code].kinds
	if p.token != endOfText && slices.Contains(kinds, Kind(p.token)) {
		attrs.Kind = Kind(p.next())
	} else if kinds != nil && !slices.Contains(kinds, "") {
		p.unexpected("a kind of " + code.String())
	}
	for bit, name := range flagNames {
		if p.accept(name) {
			attrs.Flags |= 1 << bit
		}
	}
	if p.token == "@" {
		attrs.Symbol = p.symbol()
	}
	return attrs
}

func (p *parser) trailingAttrs(code Opcode, attrs *Attrs) {
	attrs.Size, attrs.Align = p.setting("size"), p.setting("align")
	if key := opcodes[code].setting; key != "" {
		*attrs.setting(key) = p.setting(key)
	}
	if p.acceptKey("lanes") {
		attrs.Lanes = p.integers()
	}
	if p.acceptKey("nodes") {
		attrs.Nodes = p.integers()
	}
}

func (p *parser) regions(op *Op) {
	for _, word := range opcodes[op.Code].regions {
		if word != "" && !p.accept(word) {
			if op.Code == OpIf {
				AtEnd(op.AddRegion(), Pos{}).Yield()
			}
			return
		}
		r := op.AddRegion()
		if p.accept("(") {
			p.declarations(func(_ string, t Type) *Value { return r.AddArg(t) })
		}
		p.body(r)
	}
}

func (p *parser) valueName() string {
	p.expect("%")
	return p.word()
}

func (p *parser) operand() *Value {
	if !p.accept("%") {
		return p.literal(p.typ())
	}
	v := p.values[p.token]
	if v == nil {
		p.fail("%%%s is not defined", p.token)
	}
	p.next()
	return v
}

func (p *parser) literal(t Type) *Value {
	if p.accept("undef") {
		return Undef(t)
	}
	if bits, err := strconv.ParseUint(p.token, 0, 64); err == nil && (t.Class != Float || strings.HasPrefix(p.token, "0x")) {
		p.next()
		return Const(t, bits)
	}
	if t.Class != Float {
		return ConstInt(t, p.integer())
	}
	x, err := strconv.ParseFloat(p.token, t.Bits)
	if err != nil {
		p.unexpected("a number")
	}
	p.next()
	return ConstFloat(t, x)
}

func (p *parser) types() []Type {
	var types []Type
	for more := p.accept(":"); more; more = p.accept(",") {
		types = append(types, p.typ())
	}
	return types
}

func (p *parser) typ() Type {
	t, ok := parseType(p.token)
	if !ok {
		p.unexpected("a type")
	}
	p.next()
	return t
}

func parseType(word string) (t Type, ok bool) {
	elem, lanes, isVector := strings.Cut(word, "x")
	switch elem {
	case "ptr":
		t = Ptr
	case "f32":
		t = F32
	case "f64":
		t = F64
	default:
		digits, isInt := strings.CutPrefix(elem, "i")
		bits, err := strconv.Atoi(digits)
		if !isInt || err != nil || bits < 1 || bits > MaxIntBits {
			return t, false
		}
		t = Int(bits)
	}
	if !isVector {
		return t, true
	}
	n, err := strconv.Atoi(lanes)
	return t.Vector(n), err == nil && 1 <= n && n <= maxLanes
}

func (p *parser) position() Pos {
	if !p.accept("at") {
		return Pos{}
	}
	pos := Pos{File: p.file}
	if p.atString() {
		pos.File = p.quoted()
	}
	pos.Line = int(p.integer())
	p.expect(":")
	pos.Col = int(p.integer())
	return pos
}
