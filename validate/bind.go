package validate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/signature"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/array"
	"gpu2cpu/validate/internal/casefile"
	"gpu2cpu/validate/internal/launch"
)

// binding is a case matched with its kernel's parameters.
type binding struct {
	*casefile.Case
	parameters []signature.Parameter
	job        launch.Job
	buffers    []*buffer // as in the job
	// interpreted is what the interpreter leaves, while a reference needs it.
	interpreted *launch.Memory
}

type buffer struct {
	*casefile.Buffer
	name       string
	initial    array.Source
	writable   bool // some parameter that points to it is not declared const
	holdsBF16  bool
	want       array.Source
	wantOrigin string // empty if it is not compared
}

// view returns how to read elements of the buffer or its reference, so that a tolerance never applies to bit patterns.
func (b *buffer) view(e array.Element) array.Element {
	if b.holdsBF16 && e.Equal(array.Plain(bfloatBits)) {
		return array.Plain(bfloat)
	}
	return e
}

func bind(m *parallel.Module, c *casefile.Case) (*binding, error) {
	f, err := findKernel(m, c)
	if err != nil {
		return nil, err
	}
	b := &binding{
		Case: c, parameters: signature.Parameters(f),
		job: launch.Job{Kernel: f.Kernel.Symbol, Grid: c.Grid, Block: c.Block, SharedBytes: c.SharedBytes},
	}
	var names []string
	for _, p := range b.parameters {
		names = append(names, p.Name)
	}
	given := map[string]*casefile.Arg{}
	for _, arg := range c.Args {
		if given[arg.Name] = arg; !slices.Contains(names, arg.Name) {
			return nil, diag.Errorf(arg.Pos, "%s has no parameter %q%s", c.Kernel, arg.Name, casefile.Suggest(arg.Name, names))
		}
		if err := b.load(arg); err != nil {
			return nil, err
		}
	}
	for i, name := range names {
		arg := given[name]
		if arg == nil {
			return nil, diag.Errorf(c.Pos, "the argument %s is missing", name).WithNote(f.Pos, "%s is declared here", c.Kernel)
		}
		bound, err := b.argument(arg, f.Params[i], f.Body.Args()[i].Type)
		if err != nil {
			return nil, diag.Errorf(arg.Pos, "%s: %v", arg.Name, err).WithNote(f.Pos, "%s is declared here", c.Kernel)
		}
		b.job.Args = append(b.job.Args, bound)
	}
	return b, nil
}

func (b *binding) load(arg *casefile.Arg) error {
	if arg.Buffer == nil {
		return nil
	}
	initial, err := arg.Buffer.Initial()
	if err != nil {
		return err
	}
	b.buffers = append(b.buffers, &buffer{Buffer: arg.Buffer, name: arg.Name, initial: initial})
	b.job.Buffers = append(b.job.Buffers, launch.Buffer{Name: arg.Name, ElemSize: initial.Size, Size: initial.Bytes(), Fill: initial.Fill})
	return nil
}

func (b *binding) argument(arg *casefile.Arg, p parallel.Param, t parallel.Type) (launch.Arg, error) {
	switch declared := typeOf(p, t); {
	case t == parallel.Ptr && !launch.IsStruct(p):
		return b.pointer(arg, declared)
	case t.IsVector() || t.Bits > 64:
		return launch.Arg{}, fmt.Errorf("a case file cannot give a parameter of type %s", declared.Name)
	default:
		value, err := declared.value(arg, p.Align)
		return launch.Arg{Bytes: value}, err
	}
}

func (b *binding) pointer(arg *casefile.Arg, declared parameterType) (launch.Arg, error) {
	if len(arg.Values) == 1 && arg.Values[0] == int64(0) && !arg.IsList {
		return launch.Arg{Bytes: make([]byte, 8)}, nil
	}
	at := slices.IndexFunc(b.buffers, func(other *buffer) bool { return other.name == cmp.Or(arg.Alias, arg.Name) })
	if at < 0 {
		return launch.Arg{}, errors.New(`want a buffer, such as { file = "x.npy" }, or 0 for a null pointer`)
	}
	target := b.buffers[at]
	target.writable = target.writable || !declared.Const
	target.holdsBF16 = target.holdsBF16 || declared.holdsBFloats()
	return launch.Arg{Buffer: at}, declared.admit(target.initial)
}

func (b *binding) release() {
	if b.interpreted != nil {
		b.interpreted.Free()
	}
	b.interpreted = nil
}
