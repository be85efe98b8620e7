package validate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/array"
	"gpu2cpu/validate/internal/casefile"
	"gpu2cpu/validate/internal/launch"
)

// binding is a case matched with its kernel's parameters.
type binding struct {
	*casefile.Case
	job     launch.Job
	buffers []*buffer // as in the job
}

type buffer struct {
	*casefile.Buffer
	name     string
	initial  *array.Array
	writable bool // some parameter that points to it is not declared const
	want     *array.Array
	source   string // where want came from
}

func bind(m *parallel.Module, c *casefile.Case) (*binding, error) {
	f, err := findKernel(m, c)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(f.Params))
	for i, p := range f.Params {
		names[i] = cmp.Or(p.Name, fmt.Sprint("arg", i))
	}
	b := &binding{Case: c, job: launch.Job{Kernel: f.Kernel.Symbol, Grid: c.Grid, Block: c.Block, SharedBytes: c.SharedBytes}}
	given := map[string]*casefile.Arg{}
	for _, arg := range c.Args {
		if given[arg.Name] = arg; !slices.Contains(names, arg.Name) {
			return nil, diag.Errorf(arg.Pos, "%s has no parameter %q%s", c.Kernel, arg.Name, casefile.Suggest(arg.Name, names))
		}
		if err := b.load(arg); err != nil {
			return nil, err
		}
	}
	for i, declared := range declarations(f) {
		arg := given[names[i]]
		if arg == nil {
			return nil, diag.Errorf(c.Pos, "the argument %s is missing", names[i]).WithNote(f.Pos, "%s is declared here", c.Kernel)
		}
		bound, err := b.argument(arg, f.Params[i], f.Body.Args()[i].Type, declared)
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
	b.job.Buffers = append(b.job.Buffers, launch.Buffer{Name: arg.Name, ElemSize: initial.Type.Size, Data: initial.Data})
	return nil
}

func (b *binding) argument(arg *casefile.Arg, p parallel.Param, t parallel.Type, declared declaration) (launch.Arg, error) {
	switch {
	case launch.IsStruct(p):
		if padded := (int64(len(arg.Struct)) + p.Align - 1) / p.Align * p.Align; arg.Struct == nil || padded != p.Size {
			return launch.Arg{}, fmt.Errorf("want a struct of %d bytes, as { fields = [...] }; %d bytes are given", p.Size, len(arg.Struct))
		}
		return launch.Arg{Bytes: slices.Concat(arg.Struct, make([]byte, int(p.Size)-len(arg.Struct)))}, nil
	case t == parallel.Ptr:
		return b.pointer(arg, declared)
	case t.IsVector() || t.Bits > 64:
		return launch.Arg{}, fmt.Errorf("a case file cannot give a parameter of type %s", t)
	}
	value := array.New(scalarType(t, declared, arg.Scalar), 1)
	return launch.Arg{Bytes: value.Data}, value.Set(0, arg.Scalar)
}

func (b *binding) pointer(arg *casefile.Arg, declared declaration) (launch.Arg, error) {
	if arg.Scalar == int64(0) {
		return launch.Arg{Bytes: make([]byte, 8)}, nil
	}
	at := slices.IndexFunc(b.buffers, func(other *buffer) bool { return other.name == cmp.Or(arg.Alias, arg.Name) })
	if at < 0 {
		return launch.Arg{}, errors.New(`want a buffer, such as { file = "x.npy" }, or 0 for a null pointer`)
	}
	target := b.buffers[at]
	if arg.Alias == "" && !declared.admits(target.initial.Type) {
		return launch.Arg{}, fmt.Errorf("the parameter is %s, but the buffer holds %s", declared.text, target.initial.Type)
	}
	target.writable = target.writable || !declared.readOnly
	return launch.Arg{Buffer: at}, nil
}

// scalarType returns the type that a value must fit. If the parameter's sign is not known, either will do.
func scalarType(t parallel.Type, declared declaration, value any) array.Type {
	whole, _ := value.(int64)
	switch {
	case declared.number.Size != 0:
		return declared.number
	case t.Class == parallel.Float:
		return array.Type{Class: array.Float, Size: t.Bits / 8}
	case t == parallel.I1:
		return array.Type{Class: array.Bool, Size: 1}
	case whole > 0:
		return array.Type{Class: array.Unsigned, Size: t.Bits / 8}
	}
	return array.Type{Class: array.Signed, Size: t.Bits / 8}
}
