package emit

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/signature"
	"gpu2cpu/parallel"
)

// defineVariables defines the variables in global and constant memory.
func (e *emitter) defineVariables() error {
	defined := map[*parallel.Global]*ir.Global{}
	for _, g := range e.in.Globals {
		if g.Space == parallel.SharedSpace {
			continue
		}
		out := e.out.Variable(g.Name+".var", ll.Zero(ll.Bytes(g.Size)))
		out.Align = ir.Align(preferredAlign(g))
		defined[g], e.addresses[g.Name] = out, ll.Address(out)
		if g.Managed {
			out = e.out.Variable(g.Name+".cell", ll.Address(out))
			e.cells[g.Name] = ll.Address(out)
		}
		e.declareGlobal(g, out, g.Managed)
	}
	for _, g := range e.in.Globals {
		if out := defined[g]; out != nil && len(g.Init)+len(g.Relocs) > 0 {
			init, err := e.initialValue(g)
			if err != nil {
				return err
			}
			out.Init, out.ContentType = init, init.Type()
		}
	}
	return nil
}

// initialValue returns a packed struct of runs of bytes and addresses.
func (e *emitter) initialValue(g *parallel.Global) (ll.Constant, error) {
	var fields []ll.Constant
	at := int64(0)
	bytesUpTo := func(end int64) {
		if given := min(end, int64(len(g.Init))); given > at {
			fields, at = append(fields, constant.NewCharArray(g.Init[at:given])), given
		}
		if end > at {
			fields, at = append(fields, ll.Zero(ll.Bytes(end-at))), end
		}
	}
	for _, r := range g.Relocs {
		if e.addresses[r.Symbol] == nil || e.cells[r.Symbol] != nil {
			return nil, diag.Errorf(g.Pos, "initialising %s with the address of %s is not supported: "+
				"that of a kernel, or of a shared or managed variable, is not a constant",
				signature.Name(g.Name), signature.Name(r.Symbol))
		}
		bytesUpTo(r.Offset)
		fields = append(fields, ll.Displaced(e.addresses[r.Symbol], r.Addend))
		at += parallel.Ptr.ElemSize()
	}
	bytesUpTo(g.Size)
	init := ll.Struct(fields...)
	init.Typ.Packed = true
	return init, nil
}
