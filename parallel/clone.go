package parallel

import "slices"

// Mapping says which values stand for which in a copy.
type Mapping map[*Value]*Value

// Get returns what stands for v: v itself unless it is mapped.
func (m Mapping) Get(v *Value) *Value {
	if w, ok := m[v]; ok {
		return w
	}
	return v
}

// GetAll returns what stands for each of the values.
func (m Mapping) GetAll(values []*Value) []*Value {
	mapped := make([]*Value, len(values))
	for i, v := range values {
		mapped[i] = m.Get(v)
	}
	return mapped
}

// SetAll makes each of the copies stand for the original at its position.
func (m Mapping) SetAll(originals, copies []*Value) {
	for i, v := range originals {
		m[v] = copies[i]
	}
}

// Clone copies op and its regions here, translating operands through m and adding the new values to it.
func (b *Builder) Clone(op *Op, m Mapping) *Op {
	clone := b.Op(op.Code, op.Attrs, TypesOf(op.results), m.GetAll(op.args)...)
	clone.Pos = op.Pos
	for _, r := range op.regions {
		cloneRegion(r, clone.AddRegion(), m)
	}
	m.SetAll(op.results, clone.results)
	return clone
}

// Recompute copies here the ops that make v, operands first, and adds their results to m. It goes back as far as the
// values in m, and those for which stand returns what is to stand for them.
func (b *Builder) Recompute(v *Value, m Mapping, stand func(*Value) *Value) *Value {
	if _, done := m[v]; done || v.IsLiteral() {
		return m.Get(v)
	}
	if w := stand(v); w != nil {
		m[v] = w
		return w
	}
	for _, arg := range v.def.args {
		b.Recompute(arg, m, stand)
	}
	b.Clone(v.def, m)
	return m[v]
}

// Outside returns the rule for Recompute that keeps the values from outside op, and copies the rest.
func Outside(op *Op) func(*Value) *Value {
	return func(v *Value) *Value {
		if op.Defines(v) {
			return nil
		}
		return v
	}
}

func cloneRegion(from, to *Region, m Mapping) {
	for _, arg := range from.args {
		m[arg] = to.AddArg(arg.Type)
	}
	b := AtEnd(to, Pos{})
	for op := range from.Ops() {
		b.Clone(op, m)
	}
}

// Clone returns a copy of f that shares nothing with it.
func (f *Func) Clone() *Func {
	clone := &Func{Name: f.Name, Params: slices.Clone(f.Params), Results: slices.Clone(f.Results), Body: &Region{}, Pos: f.Pos}
	if f.Kernel != nil {
		kernel := *f.Kernel
		clone.Kernel = &kernel
	}
	cloneRegion(f.Body, clone.Body, Mapping{})
	return clone
}

// Clone returns a copy of m that shares only its globals and debug information, which passes never change.
func (m *Module) Clone() *Module {
	clone := &Module{Globals: slices.Clone(m.Globals), Debug: m.Debug}
	for _, f := range m.Funcs {
		clone.Funcs = append(clone.Funcs, f.Clone())
	}
	return clone
}
