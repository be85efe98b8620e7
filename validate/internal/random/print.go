package random

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

type printer struct {
	strings.Builder
	depth int
}

func (p *printer) line(format string, args ...any) {
	fmt.Fprintf(p, "%*s%s\n", 2*p.depth, "", fmt.Sprintf(format, args...))
}

func (k *Kernel) source(name string, arrays []*array, variables []*variable) string {
	var params, locals []string
	for _, a := range arrays {
		switch a.space {
		case inputSpace, globalSpace:
			parameter, local := a.parameter()
			if params = append(params, parameter); local != "" {
				locals = append(locals, local)
			}
		case constantSpace:
			locals = append(locals, fmt.Sprintf("static __constant__ %s %s[] = {%s};", a.elem, a.name, k.initialiser(a)))
		case sharedSpace:
			locals = append(locals, fmt.Sprintf("alignas(8) __shared__ %s%s %s[%d];", keyword("volatile", a.volatile), a.elem, a.name, a.count))
		case dynamicSpace:
			locals = append(locals, fmt.Sprintf("%s* %s = (%[1]s*)dynamic_shared;", a.elem, a.name))
		case privateSpace:
			locals = append(locals, fmt.Sprintf("alignas(8) %s %s[%d];", a.elem, a.name, a.count))
		}
	}
	var scalars []string
	boxed := 0
	for _, v := range variables {
		switch {
		case v.argument != nil && k.boxedScalars:
			scalars = append(scalars, fmt.Sprintf("%s %s = scalars.at[%d];", v.typ, v.name, boxed))
			boxed++
		case v.argument != nil:
			params = append(params, fmt.Sprintf("%s %s", v.typ, v.name))
		case v.typ == pointer:
			scalars = append(scalars, fmt.Sprintf("%s* %s = 0;", v.target, v.name))
		default:
			scalars = append(scalars, fmt.Sprintf("%s %s = 0;", v.typ, v.name))
		}
	}
	if boxed > 0 {
		params = append(params, fmt.Sprintf("Fields<i32, %d> scalars", boxed))
	}
	p := &printer{}
	p.line(`extern "C" __global__ void %s(%s) {`, name, strings.Join(params, ", "))
	for _, local := range append(locals, strings.Join(scalars, " ")) {
		p.line("  %s", local)
	}
	p.block(k.body)
	p.line("}")
	return p.String()
}

func keyword(word string, wanted bool) string {
	if wanted {
		return word + " "
	}
	return ""
}

func (k *Kernel) initialiser(a *array) string {
	var elements []string
	for cell := range slices.Chunk(k.buffer(a).Initial(), a.elem.size()) {
		elements = append(elements, literal(decode(cell, a.elem), a.elem))
	}
	return strings.Join(elements, ", ")
}

func (p *printer) block(body []*stmt) {
	p.depth++
	for _, s := range body {
		p.statement(s)
	}
	p.depth--
}

func (p *printer) statement(s *stmt) {
	switch s.kind {
	case ifStmt:
		p.line("if (%s) {", s.value)
		p.block(s.arms[0])
		if len(s.arms[1]) > 0 {
			p.line("} else {")
			p.block(s.arms[1])
		}
		p.line("}")
	case loopStmt:
		if len(s.arms[1]) > 0 {
			p.line("for (; %s; %s) {", s.value, s.arms[1][0].simple())
		} else {
			p.line("while (%s) {", s.value)
		}
		p.block(s.arms[0])
		p.line("}")
	case doStmt:
		p.line("do {")
		p.block(s.arms[0])
		p.line("} while (%s);", s.value)
	case switchStmt:
		p.line("switch (%s) {", s.value)
		for i, arm := range s.arms {
			if i < len(s.arms)-1 {
				p.line("case %d:;", i)
			} else {
				p.line("default:;")
			}
			p.block(arm)
		}
		p.line("}")
	case inTurnStmt:
		for _, inner := range s.arms[0] {
			p.statement(inner)
		}
	case meetStmt:
		p.meeting(s)
	default:
		p.line("%s;", s.simple())
	}
}

// The ways to print a meetStmt.
const (
	asTwoArms = iota
	asTwoIfs
	asTwoTrips
)

func (p *printer) meeting(s *stmt) {
	yes := slices.Concat(s.arms[yesBefore], s.arms[meeting], s.arms[yesAfter])
	no := slices.Concat(s.arms[noBefore], s.arms[meeting], s.arms[noAfter])
	switch s.count {
	case asTwoArms:
		p.statement(branch(s.value, yes, no))
	case asTwoIfs:
		p.statement(when(s.value, yes...))
		p.statement(branch(s.value, nil, no))
	case asTwoTrips:
		p.line("for (u32 trip = 0; trip < 2 + %s; trip++) if (trip == %s) {", unknownZero, s.value.operand())
		p.block(slices.Concat([]*stmt{branch(s.value, s.arms[yesBefore], s.arms[noBefore])}, s.arms[meeting],
			[]*stmt{branch(s.value, s.arms[yesAfter], s.arms[noAfter])}))
		p.line("}")
	}
}

var fixedText = map[stmtKind]string{
	breakStmt: "break", continueStmt: "continue", returnStmt: "return", barrierStmt: "__syncthreads()",
	fenceStmt: "__threadfence()", gridSyncStmt: "cooperative_groups::this_grid().sync()",
}

// simple spells a statement that holds no others.
func (s *stmt) simple() string {
	if s.text != "" {
		words := []string{"COUNT", strconv.Itoa(s.count)}
		for word, operand := range map[string]*expr{"TARGET": s.target, "VALUE": s.value, "SYNC": s.sync} {
			if operand != nil {
				words = append(words, word, operand.String())
			}
		}
		return strings.NewReplacer(words...).Replace(s.text)
	}
	switch s.kind {
	case assignStmt:
		return fmt.Sprintf("%s = %s", s.variable.name, s.value)
	case storeStmt:
		return fmt.Sprintf("%s = %s", s.target, s.value)
	case atomicStmt:
		if s.variable != nil {
			return fmt.Sprintf("%s = %s(&%s, %s)", s.variable.name, s.name, s.target, s.value)
		}
		return fmt.Sprintf("%s(&%s, %s)", s.name, s.target, s.value)
	case ticketStmt:
		return fmt.Sprintf("atomicAdd(&%s, (%s)atomicAdd(&%s, (%s)1))", s.value, s.value.typ, s.target, s.target.typ)
	case copyStmt:
		return fmt.Sprintf("__builtin_memcpy(&%s, &%s, %d)", s.target, s.value, s.count*s.target.typ.size())
	case clearStmt:
		return fmt.Sprintf("__builtin_memset(&%s, 0, %d)", s.target, s.count*s.target.typ.size())
	case callStmt:
		return fmt.Sprintf("%s = drain(&%s, %d)", s.variable.name, s.target, s.count)
	case syncWarpStmt:
		return fmt.Sprintf("__syncwarp(%s)", s.value)
	}
	return fixedText[s.kind]
}

func spell(x uint64, typ scalar) string {
	switch {
	case typ.isFloat():
		return strconv.FormatFloat(float(x), 'g', -1, 64)
	case typ.isSigned():
		return strconv.FormatInt(int64(x), 10)
	}
	return strconv.FormatUint(x, 10)
}

func (e *expr) String() string {
	switch e.op {
	case opConstant:
		return literal(e.bits, e.typ)
	case opVariable:
		return e.variable.name
	case opArray:
		return e.array.name
	case opBuiltin:
		return [...]string{"threadIdx.", "blockIdx.", "blockDim.", "gridDim."}[e.bits/3] + "xyz"[e.bits%3:][:1]
	case opCast:
		if e.guarded {
			return fmt.Sprintf("to_int(%s)", e.args[0])
		}
		return fmt.Sprintf("(%s)%s", e.typ, e.args[0].operand())
	case opSelect:
		return fmt.Sprintf("%s ? %s : %s", e.args[0].operand(), e.args[1].operand(), e.args[2].operand())
	case opElement:
		return e.element()
	case opAdvance:
		return e.infix("+")
	case opCompare, opLogical:
		return e.infix(e.name)
	case opArithmetic:
		return e.arithmetic()
	case opWarp:
		if e.bits != 0 {
			return fmt.Sprintf("%s(%s, %s, %s, %d)", e.name, e.args[0], e.args[1], e.args[2], e.bits)
		}
	}
	return e.call(e.name)
}

func literal(x uint64, typ scalar) string {
	switch text := spell(x, typ); {
	case typ == i32 && int64(x) != math.MinInt32:
		return text
	case typ == u32:
		return text + "u"
	case typ == u64:
		return text + "ull"
	case typ == i64 && int64(x) == math.MinInt64:
		return fmt.Sprintf("(i64)%#x", x)
	default:
		return fmt.Sprintf("(%s)%s", typ, text)
	}
}

// operand spells e so that it binds as tightly as a cast.
func (e *expr) operand() string {
	switch e.op {
	case opSelect, opAdvance, opCompare, opLogical, opArithmetic:
		return "(" + e.String() + ")"
	}
	return e.String()
}

func (e *expr) infix(operator string) string {
	return fmt.Sprintf("%s %s %s", e.args[0].operand(), operator, e.args[1].operand())
}

func (e *expr) call(function string) string {
	args := make([]string, len(e.args))
	for i, arg := range e.args {
		args[i] = arg.String()
	}
	return fmt.Sprintf("%s(%s)", function, strings.Join(args, ", "))
}

func (e *expr) element() string {
	base := e.args[0].operand()
	if a := e.args[0].array; a != nil && a.elem != e.typ {
		base = fmt.Sprintf("((%s*)%s)", e.typ, base)
	}
	if e.guarded {
		return fmt.Sprintf("%s[(u32)%s %% %d]", base, e.args[1].operand(), e.bits)
	}
	return fmt.Sprintf("%s[%s]", base, e.args[1])
}

func (e *expr) arithmetic() string {
	switch {
	case e.name == "min" || e.name == "max":
		return e.call(e.name)
	case !e.guarded:
		return e.infix(e.name)
	case e.typ.isFloat():
		return e.call("unfused_product")
	case e.name == "/":
		return e.call(fmt.Sprintf("quotient<%s>", e.typ))
	case e.name == "%":
		return e.call(fmt.Sprintf("modulo<%s>", e.typ))
	}
	left, right := e.args[0].operand(), e.args[1].operand()
	if e.name == "<<" || e.name == ">>" {
		right = fmt.Sprintf("(%s & %d)", right, 8*e.typ.size()-1)
	}
	if e.name == ">>" || !e.typ.isSigned() {
		return fmt.Sprintf("%s %s %s", left, e.name, right)
	}
	return fmt.Sprintf("(%s)((%s)%s %s %s)", e.typ, e.typ.unsigned(), left, e.name, right)
}
