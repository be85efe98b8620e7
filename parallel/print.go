package parallel

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// flagNames lists the flags in the order of their bits.
var flagNames = []string{"nsw", "nuw", "volatile", "unshared", "likely", "unlikely", "polls", "peeks", "rereads", "in_step", "relaxed", "acq_rel", "rolled", "defined", "serial", "streams"}

// String returns the module in the text form, which Parse reads back.
func (m *Module) String() string {
	var text strings.Builder
	p := printer{out: &text}
	p.printf("pir %d\n", m.oldestVersion())
	for i, g := range m.Globals {
		if i == 0 {
			p.printf("\n")
		}
		p.global(g)
	}
	for _, f := range m.Funcs {
		p.printf("\n")
		p.function(f)
	}
	for _, versions := range m.Kernels() {
		if versions[0].hasSignature() {
			p.signature(versions[0])
		}
	}
	for _, g := range m.Globals {
		if g.Source != nil {
			p.declaration(g)
		}
	}
	if m.Debug != nil {
		p.debugInfo(m.Debug)
	}
	return text.String()
}

// String returns the function in the text form.
func (f *Func) String() string {
	var text strings.Builder
	p := printer{out: &text}
	p.function(f)
	return text.String()
}

type printer struct {
	out   *strings.Builder
	names map[*Value]string
	count int
	file  string // positions in the function's own file leave the name out
	depth int
	notes map[*Op]string
}

func (p *printer) printf(format string, args ...any) { fmt.Fprintf(p.out, format, args...) }

// write is for what every op has, since printf takes several times as long.
func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.out.WriteString(text)
	}
}

func (p *printer) indent() { p.write(strings.Repeat("  ", p.depth)) }

func (p *printer) word(present bool, word string) {
	if present {
		p.write(" ", word)
	}
}

func (p *printer) setting(key string, value int64) {
	if value != 0 {
		p.printf(" %s=%d", key, value)
	}
}

func (p *printer) list(key string, values []int) {
	if values != nil {
		p.printf(" %s=%v", key, values)
	}
}

func (p *printer) global(g *Global) {
	p.printf("%s %s", g.Space, symbol(g.Name))
	p.word(g.Dynamic, "dynamic")
	p.word(g.Managed, "managed")
	p.word(g.Internal, "internal")
	p.printf(" size=%d align=%d", g.Size, g.Align)
	if len(g.Init) > 0 {
		p.printf(" init=\"%x\"", g.Init)
	}
	for _, r := range g.Relocs {
		p.printf(" reloc=[%d %s %d]", r.Offset, symbol(r.Symbol), r.Addend)
	}
	p.position(g.Pos)
	p.printf("\n")
}

func (p *printer) function(f *Func) {
	p.names, p.count, p.file = map[*Value]string{}, 0, ""
	keyword := "func"
	if f.Kernel != nil {
		keyword = "kernel"
	}
	p.printf("%s %s(", keyword, symbol(f.Name))
	p.params(f)
	p.printf(")")
	p.types(f.Results)
	if k := f.Kernel; k != nil {
		p.word(k.Symbol != f.Name, "symbol="+symbol(k.Symbol))
		p.setting("max_threads", int64(k.MaxThreads))
		p.word(k.FTZ, "ftz")
		p.word(k.Block != [3]int{}, fmt.Sprintf("block=%v", k.Block))
		p.setting("x_multiple", int64(k.XMultiple))
		p.word(k.IntGrid, "int_grid=1")
		p.word(k.IsTurned(), fmt.Sprintf("axes=[%d %d]", k.ThreadAxis, k.BlockAxis))
		for _, pitch := range k.Pitches {
			p.printf(" pitch=[%d %d %d %d %d]", pitch.Param, pitch.Offset, pitch.Bits, pitch.Least, pitch.Per)
			p.word(pitch.ForOrder, "for_order")
		}
		p.setting("ordered", int64(k.Ordered))
		p.setting("fuses", int64(k.Fuses))
		p.word(k.Parts != [3]int{}, fmt.Sprintf("parts=%v", k.Parts))
		p.word(k.Method != "", "method="+string(k.Method))
	}
	p.position(f.Pos)
	p.file = f.Pos.File
	p.body(f.Body)
	p.printf("\n")
	p.file = ""
}

func (p *printer) params(f *Func) {
	taken := map[string]bool{}
	for i, param := range f.Params {
		arg := f.Body.args[i]
		named := isIdentifier(param.Name) && !taken[param.Name]
		if named {
			p.names[arg], taken[param.Name] = "%"+param.Name, true
		}
		p.printf("%s%s: %s", separator(i), p.define(arg), arg.Type)
		p.word(!named && param.Name != "", "name="+strconv.Quote(param.Name))
		p.setting("size", param.Size)
		p.setting("align", param.Align)
	}
}

func (p *printer) body(r *Region) {
	p.printf(" {\n")
	p.depth++
	for op := range r.Ops() {
		if implied := op.Code == OpYield && len(op.args) == 0 && op.next == nil; !implied || p.notes[op] != "" {
			p.op(op)
		}
	}
	p.depth--
	p.indent()
	p.write("}")
}

func (p *printer) op(op *Op) {
	p.indent()
	for i, result := range op.results {
		p.write(separator(i), p.define(result))
	}
	p.word(len(op.results) > 0, "= ")
	p.write(op.Code.String())
	p.word(op.Kind != "", string(op.Kind))
	for bit, name := range flagNames {
		p.word(op.Flags.Has(1<<bit), name)
	}
	if op.Symbol != "" {
		p.write(" ", symbol(op.Symbol))
	}
	for i, arg := range op.args {
		p.word(i == 0, "")
		p.write(separator(i), p.operand(arg))
	}
	p.setting("size", op.Size)
	p.setting("align", op.Align)
	if key := opcodes[op.Code].setting; key != "" {
		p.printf(" %s=%d", key, *op.setting(key))
	}
	p.list("lanes", op.Lanes)
	p.list("nodes", op.Nodes)
	p.types(TypesOf(op.results))
	p.position(op.Pos)
	p.regions(op)
	p.write("\n")
	if note := p.notes[op]; note != "" {
		p.printf("%*s; ^ %s\n", 2*p.depth, "", note)
	}
}

func (p *printer) regions(op *Op) {
	for i, r := range op.regions {
		if op.Code == OpIf && i == 1 && len(op.results) == 0 && r.IsEmpty() {
			break
		}
		if words := opcodes[op.Code].regions; i < len(words) {
			p.word(words[i] != "", words[i])
		}
		for j, arg := range r.args {
			p.word(j == 0, "(")
			p.printf("%s%s: %s", separator(j), p.define(arg), arg.Type)
		}
		if len(r.args) > 0 {
			p.printf(")")
		}
		p.body(r)
	}
}

func (p *printer) types(types []Type) {
	for i, t := range types {
		p.word(i == 0, ": ")
		p.write(separator(i), t.String())
	}
}

func (p *printer) position(pos Pos) {
	if pos == (Pos{}) {
		return
	}
	p.write(" at")
	if pos.File != p.file {
		p.write(" ", strconv.Quote(pos.File))
	}
	p.write(" ", strconv.Itoa(pos.Line), ":", strconv.Itoa(pos.Col))
}

func (p *printer) define(v *Value) string {
	if p.names[v] == "" {
		p.names[v] = "%" + strconv.Itoa(p.count)
		p.count++
	}
	return p.names[v]
}

func (p *printer) operand(v *Value) string {
	if v.IsLiteral() {
		return v.Type.String() + " " + literal(v)
	}
	if name, ok := p.names[v]; ok {
		return name
	}
	return "%?"
}

// literal spells a constant or undef. Floats that are not finite are given as their bits.
func literal(v *Value) string {
	if v.undef {
		return "undef"
	}
	if v.Type.Bits == 1 {
		return strconv.FormatUint(v.bits, 10)
	}
	if n, ok := v.Int(); ok {
		return strconv.FormatInt(n, 10)
	}
	x := math.Float64frombits(v.bits)
	if v.Type.Bits == 32 {
		x = float64(math.Float32frombits(uint32(v.bits)))
	}
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return fmt.Sprintf("%#x", v.bits)
	}
	return strconv.FormatFloat(x, 'g', -1, v.Type.Bits)
}

func symbol(name string) string {
	if isIdentifier(name) {
		return "@" + name
	}
	return "@" + strconv.Quote(name)
}

func isIdentifier(name string) bool {
	for i := range len(name) {
		if !isWordByte(name[i]) {
			return false
		}
	}
	return name != "" && !isDigit(name[0])
}

func separator(index int) string {
	if index == 0 {
		return ""
	}
	return ", "
}
