package parallel

import "slices"

// textVersion is the newest version of the text form, and that of text with no version line.
const textVersion = 2

// oldestVersion returns the first version of the text form that can hold m.
func (m *Module) oldestVersion() int {
	if m.Debug != nil {
		return 2
	}
	isNew := func(op *Op) bool {
		return slices.Contains([]Opcode{OpField, OpToShared, OpFromShared, OpInSpace, OpCompress}, op.Code) ||
			op.Flags.Has(Rereads|InStep|Relaxed|AcqRel|Rolled|Defined|Serial) || op.IsAligned() || op.Kind == Dot ||
			op.Service() == PartialSums || op.Service() == CountQueue
	}
	regroups := func(f *Func) bool { return f.Kernel != nil && (f.Kernel.Fuses > 0 || f.Kernel.IsTurned()) }
	if slices.ContainsFunc(m.Funcs, regroups) || slices.ContainsFunc(m.Globals, func(g *Global) bool { return g.Source != nil }) ||
		slices.ContainsFunc(m.Funcs, func(f *Func) bool { return f.hasSignature() || f.Body.Find(isNew) != nil }) {
		return 2
	}
	return 1
}

// fusesAsInVersion1 reports whether k is of a kind that only version 1 has, which is known even with no version line: a twin
// that ran Fuses blocks of a plain version at a time. It is left out, and the plain version runs all the blocks.
func (k *Kernel) fusesAsInVersion1() bool { return k.Fuses > 0 && k.Block != [3]int{} }

// upgradeFromVersion1 makes code take its plain paths where it left it to the runtime to say that arrays are apart.
// The runtime no longer checks that.
func upgradeFromVersion1(f *Func) {
	for _, op := range f.Body.Collect(Is(OpRuntime)) {
		switch {
		case op.Symbol == "__gpu2cpu_rt_is_unaliased" && len(op.results) == 1:
			op.ReplaceWith(Const(op.Result().Type, 0))
		case op.Service() == PartialSums && len(op.args) == 3:
			op.SetArg(2, Const(I32, 0)) // for no atomics, a copy never pays
		}
	}
}
