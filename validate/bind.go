package validate

import (
	"errors"
	"fmt"
	"slices"

	"gpu2cpu/driver"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/signature"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/array"
	"gpu2cpu/validate/internal/casefile"
	"gpu2cpu/validate/internal/launch"
)

// binding is a case matched with its kernels' parameters and the module's variables.
type binding struct {
	*casefile.Case
	module  *parallel.Module
	job     launch.Job
	buffers []*buffer // as in the job
	// given holds the buffers that were made for structs that are given in place of pointers to them.
	given map[*casefile.Value]givenValue
	// unreferenced names the buffers that are compared with the interpreter.
	unreferenced []string
	// interpreted is what the interpreter leaves, while a reference needs it.
	interpreted *launch.Memory
}

type givenValue struct {
	buffer int
	launch.Arg
}

type buffer struct {
	*casefile.Buffer
	initial    array.Source // its Runs is nil until something points to it
	writable   bool         // something that points to it is not declared const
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

// call is a launch with its kernel, and a value or nil for each parameter.
type call struct {
	*casefile.Launch
	kernel *parallel.Func
	args   []*casefile.Value
}

func bind(imported *driver.Imported, c *casefile.Case) (*binding, error) {
	b := &binding{Case: c, module: imported.Module, given: map[*casefile.Value]givenValue{}}
	for _, declared := range c.Buffers {
		b.buffers, b.job.Buffers = append(b.buffers, &buffer{Buffer: declared}), append(b.job.Buffers, launch.Buffer{Name: declared.Name})
	}
	calls, err := matchArguments(imported, c)
	if err != nil {
		return nil, err
	}
	for _, v := range c.Variables {
		if err := b.bindVariable(v); err != nil {
			return nil, err
		}
	}
	bound := map[*casefile.Launch]launch.Launch{}
	for _, call := range calls {
		if bound[call.Launch], err = b.bindLaunch(call); err != nil {
			return nil, err
		}
	}
	for _, l := range c.Launches {
		b.job.Launches = append(b.job.Launches, bound[l])
	}
	if at := slices.IndexFunc(b.buffers, func(each *buffer) bool { return each.initial.Runs == nil }); at >= 0 {
		return nil, diag.Errorf(b.buffers[at].Pos, "no kernel is given %s", b.buffers[at].Name)
	}
	return b, nil
}

// matchArguments returns a call for each distinct launch.
func matchArguments(imported *driver.Imported, c *casefile.Case) ([]call, error) {
	var calls []call
	var parameters []string
	kernels, seen := map[string]*parallel.Func{}, map[*casefile.Launch]bool{}
	for _, l := range c.Launches {
		if seen[l] {
			continue
		}
		if seen[l] = true; kernels[l.Kernel] == nil {
			f, err := findKernel(imported, l)
			if err != nil {
				return nil, err
			}
			kernels[l.Kernel], parameters = f, append(parameters, parameterNames(f)...)
		}
		matched, names := call{Launch: l, kernel: kernels[l.Kernel]}, parameterNames(kernels[l.Kernel])
		for _, own := range l.Args {
			if !slices.Contains(names, own.Name) {
				return nil, diag.Errorf(own.Pos, "%s has no parameter %q%s", l.Kernel, own.Name, casefile.Suggest(own.Name, names))
			}
		}
		for _, name := range names {
			value, err := l.Arg(name)
			if err != nil {
				return nil, err
			}
			matched.args = append(matched.args, value)
		}
		calls = append(calls, matched)
	}
	return calls, c.CheckUse(parameters)
}

func parameterNames(f *parallel.Func) []string {
	var names []string
	for _, p := range signature.Parameters(f) {
		names = append(names, p.Name)
	}
	return names
}

func (b *binding) bindLaunch(c call) (launch.Launch, error) {
	f := c.kernel
	l := launch.Launch{Kernel: f.Kernel.Symbol, Grid: c.Grid, Block: c.Block, SharedBytes: c.SharedBytes}
	for i, name := range parameterNames(f) {
		if c.args[i] == nil {
			return l, diag.Errorf(c.Pos, "the argument %s is missing", name).WithNote(f.Pos, "%s is declared here", c.Kernel)
		}
		arg, err := b.argument(c.args[i], f.Params[i], f.Body.Args()[i].Type)
		if err != nil {
			return l, locate(err, c.args[i], c.Kernel, f.Pos)
		}
		l.Args = append(l.Args, arg)
	}
	return l, nil
}

// locate gives an error about a value that value's place, unless it has one.
func locate(err error, v *casefile.Value, taker string, declared parallel.Pos) error {
	if _, located := errors.AsType[*diag.Diagnostic](err); located {
		return err
	}
	located := diag.Errorf(v.Pos, "%s: %v", v.Name, err)
	if declared.File == "" {
		return located
	}
	return located.WithNote(declared, "%s is declared here", taker)
}

func (b *binding) argument(v *casefile.Value, p parallel.Param, t parallel.Type) (launch.Arg, error) {
	switch declared := typeOf(p, t); {
	case t == parallel.Ptr && !signature.IsStruct(p):
		arg := launch.Arg{Bytes: make([]byte, 8)}
		return arg, b.storePointer(&arg, 0, v, declared)
	case t.IsVector() || t.Bits > 64:
		return launch.Arg{}, fmt.Errorf("a case file cannot give a parameter of type %s", declared.Name)
	default:
		return b.encode(v, declared, 1)
	}
}

// storePointer puts into an argument the address of what a value gives.
func (b *binding) storePointer(into *launch.Arg, at int64, v *casefile.Value, pointee parameterType) (err error) {
	index, offset := 0, 0
	switch {
	case v.Number == int64(0):
		return nil
	case v.Buffer != nil:
		index = slices.Index(b.Buffers, v.Buffer)
		if err = b.attach(index, pointee, nil); err != nil {
			return err
		}
		contents := b.buffers[index].initial
		if offset = v.Offset * contents.Size; v.Offset < 0 || v.Offset > contents.Count() {
			return fmt.Errorf("element %d is outside %s, which has %d", v.Offset, v.Buffer.Name, contents.Count())
		}
	case v.Named != nil || v.List != nil && pointee.holdsAddresses():
		if index, err = b.bufferOfGiven(v, pointee); err != nil {
			return err
		}
	default:
		return errors.New(`want a buffer, such as { file = "x.npy" }, or 0 for a null pointer`)
	}
	into.Pointers = append(into.Pointers, launch.Pointer{At: int(at), Buffer: index, Offset: offset})
	return nil
}

// attach notes that a buffer is used as a type, from which it takes what its case leaves open.
func (b *binding) attach(index int, t parameterType, shape []int) (err error) {
	target := b.buffers[index]
	if target.initial.Runs == nil {
		element, known := t.element()
		if !known && !target.HasType() {
			return fmt.Errorf("the parameter is %s, so %s needs a type or a file", t.Name, target.Name)
		}
		if target.initial, err = target.Initial(element, shape); err != nil {
			return err
		}
		b.setContents(index)
	}
	target.writable = target.writable || !t.Const
	target.holdsBF16 = target.holdsBF16 || t.holdsBFloats()
	return t.admit(target.initial)
}

func (b *binding) setContents(index int) {
	contents, into := b.buffers[index].initial, &b.job.Buffers[index]
	into.ElemSize, into.Size, into.Fill = contents.Size, contents.Bytes(), contents.Fill
}

// bufferOfGiven returns the one buffer of a value that stands in place of a pointer, however many pointers name it.
func (b *binding) bufferOfGiven(v *casefile.Value, pointee parameterType) (int, error) {
	value, err := b.encode(v, pointee, pointee.countIn(v))
	if err != nil {
		return 0, err
	}
	earlier, made := b.given[v.Original()]
	if !made {
		earlier = givenValue{b.addGiven(v, value), value}
		b.given[v.Original()] = earlier
	}
	if !slices.Equal(earlier.Bytes, value.Bytes) || !slices.Equal(earlier.Pointers, value.Pointers) {
		return 0, fmt.Errorf("the parameter is %s, but %s is also given as another type", pointee.Name, v.Original().Name)
	}
	return earlier.buffer, nil
}

// addGiven returns a new buffer that holds a value, which is only an input.
func (b *binding) addGiven(v *casefile.Value, value launch.Arg) int {
	index := len(b.buffers)
	b.buffers = append(b.buffers, &buffer{
		Buffer:  &casefile.Buffer{Name: v.Name, Pos: v.Pos, Ignore: true},
		initial: array.Array{Element: array.Plain(bytesType), Data: value.Bytes}.Source(),
	})
	b.job.Buffers = append(b.job.Buffers, launch.Buffer{Name: v.Name, Pointers: value.Pointers})
	b.setContents(index)
	return index
}

func (b *binding) release() {
	if b.interpreted != nil {
		b.interpreted.Free()
	}
	b.interpreted = nil
}
