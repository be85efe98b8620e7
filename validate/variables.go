package validate

import (
	"fmt"
	"slices"

	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/signature"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/array"
	"gpu2cpu/validate/internal/casefile"
)

// bindVariable makes a buffer of a __device__, __constant__ or __managed__ variable, or of the start of one.
func (b *binding) bindVariable(v *casefile.Value) error {
	g, err := findVariable(b.module, v)
	if err != nil {
		return err
	}
	index, err := b.bufferOfVariable(v, g)
	if err != nil {
		return locate(err, v, v.Name, g.Pos)
	}
	switch into := &b.job.Buffers[index]; {
	case int64(into.Size) > g.Size:
		err = fmt.Errorf("it is %s, of %d bytes, but %d are given", g.Source.Type, g.Size, into.Size)
	case into.Variable != "":
		err = fmt.Errorf("%s is another variable already", into.Name)
	case g.Source.Element.Const && into.Fill != nil:
		err = fmt.Errorf("it is %s, so kernels may keep the value that the source gives it", g.Source.Type)
	default:
		into.Variable = g.Name
		return nil
	}
	return locate(err, v, v.Name, g.Pos)
}

func (b *binding) bufferOfVariable(v *casefile.Value, g *parallel.Global) (int, error) {
	element := *g.Source.Element
	element.Const = element.Const || g.Space == parallel.ConstantSpace
	t := parameterType{&element}
	if isPointer := len(g.Source.Shape) == 0 && t.Size == 8 && t.holdsAddresses(); v.Buffer == nil || isPointer {
		count := 1
		if len(g.Source.Shape) > 0 {
			count = t.countIn(v)
		}
		value, err := b.encode(v, t, count)
		return b.addGiven(v, value), err
	}
	if v.Offset != 0 {
		return 0, fmt.Errorf("it is %s, not a pointer", g.Source.Type)
	}
	shape := []int{1}
	if len(g.Source.Shape) > 0 {
		shape = nil
		for _, size := range g.Source.Shape {
			shape = append(shape, int(size))
		}
	}
	index := slices.Index(b.Buffers, v.Buffer)
	if err := b.attach(index, t, shape); err != nil {
		return 0, err
	}
	if target := b.buffers[index]; !target.HasContents() {
		start := make([]byte, target.initial.Bytes())
		copy(start, g.Init)
		target.initial.Runs, b.job.Buffers[index].Fill = array.Array{Element: target.initial.Element, Data: start}.Source().Runs, nil
	}
	return index, nil
}

func findVariable(m *parallel.Module, v *casefile.Value) (*parallel.Global, error) {
	var names []string
	for _, g := range m.Globals {
		if g.Source == nil {
			continue
		}
		if names = append(names, signature.Name(g.Name)); g.Name == v.Name || plainName(signature.Name(g.Name)) == plainName(v.Name) {
			return g, nil
		}
	}
	return nil, diag.Errorf(v.Pos, "there is no variable %q in device memory%s", v.Name, casefile.Suggest(v.Name, names))
}
