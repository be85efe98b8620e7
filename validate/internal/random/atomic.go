package random

var atomicOperators = map[string]string{
	"atomicAdd": "+", "atomicSub": "-", "atomicMin": "min", "atomicMax": "max",
	"atomicAnd": "&", "atomicOr": "|", "atomicXor": "^", "add_by_cas": "+",
}

func (e *evaluator) atomic(s *stmt, t int) {
	p := e.locate(s.target, t)
	switch {
	case s.kind == ticketStmt:
		// Who gets which ticket is open, but their sum is not, as long as only this statement hands them out.
		ticket := e.combine(p, t, access{name: "ticket", site: s}, "+", 1)
		e.combine(e.locate(s.value, t), t, access{name: "atomicAdd"}, "+", convert(ticket, p.typ, s.value.typ))
	case s.variable == nil:
		e.combine(p, t, access{name: s.name}, atomicOperators[s.name], e.value(s.value, t))
	default:
		x, old := e.value(s.value, t), e.load(p, t)
		if s.name != "atomicExch" {
			x, _ = arithmetic(atomicOperators[s.name], old, x, p.typ)
		}
		e.store(p, t, e.finite(x, p.typ))
		e.values[t][s.variable.id] = old
	}
}

// combine runs an atomic whose order does not matter among those of its kind.
func (e *evaluator) combine(p place, t int, kind access, operator string, x uint64) (old uint64) {
	e.record(p, t, kind)
	old = e.contents(p)
	if p.typ.isFloat() && (!isWholeBelow(old, 1<<22) || !isWholeBelow(x, 1<<22) || float(x) < 0) {
		e.object("a sum of floats depends on its order")
	}
	result, _ := arithmetic(operator, old, x, p.typ)
	encode(p.bytes(), result, p.typ)
	return old
}
